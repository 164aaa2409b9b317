// Reserves the item with a release store and looks for thieves with an acquire load. Neither order
// keeps a store ahead of a later load, so the owner and a thief can each miss the other.
#pragma once

#include <atomic>
#include <optional>

#include <lifeguard/stealing_deque.hpp>

namespace lifeguard::naive {

template <class T>
struct StaleBottomDeque : StealingDeque<T> {
  using StealingDeque<T>::StealingDeque;
  using typename StealingDeque<T>::Position;

  std::optional<T> try_pop() {
    const Position last = this->own_bottom() - 1;
    this->bottom_.store(last, std::memory_order_release);
    const Position top = this->top_.load(std::memory_order_acquire);
    if (top < last) return this->unbox(this->read_slot(last));

    const bool won = top == last && this->claim_top(top);
    this->bottom_.store(last + 1);  // Won or lost, the deque is now empty.
    if (!won) return std::nullopt;
    return this->unbox(this->read_slot(last));
  }
};

}  // namespace lifeguard::naive
