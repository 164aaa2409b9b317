// What SimplePool::submit() shares between a queued task and its future.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

namespace lifeguard {

// Two threads may try to run a job: the worker that takes it from the queue, and a worker that
// needs its result. The first one does.
class SimpleJob {
 public:
  virtual ~SimpleJob() = default;

  void run_unless_started() {
    if (!claim()) return;
    call();
    const std::lock_guard lock(mutex_);
    done_ = true;
    finished_.notify_one();  // A job has one future.
  }

  void wait() {
    std::unique_lock lock(mutex_);
    while (!done_) finished_.wait(lock);
  }

 private:
  virtual void call() noexcept = 0;

  bool claim() {
    const std::lock_guard lock(mutex_);
    return !std::exchange(started_, true);
  }

  std::mutex mutex_;  // Guards started_ and done_.
  std::condition_variable finished_;
  bool started_ = false;
  bool done_ = false;
};

// The result needs no lock: it is written before the job is done, and read after.
template <class Value>
class SimpleResult : public SimpleJob {
 public:
  Value take() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    if constexpr (!std::is_void_v<Value>) return std::move(value_).value();
  }

 protected:
  template <class Function>
  void store_result_of(Function& function) noexcept {
    try {
      if constexpr (std::is_void_v<Value>) {
        std::invoke(function);
      } else {
        value_.emplace(std::invoke(function));
      }
    } catch (...) {
      error_ = std::current_exception();
    }
  }

 private:
  std::optional<std::conditional_t<std::is_void_v<Value>, std::monostate, Value>> value_;
  std::exception_ptr error_;
};

template <class Function, class Value>
class SimpleCall final : public SimpleResult<Value> {
 public:
  explicit SimpleCall(Function function) : function_(std::move(function)) {}

 private:
  void call() noexcept override {
    this->store_result_of(*function_);
    function_.reset();  // The future may live long; what the task captured should not.
  }

  std::optional<Function> function_;
};

}  // namespace lifeguard
