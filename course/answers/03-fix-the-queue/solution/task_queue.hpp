#pragma once

#include <deque>
#include <mutex>
#include <optional>

class TaskQueue {
 public:
  void push(int task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(task);
  }

  // One critical section, so the task that was seen is the task that is removed.
  std::optional<int> try_take() {
    const std::lock_guard lock(mutex_);
    if (tasks_.empty()) return std::nullopt;
    const int task = tasks_.front();
    tasks_.pop_front();
    return task;
  }

 private:
  std::mutex mutex_;
  std::deque<int> tasks_;
};
