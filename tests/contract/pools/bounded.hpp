// A pool with a bounded queue and several ways to fill and empty it, and with the one fault that
// FAULT names. Its workers number between 1 and 6.
#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdlib>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

class BoundedPool {
 public:
  using Task = std::function<void()>;

  BoundedPool(std::size_t workers, std::size_t capacity) : capacity_(capacity) {
    for (std::size_t index = 0; index < workers; ++index)
      threads_[index] = std::jthread([this] { serve(); });
  }

  ~BoundedPool() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    has_task_.notify_all();
  }

  void submit(Task task) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [this] { return queue_.size() < capacity_; });
    put(std::move(task));
  }

  bool submit_for(Task task, std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    if (!has_room_.wait_for(lock, timeout, [this] { return queue_.size() < capacity_; }))
      return fault_ == "timeout-is-acceptance";
    put(std::move(task));
    return true;
  }

  void submit_batch(const std::vector<Task>& tasks) {
    const bool drops = fault_ == "drops-the-odd-one" && tasks.size() > 1;
    for (std::size_t at = drops ? tasks.size() % 2 : 0; at < tasks.size(); ++at) submit(tasks[at]);
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    queue_.clear();
    if (fault_ != "clear-wakes-nobody") has_room_.notify_all();
  }

 private:
  void put(Task task) {
    queue_.push_back(std::move(task));
    has_task_.notify_one();
  }

  void serve() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      has_task_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      const Task task = std::move(queue_.front());
      queue_.pop_front();
      has_room_.notify_all();
      lock.unlock();
      task();
    }
  }

  const std::string_view fault_ = std::getenv("FAULT");
  const std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable has_room_;
  std::deque<Task> queue_;
  bool stopping_ = false;
  std::array<std::jthread, 6> threads_;
};
