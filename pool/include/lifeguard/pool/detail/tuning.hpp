// The thresholds at which the pool changes gear. No task's fate depends on any of them.
//
// Most lie far beyond the few tasks that a proof can afford. So the proofs define
// LIFEGUARD_POOL_TUNABLE and lower them, and the same code then runs from the first task.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace lifeguard::detail {

struct Tuning {
  // Threads spin only in a pool that has run this many tasks.
  std::uint64_t warm_after = 8;

  // So many tasks are not timed in a program that never calls stats().
  unsigned untimed = 16;

  // See SpinBudget.
  std::chrono::nanoseconds short_spin{2000};
  std::chrono::nanoseconds long_spin{50'000};
  std::chrono::nanoseconds spin_income{200};
  std::chrono::nanoseconds spin_savings{200'000};

  // A thread that waits for a result always spins for this long, enough for a tiny task.
  std::chrono::nanoseconds waiter_spin{3000};

  // A worker stands by if the others take this many tasks during its nap: `steady` with a short
  // backlog, or `torrent` with any.
  std::uint64_t steady = 8;
  std::uint64_t torrent = 2000;

  // Every `pace_window` tasks, a worker asks whether they were tiny.
  unsigned pace_window = 128;
  std::chrono::nanoseconds tiny_task{400};

  // A thief leaves this many steals alone, and then times as many to see whether they are tiny.
  unsigned steal_window = 8;

  // A worker's lane favours it after so many turns with no rival, times the number of workers.
  std::size_t bias_after = 1024;

  // The checker has no fence that one thread imposes on another. So in a proof the owner of a
  // BiasedMutex fences itself, wherever a rival could have made it.
  bool owner_fences_itself = false;

  // A worker lingers after a batch of at least `stream` tasks, unless it is big already.
  std::size_t stream = 4;
  std::size_t big_batch = 2048;

  // Submissions are a flood if `flood_window` of them come less than `flood_gap` apart on average.
  unsigned flood_window = 64;
  std::chrono::microseconds flood_gap{2};

  // In tasks: a batch's first allocation, and how far ahead it is prefetched.
  std::size_t smallest_batch = 4;
  std::size_t prefetch_ahead = 24;

  // How often in a row a priority may be passed over.
  unsigned most_passes = 8;

  // The bytes of stack that nested tasks may use on any system.
  std::size_t safe_stack = std::size_t{64} * 1024;

  // The bytes that a long chain of continuations, or a large task group, allocates at a time.
  std::size_t largest_slab = std::size_t{32} * 1024;

  // How many of those are kept for reuse. A proof may only lower it.
  std::size_t spare_slabs = 128;

  // A task group first looks for finished tasks to free when it holds this many.
  std::size_t first_sweep = 64;
};

#ifdef LIFEGUARD_POOL_TUNABLE
inline Tuning tuning;
#else
inline constexpr Tuning tuning;
#endif

}  // namespace lifeguard::detail
