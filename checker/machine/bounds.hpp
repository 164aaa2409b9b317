// Checks that an access lies within one live object: a heap block, a local, a global or a
// thread-local.
#pragma once

#include <vector>

#include "checker/machine/conclusion.hpp"
#include "checker/machine/slots.hpp"
#include "checker/port/address_map.hpp"
#include "checker/port/global_gaps.hpp"

namespace lifeguard::checker {

class Bounds {
 public:
  struct Grave {
    Span bytes;
    int event = -1;
    Epoch epoch = 0;    // For a local: when its thread ended it.
    int freed_by = -1;  // For a heap block: the thread.
  };
  // The heap blocks that this execution has freed and, while it is confirmed or told, its ended
  // locals.
  std::vector<Grave> graves;

  Bounds(const World& world, const Threads& threads, const Slots& slots, Conclusion& conclusion);

  // Gives quick answers until the next thread starts.
  struct Glance {
    std::size_t bytes_in_slots;
    Span program;

    // For an access within one granule. False means that check() must decide.
    [[gnu::always_inline]] bool allows(Span bytes) const {
      const std::size_t reach = bytes.begin % granule + bytes.size();
      if (bytes.begin - layout::base < bytes_in_slots) [[likely]]
        return reach <= address_map::live_bytes(bytes.begin);
      return !program.contains(bytes.begin) ||
             reach + global_gaps.in_granule(bytes.begin) <= granule;
    }
  };
  Glance glance() const { return {slots_.size() * layout::slot_bytes, program_}; }

  // Fails the execution, and returns false, if the thread may not touch the bytes.
  bool check(const Thread& thread, Span bytes, int event);

  // Fails the execution if an access that races with a local was meant for an earlier one in its
  // place.
  void check_for_stale_local(const Thread& thread, std::uintptr_t address, int event);
  const Grave* grave_at(std::uintptr_t address) const;

 private:
  bool check_global(Span bytes, int event);
  bool check_thread_local(int owner, Span bytes, int event);
  bool check_local(const Thread& thread, Span bytes, int event);
  bool is_through_stale_pointer(const Thread& thread, Span bytes) const;
  bool reject(Span bytes, int event, FailureKind kind, const char* message);

  const World& world_;
  const Threads& threads_;
  const Slots& slots_;
  Conclusion& conclusion_;
  Span program_;
  std::vector<Span> thread_local_gaps_;  // Counted from the thread pointer.
};

}  // namespace lifeguard::checker
