// Asks whether there is an item under one lock, and removes it under another. The answer can be out
// of date by then. With front() in place of at(0), that would be undefined behaviour.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include <lifeguard/blocking_queue.hpp>

namespace lifeguard::naive {

template <class T>
struct CheckThenPopQueue : BlockingQueue<T> {
  using BlockingQueue<T>::BlockingQueue;

  std::optional<T> try_pop() {
    if (this->size() == 0) return std::nullopt;
    const std::lock_guard lock(this->mutex_);
    std::optional<T> item = std::move(this->items_.at(0));
    this->items_.pop_front();
    this->not_full_.notify_one();
    return item;
  }
};

}  // namespace lifeguard::naive
