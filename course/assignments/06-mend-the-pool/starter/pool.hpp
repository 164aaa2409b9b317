#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class Pool {
 public:
  explicit Pool(int workers) {
    for (int i = 0; i < workers; ++i) workers_.emplace_back([this] { work(); });
  }

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_ready_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  void submit(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(task));
    work_ready_.notify_one();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    while (!queue_.empty()) idle_.wait(lock);
  }

 private:
  // Returns an empty task when the worker should leave.
  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    while (queue_.empty() && !stopping_) work_ready_.wait(lock);
    if (stopping_) return nullptr;
    std::function<void()> task = std::move(queue_.front());
    queue_.pop_front();
    if (queue_.empty()) idle_.notify_all();
    return task;
  }

  void work() {
    try {
      while (const std::function<void()> task = take()) task();
    } catch (...) {
      // An exception that left this thread would end the process.
    }
  }

  std::mutex mutex_;
  std::condition_variable work_ready_;
  std::condition_variable idle_;
  std::deque<std::function<void()>> queue_;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};
