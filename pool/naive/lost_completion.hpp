// Tests the count under one lock and sleeps under another. The last task can finish, and send its
// notification, in between.
#pragma once

#include <mutex>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct LostCompletionSteps : SimpleSteps<LostCompletionSteps> {
  static void wait(SimpleState& pool) {
    while (is_busy(pool)) {
      std::unique_lock lock(pool.mutex);
      pool.all_done.wait(lock);
    }
  }

  static bool is_busy(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    return pool.unfinished != 0;
  }
};

using LostCompletionPool = BasicSimplePool<LostCompletionSteps>;

}  // namespace lifeguard::naive
