// Runs a task that does not fit on the submitter's thread, beside those that the workers are
// running.
#pragma once

#include <mutex>
#include <utility>

#include "pool/textbook/refusing_pool.hpp"

namespace lifeguard::naive {

struct CallerRunsSteps : textbook::RefusingSteps {
  static bool accept(SimpleState& pool, Task task) {
    std::unique_lock lock(pool.mutex);
    if (pool.stopping) return false;
    if (pool.queue.size() == capacity) {
      lock.unlock();
      run(pool, task);
      return true;
    }
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }
};

using CallerRunsPool = BasicSimplePool<CallerRunsSteps>;

}  // namespace lifeguard::naive
