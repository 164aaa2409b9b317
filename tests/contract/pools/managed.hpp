// A pool that can be paused, resized and restarted, with the one fault that the environment
// variable FAULT names. Each fault needs a combination of calls.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

class ManagedPool {
 public:
  explicit ManagedPool(int workers) { resize(workers); }
  ~ManagedPool() { shutdown(); }

  void start() {
    const auto control = take_control(shutdown_mutex_);
    std::unique_lock lock(mutex_);
    if (!stopping_ || has("cannot-restart")) return;
    stopping_ = has("second-shutdown-sticks") && shutdowns_ > 1;
    shutdowns_ = 0;
    while (std::ssize(threads_) < size_) {
      threads_.emplace_back([this, index = threads_.size()] { serve(static_cast<int>(index)); });
    }
  }

  bool submit(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (stopping_) {
      if (has("refusal-is-counted")) ++unfinished_;
      return false;
    }
    queue_.push_back(std::move(task));
    ++unfinished_;
    if (has("throw-drops-children")) ++children_;
    if (!paused_ && !(is_worker_ && has("child-wakes-nobody"))) work_.notify_one();
    return true;
  }

  void purge() {
    const std::lock_guard lock(mutex_);
    unfinished_ -= static_cast<int>(std::exchange(queue_, {}).size());
    done_.notify_all();
  }

  [[nodiscard]] int size() const { return size_; }

  void wait() {
    std::unique_lock lock(mutex_);
    const int resizes = resizes_;
    done_.wait(lock, [&] {
      return unfinished_ == 0 || skips_held_tasks() || (has("shutdown-ends-wait") && stopping_) ||
             (has("resize-ends-wait") && resizes_ != resizes);
    });
  }

  void pause() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(paused_, true) && has("second-pause-clears")) queue_.clear();
    if (ignores_held_tasks()) done_.notify_all();
  }

  void resume() {
    const std::lock_guard lock(mutex_);
    paused_ = false;
    has("resume-wakes-one") ? work_.notify_one() : work_.notify_all();
  }

  void resize(int workers) {
    const auto control = take_control(has("two-control-locks") ? resize_mutex_ : shutdown_mutex_);
    std::unique_lock lock(mutex_);
    if (stopping_) return;
    ++resizes_;
    done_.notify_all();
    if (has("resize-ends-pause")) paused_ = false;
    const int before = std::exchange(size_, workers);
    const int first = has("regrowth-starts-nobody") ? largest_ : before;
    largest_ = std::max(largest_, workers);
    for (int index = first; index < workers; ++index) {
      threads_.emplace_back([this, index] { serve(index); });
    }
    work_.notify_all();
    lock.unlock();
    join_from(workers);
  }

  void shutdown() {
    const auto control = take_control(shutdown_mutex_);
    std::unique_lock lock(mutex_);
    stopping_ = true;
    ++shutdowns_;
    if (!has("shutdown-keeps-pause")) paused_ = false;
    work_.notify_all();
    done_.notify_all();
    lock.unlock();
    join_from(0);
  }

 private:
  [[nodiscard]] bool has(std::string_view fault) const { return fault == fault_; }

  [[nodiscard]] bool ignores_held_tasks() const {
    return has("wait-ignores-held") || has("paused-wait-is-not-woken");
  }
  [[nodiscard]] bool skips_held_tasks() const {
    return ignores_held_tasks() && paused_ && unfinished_ == std::ssize(queue_);
  }

  // Returns how many tasks to count as finished.
  int run(std::function<void()> task) const {
    if (!has("catches") && !has("throw-drops-children")) return task(), 1;
    children_ = 0;
    try {
      task();
      return 1;
    } catch (...) {
      return 1 + children_;
    }
  }

  // Without it, only one thread may resize the pool and shut it down.
  std::unique_lock<std::mutex> take_control(std::mutex& mutex) const {
    const bool locks = has("one-control-lock") || has("two-control-locks");
    return locks ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
  }

  void join_from(std::size_t first) {
    for (; threads_.size() > first; threads_.pop_back()) threads_.back().join();
  }

  void serve(int index) {
    is_worker_ = true;
    std::unique_lock lock(mutex_);
    while (true) {
      const auto is_retired = [&] {
        return index >= size_ && !(paused_ && has("pause-holds-retiree"));
      };
      work_.wait(lock,
                 [&] { return is_retired() || (!paused_ && (stopping_ || !queue_.empty())); });
      if (is_retired() || queue_.empty()) return;
      std::function<void()> task = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      const int finished = run(std::exchange(task, nullptr));
      lock.lock();
      unfinished_ -= finished;
      const bool is_silent = (has("paused-finish-is-silent") && paused_) ||
                             (has("retiree-finish-is-silent") && index >= size_);
      if ((unfinished_ == 0 && !is_silent) || has("wait-ignores-held")) done_.notify_all();
    }
  }

  static inline thread_local bool is_worker_ = false;
  static inline thread_local int children_ = 0;
  const std::string_view fault_ = std::getenv("FAULT");
  std::mutex mutex_;
  std::mutex resize_mutex_;
  std::mutex shutdown_mutex_;
  std::condition_variable work_;
  std::condition_variable done_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::thread> threads_;
  int size_ = 0;
  int largest_ = 0;
  int resizes_ = 0;
  int shutdowns_ = 0;
  int unfinished_ = 0;
  bool paused_ = false;
  bool stopping_ = false;
};
