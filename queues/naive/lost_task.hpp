// Reads the head, then adds one to whatever the head has become. Two workers that read the same
// head advance it twice, past a task that neither of them holds.
#pragma once

#include <optional>

#include "queues/textbook/index_queue.hpp"

namespace lifeguard::naive {

template <class T>
struct LostTaskQueue : textbook::IndexQueue<T> {
  std::optional<T> try_pop() {
    int head = this->head_.load();
    if (head < this->tail_.load()) {
      const T item = this->slots_[head];
      this->head_.fetch_add(1);
      return item;
    }
    return std::nullopt;
  }
};

}  // namespace lifeguard::naive
