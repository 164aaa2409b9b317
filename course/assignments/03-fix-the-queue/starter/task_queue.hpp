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

  std::optional<int> try_take() {
    if (is_empty()) return std::nullopt;
    const int task = oldest();
    remove_oldest();
    return task;
  }

 private:
  bool is_empty() {
    const std::lock_guard lock(mutex_);
    return tasks_.empty();
  }

  int oldest() {
    const std::lock_guard lock(mutex_);
    return tasks_.empty() ? 0 : tasks_.front();
  }

  void remove_oldest() {
    const std::lock_guard lock(mutex_);
    if (!tasks_.empty()) tasks_.pop_front();
  }

  std::mutex mutex_;
  std::deque<int> tasks_;
};
