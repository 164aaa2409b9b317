// SimplePool with a bounded queue. post() waits while the queue is full. Submitters sleep on
// all_done, beside the threads in wait(); each kind tests its own condition when it wakes.
#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::textbook {

template <class Steps>
struct BlockingSteps : SimpleSteps<Steps> {
  using Task = SimpleState::Task;
  static constexpr std::size_t capacity = 1;  // Tiny, so that a small scenario fills it.

  static bool accept(SimpleState& pool, Task task) {
    std::unique_lock lock(pool.mutex);
    while (Steps::must_wait(pool)) pool.all_done.wait(lock);
    if (pool.stopping) return false;
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }

  static bool must_wait(const SimpleState& pool) {
    // Only workers make room, so they never wait for it. Their tasks may exceed the capacity.
    if (SimpleState::employer == &pool) return false;
    return pool.queue.size() >= capacity;
  }

  static Task take(SimpleState& pool) {
    Task task = SimpleSteps<Steps>::take(pool);
    pool.all_done.notify_all();
    return task;
  }
};

struct CorrectBlockingSteps : BlockingSteps<CorrectBlockingSteps> {};
using BlockingPool = BasicSimplePool<CorrectBlockingSteps>;

}  // namespace lifeguard::textbook
