// The smallest queue that can feed a pool: an array and two indexes. One thread pushes, and any
// number take. The items are those from head_ to tail_ - 1. No slot is used twice, so the queue
// accepts `capacity` items in its whole life.
#pragma once

#include <array>
#include <atomic>
#include <optional>

namespace lifeguard::textbook {

template <class T>
class IndexQueue {
 public:
  static constexpr int capacity = 8;

  bool try_push(T item) {
    const int tail = tail_.load();
    if (tail == capacity) return false;
    slots_[tail] = item;
    // Last: once the tail has moved, a worker may read the slot.
    tail_.store(tail + 1);
    return true;
  }

  std::optional<T> try_pop() {
    int head = head_.load();
    while (head < tail_.load()) {
      const T item = slots_[head];
      // Of the workers that read this head, one advances it. The others get the new head and retry.
      if (head_.compare_exchange_strong(head, head + 1)) return item;
    }
    return std::nullopt;
  }

 protected:
  std::array<T, capacity> slots_{};
  std::atomic<int> head_ = 0;
  std::atomic<int> tail_ = 0;
};

}  // namespace lifeguard::textbook
