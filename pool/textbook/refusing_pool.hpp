// SimplePool with a bounded queue. post() returns false when the queue is full.
#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::textbook {

struct RefusingSteps : SimpleSteps<RefusingSteps> {
  static constexpr std::size_t capacity = 1;  // Tiny, so that a small scenario fills it.

  static bool accept(SimpleState& pool, Task task) {
    const std::lock_guard lock(pool.mutex);
    if (pool.stopping) return false;
    if (pool.queue.size() == capacity) return false;
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }
};

using RefusingPool = BasicSimplePool<RefusingSteps>;

}  // namespace lifeguard::textbook
