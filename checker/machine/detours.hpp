// Recognises a thread that has come to where fewer of the same reads would have brought it: a
// spin that found nothing new, or a compare-and-swap loop that started from a stale value.
//
// Leaving reads out of an execution keeps it legal, and only lessens what the thread knows; the
// same goes for a read-modify-write that writes what it read. So whatever can go wrong after the
// detour can also go wrong without it, in a shorter execution. With weak memory this matters, as
// each detour leaves the thread with a different view.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "checker/machine/snapshots.hpp"

namespace lifeguard::checker {

class Detours {
 public:
  Detours(Execution& execution, Snapshots& snapshots)
      : execution_(execution), snapshots_(snapshots) {}

  // Call before a step. True if it may turn out to be a detour; then call finish() after it.
  bool begin(Thread& thread);
  // Call unless the thread has used a service since.
  Detour finish(Thread& thread);
  // Call after any other step.
  void end_streak(Thread& thread) { thread.shortcuts = {.streak = ++streaks_}; }
  // Removes the options that an earlier step has shown to be detours. Returns the worst of them.
  Detour drop_known(const Thread& thread, std::vector<Option>& options);

 private:
  // Where reading a value takes a thread from some position, given its other inputs.
  struct Edge {
    std::uint64_t to = 0;
    std::uint64_t inputs = 0;
    // Hooks and libraries read state that no log shows, so their edges hold in one streak only.
    std::uint64_t streak = 0;
    Order order = Order::relaxed;
    bool is_load = true;
    std::vector<LogEntry> entries;
  };

  bool may_take_one(const Thread& thread) const;
  bool may_loop(Thread& thread);
  // A step that is taken has been checked for races with earlier ones. One that is dropped has not.
  const Edge* edge_from(const Thread& thread, std::uint64_t key, Accesses::Rivals allowed) const;
  std::uint64_t position_of(const Thread& thread) const;
  std::optional<std::uint64_t> inputs_of(const Thread& thread, std::span<const LogEntry> entries,
                                         Accesses::Rivals allowed) const;

  Execution& execution_;
  Snapshots& snapshots_;
  std::unordered_map<std::uint64_t, Edge> edges_;
  std::uint64_t streaks_ = 1;
  std::uint64_t sites_in_loops_ = 0;  // A Bloom filter.

  // How things stood before the step.
  std::uint64_t from_ = 0;
  World::Mark memory_;
  std::uintptr_t address_ = 0;
  bool began_in_hook_ = false;
  bool may_fail_spuriously_ = false;
};

}  // namespace lifeguard::checker
