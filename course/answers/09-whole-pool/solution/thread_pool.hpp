#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

class ThreadPool {
 public:
  explicit ThreadPool(int workers) {
    while (workers-- > 0) workers_.emplace_back(&ThreadPool::work, this);
  }

  ~ThreadPool() { shutdown(); }

  bool post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (stopping_) return false;
    tasks_.push(std::move(task));
    has_work_.notify_one();
    return true;
  }

  void wait() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return is_idle(); });
  }

  void shutdown() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    has_work_.notify_all();
    lock.unlock();
    for (; !workers_.empty(); workers_.pop_back()) workers_.back().join();
  }

 private:
  bool is_idle() const { return tasks_.empty() && running_ == 0; }

  void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      has_work_.wait(lock, [this] { return !tasks_.empty() || stopping_; });
      if (tasks_.empty()) return;
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop();
      ++running_;
      lock.unlock();
      try {
        task();
      } catch (...) {
        // The task is forgotten, and this worker goes on.
      }
      task = nullptr;  // A waiter may free what the task has captured.
      lock.lock();
      --running_;
      if (is_idle()) idle_.notify_all();
    }
  }

  std::mutex mutex_;  // Guards the next three fields.
  std::queue<std::function<void()>> tasks_;
  int running_ = 0;
  bool stopping_ = false;
  std::condition_variable has_work_;
  std::condition_variable idle_;
  std::vector<std::thread> workers_;
};
