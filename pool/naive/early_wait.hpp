// Takes an empty queue for finished work. A task that is running is no longer in the queue.
#pragma once

#include <mutex>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct EarlyWaitSteps : SimpleSteps<EarlyWaitSteps> {
  static void wait(SimpleState& pool) {
    std::unique_lock lock(pool.mutex);
    while (!pool.queue.empty()) pool.all_done.wait(lock);
  }
};

using EarlyWaitPool = BasicSimplePool<EarlyWaitSteps>;

}  // namespace lifeguard::naive
