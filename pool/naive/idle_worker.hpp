// Notifies only when the queue stops being empty. Two quick submits wake one worker, and the second
// task waits for it while the others sleep.
#pragma once

#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct IdleWorkerSteps : SimpleSteps<IdleWorkerSteps> {
  static bool accept(SimpleState& pool, Task task) {
    const std::lock_guard lock(pool.mutex);
    if (pool.stopping) return false;
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    if (pool.queue.size() == 1) pool.work_ready.notify_one();
    return true;
  }
};

using IdleWorkerPool = BasicSimplePool<IdleWorkerSteps>;

}  // namespace lifeguard::naive
