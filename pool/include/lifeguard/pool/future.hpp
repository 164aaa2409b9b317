// The result of a submitted task.
//
// A future may outlive its pool, and destroying one neither waits nor cancels. Many threads may
// call its const functions at once, so a task that several others depend on needs only one future.
#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

#include "lifeguard/pool/detail/job.hpp"
#include "lifeguard/pool/detail/nesting.hpp"

namespace lifeguard {

template <typename T>
class CompletionQueue;

template <typename T>
class Future {
 public:
  Future() = default;

  // Waits, then returns the result or throws what the task threw, or Rejected if it never ran.
  // Afterwards the future is not valid().
  T get() {
    detail::JobResult<T>& job = checked_job();
    if (detail::take_over(job)) {
      // Nobody else can be waiting on a future that is being consumed, so there is nobody to tell.
      const std::unique_ptr<detail::JobResult<T>> owner(job_.release());
      job.execute();
      return job.take();
    }
    job.wait(detail::never);
    const std::unique_ptr<detail::JobResult<T>> owner(job_.release());
    return job.take();
  }

  // On one of the pool's workers, this and get() run the task themselves if it has not started.
  void wait() const {
    detail::Job& job = checked_job();
    if (detail::take_over(job)) job.run();
    job.wait(detail::never);
  }

  // False means timed out. It never runs the task, which could take longer than the timeout.
  [[nodiscard]] bool wait_for(detail::Timeout timeout) const {
    return checked_job().wait(detail::deadline_after(timeout));
  }

  [[nodiscard]] bool ready() const { return checked_job().is_finished(); }
  [[nodiscard]] bool valid() const { return job_ != nullptr; }
  [[nodiscard]] Where where() const { return checked_job().where(); }

 private:
  friend class ThreadPool;
  friend class CompletionQueue<T>;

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

}  // namespace lifeguard
