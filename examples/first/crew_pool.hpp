// A pool with one defect: submit() counts a job only after it has queued it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class CrewPool {
 public:
  explicit CrewPool(int workers) {
    for (int i = 0; i < workers; ++i) crew_.emplace_back([this] { work(); });
  }

  ~CrewPool() {
    wait();
    std::unique_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
    lock.unlock();
    for (std::thread& worker : crew_) worker.join();
  }

  void submit(std::function<void()> job) {
    queue(std::move(job));
    count();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return unfinished_ <= 0; });
  }

 private:
  void queue(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    changed_.notify_all();
  }

  void count() {
    const std::lock_guard lock(mutex_);
    ++unfinished_;
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
      if (jobs_.empty()) return;
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      --unfinished_;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  int unfinished_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> crew_;
};
