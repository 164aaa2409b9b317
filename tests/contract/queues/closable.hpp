// A queue that can be closed and that moves batches, with the one fault that FAULT names.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

class ClosableQueue {
 public:
  bool push(int item) {
    const std::lock_guard lock(mutex_);
    if (!closed_) items_.push_back(item);
    changed_.notify_all();
    return !closed_;
  }

  // Returns how many were refused.
  std::size_t push_many(const std::vector<int>& items) {
    std::size_t refused = 0;
    for (const int item : items) refused += push(item) ? 0 : 1;
    return refused;
  }

  bool pop(int& item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !items_.empty(); });
    if (items_.empty()) return false;
    item = items_.front();
    items_.pop_front();
    return true;
  }

  std::deque<int> pop_all() {
    std::unique_lock lock(mutex_);
    changed_.wait(
        lock, [this] { return (closed_ && fault_ != "batch-ignores-close") || !items_.empty(); });
    return std::exchange(items_, {});
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  const std::string_view fault_ = std::getenv("FAULT");
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<int> items_;
  bool closed_ = false;
};
