// A worker leaves as soon as the pool is stopping, whatever is still in the queue.
#pragma once

#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct AbandonedTasksSteps : SimpleSteps<AbandonedTasksSteps> {
  static Task take(SimpleState& pool) {
    std::unique_lock lock(pool.mutex);
    while (pool.queue.empty() && !pool.stopping) pool.work_ready.wait(lock);
    if (pool.stopping) return nullptr;
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }
};

using AbandonedTasksPool = BasicSimplePool<AbandonedTasksSteps>;

}  // namespace lifeguard::naive
