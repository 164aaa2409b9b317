// A pool with many ways to submit, wait and ask, and with the one fault that FAULT names.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdlib>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

enum class Priority { low = 10, high = 20 };

class VersatilePool {
 public:
  explicit VersatilePool(int workers) {
    if (workers > 32 && fault_ == "refuses-to-be-wide") throw std::invalid_argument("too wide");
    if (workers > 4 && fault_ == "caps-its-size") workers = 4;
    for (int index = 0; index < workers; ++index)
      threads_.emplace_back([this, index] { serve(index); });
  }

  ~VersatilePool() {
    change([this] { stopping_ = true; });
    for (std::thread& thread : threads_) thread.join();
  }

  template <class Task>
  void post(Task task, Priority priority = Priority::low) {
    const std::lock_guard lock(mutex_);
    std::function<void()> kept = [stored = store(std::move(task))] { (*stored)(); };
    priority == Priority::high ? queue_.push_front(kept) : queue_.push_back(kept);
    ++unfinished_;
    if (priority == Priority::low || fault_ != "urgent-wakes-nobody") changed_.notify_all();
  }

  template <class Task, class... Arguments>
  void schedule(Task task, Arguments&&... arguments) {
    if (fault_ == "borrows-arguments") return post([task, &arguments...] { task(arguments...); });
    post([task, arguments...] { task(arguments...); });
  }

  void post_all(const std::vector<std::function<void()>>& tasks) {
    change([&] {
      queue_.insert(queue_.end(), tasks.begin(), tasks.end());
      unfinished_ += fault_ == "batch-counts-as-one" ? 1 : static_cast<int>(tasks.size());
    });
  }

  // Its caller helps, and returns when every task is done.
  void run_all(const std::vector<std::function<void()>>& tasks) {
    for (std::size_t index = 1; index < tasks.size(); ++index) post(tasks[index]);
    tasks[0]();
    wait();
  }

  // No function object of the contract's compiles here.
  template <class Task>
  void post_named(Task task) {
    task.set_name("named");
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return unfinished_ <= 0; });
  }

  bool wait_for(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, timeout, [this] { return unfinished_ <= 0; }) ||
           fault_ == "timeout-is-success";
  }

  int pending() const {
    if (fault_ == "asks-without-the-lock") return unfinished_;
    const std::lock_guard lock(mutex_);
    return unfinished_;
  }

  // Not thread-safe.
  int queued() const { return static_cast<int>(queue_.size()); }

  void clear() {
    change([this] {
      if (fault_ != "clear-still-counts") unfinished_ -= static_cast<int>(queue_.size());
      queue_.clear();
    });
  }

 private:
  template <class Task>
  std::shared_ptr<Task> store(Task task) const {
    constexpr std::size_t cell = 128;
    const bool is_packed = fault_ == "ignores-alignment" && sizeof(Task) <= cell / 2;
    if (!is_packed && fault_ != "stores-in-a-cell") return std::make_shared<Task>(std::move(task));
    void* const memory = std::aligned_alloc(cell, cell);
    void* const place = static_cast<char*>(memory) + (is_packed ? alignof(std::max_align_t) : 0);
    return {new (place) Task(std::move(task)), [memory](Task* stored) {
              stored->~Task();
              std::free(memory);
            }};
  }

  void change(const std::function<void()>& apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  void serve(int index) {
    const bool takes_tasks = index < 64 || fault_ != "knows-64-workers";
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return stopping_ || (takes_tasks && !queue_.empty()); });
      if (queue_.empty()) return;
      std::function<void()> task = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      if (!survives(task)) return;
      lock.lock();
      if (--unfinished_ <= 0) changed_.notify_all();
    }
  }

  bool survives(const std::function<void()>& task) const {
    try {
      task();
    } catch (const std::exception&) {
      return true;
    } catch (...) {
      if (fault_ == "catches-only-standard") throw;
      return fault_ != "foreign-throw-ends-worker";
    }
    return true;
  }

  const std::string_view fault_ = std::getenv("FAULT");
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  int unfinished_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};
