// Each worker marks the pool as running when it starts, which may be after the pool was stopped.
#pragma once

#include <mutex>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct UndoneStopSteps : SimpleSteps<UndoneStopSteps> {
  static void work(SimpleState& pool) {
    {
      const std::lock_guard lock(pool.mutex);
      pool.stopping = false;
    }
    while (Task task = take(pool)) {
      run(pool, task);
      task = nullptr;
      finish(pool);
    }
  }
};

using UndoneStopPool = BasicSimplePool<UndoneStopSteps>;

}  // namespace lifeguard::naive
