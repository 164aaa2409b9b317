// What a generated program is made of: a setup, and then moves.
#pragma once

#include <vector>

#include "models/contract/grammar.hpp"
#include "models/contract/offer.hpp"

namespace lifeguard::contract {

enum class Move {
  submit,
  await_all,
  wait,
  submit_for_future,
  get,
  try_submit,
  pause,
  resume,
  resize_to_one,
  grow,
  shrink,
  shutdown,
  restart,  // With a shutdown first, even if that is the second.
  submit_parent,
  submit_thrower,
  submit_blocker,
  release,
  submit_waiter,
  submit_awaiter,  // It blocks until its child has run, with no help from the pool.
  grow_while_busy,
  other_submits,
  other_waits,
  other_submits_and_waits,
  other_fills_queue,
  // These add to what the previous move submitted.
  task_throws,
  child_throws,
  child_submits,
  count,
};

enum class Ending {
  at_once,
  settled,  // First every task is awaited, since the wake-up at shutdown would hide a stranded one.
  examined,  // Then the pool must still have all of its workers, and no more.
};

struct Setup {
  int workers;
  bool tight;
  Ending ending;
};

struct Terms {
  Offer offer;
  Lapses lapses;
  Lapses excused;
  std::vector<Setup> setups{};

  [[nodiscard]] bool holds(const char* scenario) const { return !lapses.contains(scenario); }
};

}  // namespace lifeguard::contract
