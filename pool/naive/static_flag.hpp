// Keeps the stop flag in a static variable, so stopping one pool stops the workers of every other.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct StaticFlagSteps : SimpleSteps<StaticFlagSteps> {
  static inline std::atomic<bool> stopping = false;

  static void stop(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    stopping = true;
    pool.work_ready.notify_all();
  }

  static Task take(SimpleState& pool) {
    std::unique_lock lock(pool.mutex);
    while (pool.queue.empty() && !stopping) pool.work_ready.wait(lock);
    if (pool.queue.empty()) return nullptr;
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }
};

using StaticFlagPool = BasicSimplePool<StaticFlagSteps>;

}  // namespace lifeguard::naive
