// One worker's state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <thread>

#include "lifeguard/pool/detail/lane.hpp"
#include "lifeguard/pool/detail/os.hpp"
#include "lifeguard/pool/detail/pace.hpp"
#include "lifeguard/pool/detail/processor.hpp"
#include "lifeguard/pool/detail/waiting.hpp"

namespace lifeguard::detail {

//  starting  runs its start hook, and then looks at the queue
//  hired     the same, but it was started for a task that waits
//  idle      waits for its doorbell
//  summoned  will look at the queue soon, without being told again
//  busy      runs tasks, and looks at the queue after each
//  gone      its thread has ended or is about to; the record can be used again
enum class Role : std::uint8_t { starting, hired, idle, summoned, busy, gone };

struct Worker {
  Worker(Scheduler& employer, std::size_t number, std::size_t most_workers)
      : pool(employer), index(number), lane(most_workers) {}

  Scheduler& pool;
  const std::size_t index;

  // Guarded by the queue's back lock.
  std::thread thread;
  std::thread previous_thread;  // One that retired. Its successor joins it.
  Role role = Role::gone;
  std::uint64_t taken_when_summoned = 0;

  alignas(cache_line) Semaphore doorbell;  // Posted once each time that it stops being idle.

  alignas(cache_line) Lane lane;

  // Only the thread that acts as this worker uses these.
  bool pool_is_warm = false;
  bool lane_enlisted = false;
  bool lane_used = false;       // By the task that is running.
  bool stole = false;           // The task that it took last came from a lane.
  std::uint64_t completed = 0;  // Not yet added to the pool's count.
  Pace pace;
  Loot loot;
};

}  // namespace lifeguard::detail
