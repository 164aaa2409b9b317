// Tells the workers to stop and does not wait until they have. They wake up in a destroyed pool.
#pragma once

#include <thread>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct DetachedWorkersSteps : SimpleSteps<DetachedWorkersSteps> {
  static void join(SimpleState& pool) {
    for (std::thread& worker : pool.workers) worker.detach();
    pool.workers.clear();
  }
};

using DetachedWorkersPool = BasicSimplePool<DetachedWorkersSteps>;

}  // namespace lifeguard::naive
