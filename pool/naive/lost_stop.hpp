// Makes the flag atomic and sets it without the lock. There is no data race, but the store and the
// notification can both fall between a worker's test of the flag and its sleep.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct LostStopSteps : SimpleSteps<LostStopSteps> {
  static void stop(SimpleState& pool) {
    std::atomic_ref(pool.stopping).store(true);
    pool.work_ready.notify_all();
  }

  static Task take(SimpleState& pool) {
    std::unique_lock lock(pool.mutex);
    while (pool.queue.empty() && !std::atomic_ref(pool.stopping)) pool.work_ready.wait(lock);
    if (pool.queue.empty()) return nullptr;
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }
};

using LostStopPool = BasicSimplePool<LostStopSteps>;

}  // namespace lifeguard::naive
