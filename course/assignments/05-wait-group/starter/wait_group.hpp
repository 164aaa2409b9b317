#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

class WaitGroup {
 public:
  void add() { ++unfinished_; }

  void done() {
    if (--unfinished_ == 0) finished_.notify_one();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    while (unfinished_ != 0) finished_.wait(lock);
  }

 private:
  std::atomic<int> unfinished_ = 0;
  std::mutex mutex_;
  std::condition_variable finished_;
};
