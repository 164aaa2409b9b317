// The result of a submitted task.
//
// A future may outlive its pool, and destroying one neither waits nor cancels. Many threads may
// call its const functions at once, so a task that several others depend on needs only one future.
#pragma once

#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "lifeguard/pool/detail/job.hpp"
#include "lifeguard/pool/detail/nesting.hpp"

namespace lifeguard {

namespace detail {
struct Access;
}

template <typename T>
class Future {
 public:
  Future() = default;

  // Waits, then returns the result or throws what the task threw, or Rejected if it never ran.
  // Afterwards the future is not valid().
  T get() {
    detail::JobResult<T>& job = checked_job();
    // Nobody else can be waiting on a future that is being consumed, so there is nobody to tell.
    if (!detail::take_over(job)) job.wait(detail::never);
    const std::unique_ptr<detail::JobResult<T>> owner(job_.release());
    return job.take();
  }

  // On one of the pool's workers, this and get() run the task themselves if it has not started.
  void wait() const { detail::join(checked_job()); }

  // False means timed out. It never runs the task, which could take longer than the timeout.
  [[nodiscard]] bool wait_for(detail::Timeout timeout) const {
    return checked_job().wait(detail::deadline_after(timeout));
  }

  [[nodiscard]] bool ready() const { return checked_job().is_finished(); }
  [[nodiscard]] bool valid() const { return job_ != nullptr; }
  [[nodiscard]] Where where() const { return checked_job().where(); }

 private:
  friend struct detail::Access;

  struct Release {
    void operator()(detail::Job* job) const { job->release(); }
  };

  explicit Future(detail::JobResult<T>* job) : job_(job) {}

  [[nodiscard]] detail::JobResult<T>& checked_job() const {
    if (!job_)
      throw std::logic_error("this future is empty: it was moved from, or get() was called");
    return *job_;
  }

  std::unique_ptr<detail::JobResult<T>, Release> job_;
};

// The way in for the headers that build on futures and on the pool.
struct detail::Access {
  template <typename T>
  static Future<T> future_of(JobResult<T>* job) {
    return Future<T>(job);
  }

  template <typename T>
  static JobResult<T>& job_of(const Future<T>& future) {
    return future.checked_job();
  }

  template <typename Pool>
  static Scheduler& scheduler_of(Pool& pool) {
    return *pool.scheduler_;
  }
};

namespace detail {

// Makes a job, and has start(job) hand it to a pool. If that throws, it must have dropped the job.
// Inlined, because reading a callable that the caller has just stored piece by piece stalls.
template <typename F, typename Start>
[[gnu::always_inline]] inline auto launch(F&& function, Where where, Start start) {
  auto* const job = new JobOf<std::decay_t<F>>(std::forward<F>(function), where);
  auto future = Access::future_of(job);
  start(*job);
  return future;
}

template <typename F>
auto fork(Worker& worker, F&& function, Where where) {
  return launch(std::forward<F>(function), where, [&](Job& job) { worker.pool.fork(worker, job); });
}

}  // namespace detail
}  // namespace lifeguard
