// Keeps the head in a plain int. One worker writes it while another reads it, with nothing to order
// the two: a data race, and so undefined behaviour.
#pragma once

#include <optional>

#include "queues/textbook/index_queue.hpp"

namespace lifeguard::naive {

template <class T>
class PlainHeadQueue : public textbook::IndexQueue<T> {
 public:
  std::optional<T> try_pop() {
    int head = head_;
    if (head < this->tail_.load()) {
      const T item = this->slots_[head];
      head_ = head + 1;
      return item;
    }
    return std::nullopt;
  }

 private:
  int head_ = 0;
};

}  // namespace lifeguard::naive
