#pragma once

#include <condition_variable>
#include <mutex>

class WaitGroup {
 public:
  void add() {
    const std::lock_guard lock(mutex_);
    ++unfinished_;
  }

  // Notifies under the lock: after the unlock, a waiter may return and delete the group.
  void done() {
    const std::lock_guard lock(mutex_);
    if (--unfinished_ == 0) finished_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    while (unfinished_ != 0) finished_.wait(lock);
  }

 private:
  std::mutex mutex_;
  int unfinished_ = 0;  // Guarded by mutex_.
  std::condition_variable finished_;
};
