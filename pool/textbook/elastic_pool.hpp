// A pool that starts workers when it has tasks, and lets them retire when it has none. To stay
// short, it joins retired workers only when it is destroyed.
#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <utility>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::textbook {

struct ElasticState : SimpleState {
  std::size_t limit = 0;
  std::size_t live = 0;  // Workers that will look at the queue again. Guarded by mutex.
};

struct ElasticSteps : SimpleSteps<ElasticSteps> {
  // Tiny, so that real threads meet the timeout too.
  static constexpr std::chrono::microseconds keep_alive{10};

  // Returns an empty task when the worker should retire.
  static Task take(ElasticState& pool) {
    std::unique_lock lock(pool.mutex);
    if (pool.queue.empty() && !pool.stopping) pool.work_ready.wait_for(lock, keep_alive);
    if (pool.queue.empty()) {
      // Under the lock that saw the queue empty, or post() could count on this worker.
      --pool.live;
      return nullptr;
    }
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }
};

template <class Steps>
class BasicElasticPool {
 public:
  explicit BasicElasticPool(std::size_t workers) { state_.limit = workers; }

  ~BasicElasticPool() {
    Steps::stop(state_);
    Steps::join(state_);
  }

  bool post(SimpleState::Task task) {
    const std::lock_guard lock(state_.mutex);
    if (state_.stopping) return false;
    if (state_.live < state_.limit) hire();
    state_.queue.push_back(std::move(task));
    state_.work_ready.notify_one();
    return true;
  }

 private:
  void hire() {
    state_.workers.emplace_back([this] {
      while (SimpleState::Task task = Steps::take(state_)) Steps::run(state_, task);
    });
    ++state_.live;
  }

  ElasticState state_;
};

using ElasticPool = BasicElasticPool<ElasticSteps>;

}  // namespace lifeguard::textbook
