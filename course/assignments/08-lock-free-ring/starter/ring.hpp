#pragma once

#include <array>
#include <atomic>
#include <cstddef>

template <class Item, std::size_t Capacity>
class Ring {
 public:
  bool try_push(const Item& item) {
    const std::size_t tail = tail_.load(std::memory_order_relaxed);
    if (tail - head_.load(std::memory_order_relaxed) == Capacity) return false;
    tail_.store(tail + 1, std::memory_order_relaxed);
    slots_[tail % Capacity] = item;
    return true;
  }

  bool try_pop(Item& item) {
    const std::size_t head = head_.load(std::memory_order_relaxed);
    if (head == tail_.load(std::memory_order_relaxed)) return false;
    head_.store(head + 1, std::memory_order_relaxed);
    item = slots_[head % Capacity];
    return true;
  }

 private:
  std::array<Item, Capacity> slots_{};
  std::atomic<std::size_t> head_ = 0;  // How many items have been popped.
  std::atomic<std::size_t> tail_ = 0;  // How many items have been pushed.
};
