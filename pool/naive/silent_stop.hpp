// Sets the flag and wakes nobody. A worker that is asleep on the empty queue never looks at it.
#pragma once

#include <mutex>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct SilentStopSteps : SimpleSteps<SilentStopSteps> {
  static void stop(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    pool.stopping = true;
  }
};

using SilentStopPool = BasicSimplePool<SilentStopSteps>;

}  // namespace lifeguard::naive
