// Tests for shutdown before it takes the lock for the push. The workers can all leave in between.
#pragma once

#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct LateSubmitSteps : SimpleSteps<LateSubmitSteps> {
  static bool accept(SimpleState& pool, Task task) {
    if (is_stopping(pool)) return false;
    const std::lock_guard lock(pool.mutex);
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }

  static bool is_stopping(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    return pool.stopping;
  }
};

using LateSubmitPool = BasicSimplePool<LateSubmitSteps>;

}  // namespace lifeguard::naive
