// Advances the tail before it fills the slot, so a worker can read a slot that is still empty.
#pragma once

#include "queues/textbook/index_queue.hpp"

namespace lifeguard::naive {

template <class T>
struct EarlyTailQueue : textbook::IndexQueue<T> {
  bool try_push(T item) {
    const int tail = this->tail_.load();
    if (tail == this->capacity) return false;
    this->tail_.store(tail + 1);
    this->slots_[tail] = item;
    return true;
  }
};

}  // namespace lifeguard::naive
