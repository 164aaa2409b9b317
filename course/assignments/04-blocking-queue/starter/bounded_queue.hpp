#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

// So far this is right only for one thread that never has to wait.
class BoundedQueue {
 public:
  explicit BoundedQueue(std::size_t capacity) : capacity_(capacity) {}

  bool push(int item) {
    if (closed_ || items_.size() == capacity_) return false;
    items_.push_back(item);
    return true;
  }

  std::optional<int> pop() {
    if (items_.empty()) return std::nullopt;
    const int item = items_.front();
    items_.pop_front();
    return item;
  }

  void close() { closed_ = true; }

 private:
  std::size_t capacity_;
  std::deque<int> items_;
  bool closed_ = false;
};
