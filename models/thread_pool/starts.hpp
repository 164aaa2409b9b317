// The state in which a scenario's pools start. The later ones lower the pool's thresholds, so that
// what takes thousands of tasks in earnest happens within a proof's two or three.
#pragma once

#include <chrono>
#include <lifeguard/pool/detail/queue_times.hpp>
#include <lifeguard/pool/detail/tuning.hpp>
#include <string_view>

#include "models/contract/oracle.hpp"

namespace lifeguard::pool_scenarios {

inline void start(std::string_view state) {
  using std::chrono::hours;
  using std::chrono::nanoseconds;
  detail::Tuning& tuning = detail::tuning;
  if (state == "cold") {  // As in a program that never calls stats(): it reads no clock.
    detail::program_reads_stats = false;
  } else if (state == "warm") {  // Threads spin before they sleep.
    tuning.warm_after = 0;
    tuning.waiter_spin = nanoseconds(1);
    tuning.short_spin = tuning.long_spin = tuning.spin_income = tuning.spin_savings =
        nanoseconds(1);
  } else if (state == "busy") {  // Workers stand by, and linger between batches.
    tuning.steady = tuning.torrent = 1;
    tuning.stream = 1;
    tuning.pace_window = 1;
    tuning.tiny_task = hours(1'000'000);
  } else if (state == "flooded") {  // Submitters take turns, and batches are prefetched and packed.
    tuning.flood_window = 1;
    tuning.flood_gap = hours(1'000'000);
    tuning.smallest_batch = 1;
    tuning.big_batch = 3;
    tuning.prefetch_ahead = 0;
  } else if (state == "biased") {  // A lane favours its worker at every turn.
    detail::program_reads_stats = false;
    tuning.bias_after = 0;
    tuning.owner_fences_itself = true;
  } else if (state == "deep") {  // Each nested task needs a new stack.
    tuning.safe_stack = 0;
  } else if (state != "timed") {  // As in one that does. That takes 10 to 30 times the states.
    oracle::fail("usage", "a pool starts cold, timed, warm, busy, flooded, biased or deep");
  }
}

}  // namespace lifeguard::pool_scenarios
