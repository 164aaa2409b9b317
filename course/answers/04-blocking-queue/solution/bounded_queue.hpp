#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

class BoundedQueue {
 public:
  explicit BoundedQueue(std::size_t capacity) : capacity_(capacity) {}

  bool push(int item) {
    std::unique_lock lock(mutex_);
    while (items_.size() == capacity_ && !closed_) has_room_.wait(lock);
    if (closed_) return false;
    items_.push_back(item);
    has_item_.notify_one();
    return true;
  }

  std::optional<int> pop() {
    std::unique_lock lock(mutex_);
    while (items_.empty() && !closed_) has_item_.wait(lock);
    if (items_.empty()) return std::nullopt;
    const int item = items_.front();
    items_.pop_front();
    has_room_.notify_one();
    return item;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    has_room_.notify_all();
    has_item_.notify_all();
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;  // Guards the next two fields.
  std::deque<int> items_;
  bool closed_ = false;
  // Two, so that a notification cannot be spent on a thread that waits for the other thing.
  std::condition_variable has_room_;
  std::condition_variable has_item_;
};
