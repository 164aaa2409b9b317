// Reads the head, then stores head + 1. Both steps are atomic, but the pair is not: two workers can
// read the same head, and both return its task.
#pragma once

#include <optional>

#include "queues/textbook/index_queue.hpp"

namespace lifeguard::naive {

template <class T>
struct DuplicateTakeQueue : textbook::IndexQueue<T> {
  std::optional<T> try_pop() {
    int head = this->head_.load();
    if (head < this->tail_.load()) {
      const T item = this->slots_[head];
      this->head_.store(head + 1);
      return item;
    }
    return std::nullopt;
  }
};

}  // namespace lifeguard::naive
