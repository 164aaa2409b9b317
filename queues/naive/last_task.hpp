// The owner takes the last item as it takes any other. A thief that has already seen that item
// still wins its compare-and-swap, so both have it.
#pragma once

#include <optional>

#include <lifeguard/stealing_deque.hpp>

namespace lifeguard::naive {

template <class T>
struct LastTaskDeque : StealingDeque<T> {
  using StealingDeque<T>::StealingDeque;
  using typename StealingDeque<T>::Position;

  std::optional<T> try_pop() {
    const Position last = this->own_bottom() - 1;
    this->bottom_.store(last);
    const Position top = this->top_.load();
    if (top <= last) return this->unbox(this->read_slot(last));

    this->bottom_.store(last + 1);
    return std::nullopt;
  }
};

}  // namespace lifeguard::naive
