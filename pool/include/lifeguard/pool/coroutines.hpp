// co_await for a pool and for its futures.
//
//   lifeguard::Future<int> twice(lifeguard::ThreadPool& pool) {
//     co_await pool;                                          // Goes on as a task of the pool.
//     co_return 2 * co_await pool.submit([] { return 21; });  // Holds no worker meanwhile.
//   }
//
// Both work in any type of coroutine. One that returns a Future starts at once, on its caller.
// If the pool refuses or drops the task that was to resume a coroutine, co_await throws Rejected.
#pragma once

#include <array>
#include <coroutine>
#include <exception>
#include <memory>
#include <utility>

#include "lifeguard/pool/detail/callback.hpp"
#include "lifeguard/pool/detail/trigger.hpp"
#include "lifeguard/thread_pool.hpp"

namespace lifeguard {
namespace detail {

// Resumes a coroutine exactly once: in a task of a pool or, if that task is dropped, on the thread
// that drops it. It lives in the coroutine's frame, so it may be gone as soon as the task exists.
class Resumer {
 protected:
  // start(job) hands the task to the pool. If this throws, nothing will resume the coroutine.
  template <typename Start>
  void resume_in(Scheduler& pool, std::coroutine_handle<> coroutine, Where where, Start start) {
    auto if_dropped = [this, coroutine](Future<void> task) {
      try {
        return task.get();
      } catch (...) {
        refusal_ = std::current_exception();
      }
      coroutine.resume();
    };
    using Watcher = Callback<void, decltype(if_dropped)>;
    auto watcher = std::make_unique<Watcher>(if_dropped);
    const auto resume = [&pool, coroutine, where] { pool.runner().guarded(where, coroutine); };
    Future<void> task = detail::launch(resume, where, start);
    // Throwing from here, a coroutine that keeps trying a full pool does not deepen the stack.
    if (task.ready()) return task.get();
    Watcher::attach(std::move(watcher), std::move(task));
  }

  void throw_if_refused() const {
    if (refusal_) std::rethrow_exception(refusal_);
  }

 private:
  std::exception_ptr refusal_;
};

class PoolAwaiter : Resumer {
 public:
  explicit PoolAwaiter(Scheduler& pool) : pool_(pool) {}

  // An operator can have no default argument, but this can.
  bool await_ready(Where where = Where::here()) {
    where_ = where;
    return false;
  }

  void await_suspend(std::coroutine_handle<> coroutine) {
    resume_in(pool_, coroutine, where_, [&pool = pool_](Job& job) { pool.submit(job); });
  }

  void await_resume() const { throw_if_refused(); }

 private:
  Scheduler& pool_;
  Where where_;
};

template <typename T>
class FutureAwaiter final : Resumer, JobListener {
 public:
  explicit FutureAwaiter(Future<T> future) : future_(std::move(future)) {}

  [[nodiscard]] bool await_ready() const { return future_.ready(); }

  bool await_suspend(std::coroutine_handle<> coroutine) {
    coroutine_ = coroutine;
    return Access::job_of(future_).listen(*this);
  }

  T await_resume() {
    throw_if_refused();
    return future_.get();
  }

 private:
  Job* job_finished(Worker* /*free_worker*/) noexcept override {
    go_on();
    return nullptr;
  }

  // Resuming here would put the coroutine on top of whatever this thread is running. So it goes to
  // the pool that this thread works for, if there is one and it has a use for more tasks.
  void go_on() noexcept {
    const std::coroutine_handle<> coroutine = coroutine_;
    Inside* const scope = Access::job_of(future_).place().home->innermost();
    if (scope == nullptr) return coroutine.resume();
    try {
      resume_in(scope->pool, coroutine, future_.where(), [&pool = scope->pool](Job& job) {
        Scheduler::Trigger::defer(pool, job, std::array<Job*, 0>());
      });
      return;
    } catch (const std::exception&) {
      // The result is there all the same.
    }
    coroutine.resume();
  }

  Future<T> future_;
  std::coroutine_handle<> coroutine_;
};

// The job of a coroutine is in no queue, and only carries its result.
template <typename T>
class CoroutineJob final : public JobResult<T> {
 public:
  explicit CoroutineJob(Where where) : JobResult<T>(where) {
    this->place().set_id(PoolId::of(nullptr));
  }

  using JobResult<T>::keep_result_of;
  void execute() noexcept override {}

 private:
  void destroy_callable() noexcept override {}
};

template <typename T>
class PromiseBase {
 public:
  // As with a task's captures, the frame is destroyed before the future is ready.
  struct Finish : std::suspend_always {
    void await_suspend(std::coroutine_handle<> coroutine) const noexcept {
      Job* const finished = job;
      coroutine.destroy();
      finished->finish();
    }

    Job* job;
  };

  Future<T> get_return_object(Where where = Where::here()) {
    job_ = new CoroutineJob<T>(where);
    return Access::future_of(job_);
  }

  std::suspend_never initial_suspend() const noexcept { return {}; }
  Finish final_suspend() const noexcept { return {{}, job_}; }
  void unhandled_exception() noexcept { job_->give_up(); }

 protected:
  CoroutineJob<T>* job_ = nullptr;
};

template <typename T>
struct Promise : PromiseBase<T> {
  void return_value(T value) {
    auto give = [&]() -> T { return std::forward<T>(value); };
    this->job_->keep_result_of(give);
  }
};

template <>
struct Promise<void> : PromiseBase<void> {
  void return_void() const noexcept {}
};

}  // namespace detail

// Follows the overload policy, like submit().
inline detail::PoolAwaiter operator co_await(ThreadPool& pool) {
  return detail::PoolAwaiter(detail::Access::scheduler_of(pool));
}

// Like get(), these consume the future. If it is not ready, the coroutine goes on in the pool that
// finishes it.
template <typename T>
detail::FutureAwaiter<T> operator co_await(Future<T>&& future) {
  return detail::FutureAwaiter<T>(std::move(future));
}

template <typename T>
detail::FutureAwaiter<T> operator co_await(Future<T>& future) {
  return detail::FutureAwaiter<T>(std::move(future));
}

}  // namespace lifeguard

template <typename T, typename... Arguments>
struct std::coroutine_traits<lifeguard::Future<T>, Arguments...> {
  using promise_type = lifeguard::detail::Promise<T>;
};
