// Makes room and uses it in two calls, each with its own lock. If another producer takes the room
// in between, the second push fails, and the new item is dropped with nobody told.
#pragma once

#include <optional>

#include "queues/textbook/displacing_queue.hpp"

namespace lifeguard::naive {

template <class T>
struct DiscardOldestQueue : textbook::DisplacingQueue<T> {
  using textbook::DisplacingQueue<T>::DisplacingQueue;

  std::optional<T> displace(T item) {
    if (this->try_push(item)) return std::nullopt;
    std::optional<T> oldest = this->try_pop();
    this->try_push(item);
    return oldest;
  }
};

}  // namespace lifeguard::naive
