#pragma once

#include <array>
#include <atomic>
#include <cstddef>

// A thread reads its own index relaxed, because nobody else writes it.
template <class Item, std::size_t Capacity>
class Ring {
 public:
  bool try_push(const Item& item) {
    const std::size_t tail = tail_.load(std::memory_order_relaxed);
    if (tail - head_.load(std::memory_order_acquire) == Capacity) return false;
    slots_[tail % Capacity] = item;
    // Release pairs with the acquire in try_pop(); relaxed, it could see the tail before the item.
    tail_.store(tail + 1, std::memory_order_release);
    return true;
  }

  bool try_pop(Item& item) {
    const std::size_t head = head_.load(std::memory_order_relaxed);
    if (head == tail_.load(std::memory_order_acquire)) return false;
    item = slots_[head % Capacity];
    // Release pairs with the acquire in try_push(); relaxed, it could overwrite a slot being read.
    head_.store(head + 1, std::memory_order_release);
    return true;
  }

 private:
  std::array<Item, Capacity> slots_{};
  std::atomic<std::size_t> head_ = 0;  // How many items have been popped.
  std::atomic<std::size_t> tail_ = 0;  // How many items have been pushed.
};
