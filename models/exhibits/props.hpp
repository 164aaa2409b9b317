// What scenarios are built from.
#pragma once

#include <condition_variable>
#include <cstdio>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "models/contract/oracle.hpp"
#include "models/exhibits/exhibit.hpp"

namespace lifeguard::exhibits {

// Tasks are numbered from 0 and shown as resize#77, resize#78 and so on.
inline constexpr int first_image = 77;

inline oracle::Ledger image_ledger(int tasks) {
  return oracle::Ledger(tasks, "resize#", first_image);
}

// Threads that each call body(index), shown as "<role> 1", "<role> 2" and so on.
class Crew {
 public:
  Crew(const char* role, int size, const std::function<void(int)>& body) {
    threads_.reserve(size);
    for (int index = 0; index < size; ++index) {
      threads_.emplace_back(play, role, index, body);
    }
  }

  void join() {
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  static void play(const char* role, int index, const std::function<void(int)>& body) {
    oracle::Sentence name;
    std::snprintf(name.data(), name.size(), "%s %d", role, index + 1);
    oracle::name_thread(name.data());
    body(index);
  }

  std::vector<std::thread> threads_;
};

// Like std::latch, but from a mutex, which keeps proofs small.
class Countdown {
 public:
  explicit Countdown(int count) : count_(count) {}

  void arrive() {
    const std::lock_guard lock(mutex_);
    if (--count_ == 0) reached_zero_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    while (count_ > 0) reached_zero_.wait(lock);
  }

 private:
  std::mutex mutex_;
  std::condition_variable reached_zero_;
  int count_;
};

}  // namespace lifeguard::exhibits
