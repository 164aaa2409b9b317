// Believes a wake-up. The item that it announced may be gone, or the wake-up may have had no cause;
// pop() then returns nothing, which its caller takes to mean that the queue is closed.
#pragma once

#include <mutex>
#include <optional>

#include <lifeguard/blocking_queue.hpp>

namespace lifeguard::naive {

template <class T>
struct IfForWhileQueue : BlockingQueue<T> {
  using BlockingQueue<T>::BlockingQueue;

  std::optional<T> pop() {
    std::unique_lock lock(this->mutex_);
    if (!this->pop_can_finish()) this->not_empty_.wait(lock);
    return this->take();
  }
};

}  // namespace lifeguard::naive
