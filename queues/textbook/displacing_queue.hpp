// A bounded queue with the discard-oldest policy.
#pragma once

#include <mutex>
#include <optional>

#include <lifeguard/blocking_queue.hpp>

namespace lifeguard::textbook {

template <class T>
class DisplacingQueue : public BlockingQueue<T> {
 public:
  using BlockingQueue<T>::BlockingQueue;

  // Returns the item that was dropped, if any, so that its owner can be told. That is the new item
  // only if the queue is closed.
  std::optional<T> displace(T item) {
    // One lock for both steps, or another producer could take the room that this one has made.
    const std::lock_guard lock(this->mutex_);
    if (this->closed_) return item;
    if (this->append(item)) return std::nullopt;
    std::optional<T> oldest = this->take();
    this->append(item);
    return oldest;
  }
};

}  // namespace lifeguard::textbook
