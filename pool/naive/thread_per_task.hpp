// Has a pool's interface and no ceiling: each task gets a new thread.
#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct ThreadPerTaskSteps : SimpleSteps<ThreadPerTaskSteps> {
  static void start(SimpleState& /*pool*/, std::size_t /*workers*/) {}

  static bool accept(SimpleState& pool, Task task) {
    const std::lock_guard lock(pool.mutex);
    if (pool.stopping) return false;
    pool.workers.emplace_back([&pool, task = std::move(task)]() mutable {
      run(pool, task);
      task = nullptr;
      finish(pool);
    });
    ++pool.unfinished;
    return true;
  }
};

using ThreadPerTaskPool = BasicSimplePool<ThreadPerTaskSteps>;

}  // namespace lifeguard::naive
