// The process's stock of freed slabs of the largest size.
//
// A large group frees all its slabs at once. The allocator would give those pages back to the
// kernel, and the next group would spend most of its time faulting them in again.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <span>

#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

// It has no lock, which a fork() could leave held.
class SpareSlabs {
 public:
  // Null if there is none.
  static void* take() noexcept {
    for (std::atomic<void*>& slot : slots()) {
      if (slot.load() == nullptr) continue;
      if (void* const slab = slot.exchange(nullptr)) return slab;
    }
    return nullptr;
  }

  // False if the stock is full.
  static bool keep(void* slab) noexcept {
    for (std::atomic<void*>& slot : slots()) {
      void* seen = slot.load();
      if (seen == nullptr && slot.compare_exchange_strong(seen, slab)) return true;
    }
    return false;
  }

 private:
  static std::span<std::atomic<void*>> slots() {
    return std::span(all_slots).first(tuning.spare_slabs);
  }

  static inline std::array<std::atomic<void*>, Tuning().spare_slabs> all_slots{};
};

}  // namespace lifeguard::detail
