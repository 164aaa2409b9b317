// A worker that needs a result runs whatever is in the queue meanwhile. That suspends its own task
// beneath the other, which may need the suspended task's result.
#pragma once

#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct HelpingDeadlockSteps : SimpleSteps<HelpingDeadlockSteps> {
  static inline thread_local SimpleState* own_pool = nullptr;

  static void work(SimpleState& pool) {
    own_pool = &pool;
    SimpleSteps::work(pool);
  }

  static void await(SimpleJob& job, bool on_worker) {
    if (on_worker) run_queued_tasks(*own_pool);
    job.wait();
  }

  static void run_queued_tasks(SimpleState& pool) {
    while (Task task = try_take(pool)) {
      run(pool, task);
      task = nullptr;
      finish(pool);
    }
  }

  static Task try_take(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    if (pool.queue.empty()) return nullptr;
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }
};

using HelpingDeadlockPool = BasicSimplePool<HelpingDeadlockSteps>;

}  // namespace lifeguard::naive
