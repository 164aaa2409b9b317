// Passes the slot to its consumer with a relaxed store. Nothing then orders the write of the item
// before the consumer's read of it.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <utility>

#include <lifeguard/mpmc_ring.hpp>

namespace lifeguard::naive {

template <class T>
class RelaxedPublishRing : public MpmcRing<T> {
 public:
  using MpmcRing<T>::MpmcRing;

  bool try_push(T item) {
    const std::optional<std::size_t> position = this->claim(this->tail_, Role::producer);
    if (!position) return false;
    this->slot_at(*position).item.emplace(std::move(item));
    pass_turn(*position, Role::producer);
    return true;
  }

 private:
  using typename MpmcRing<T>::Role;

  void pass_turn(std::size_t position, Role role) {
    this->slot_at(position).turn.store(this->turn_of(position, role) + 1,
                                       std::memory_order_relaxed);
  }
};

}  // namespace lifeguard::naive
