// Holds a job back until the jobs that it needs have finished, and then puts it in the queue. If it
// would be the next to run, the worker that finished the last input runs it at once instead.
//
// The job is accepted at the start: from then on the pool is not quiet. A worker that waits for it
// may withdraw it early, as from the queue. That is why the job waits for its inputs all the same,
// and why the trigger is an object of its own, which can outlive the job.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "lifeguard/pool/detail/admission.hpp"
#include "lifeguard/pool/detail/scheduler.hpp"
#include "lifeguard/pool/detail/slab.hpp"

namespace lifeguard::detail {

class Scheduler::Trigger final : public JobListener {
 public:
  static void* operator new(std::size_t size, Share& of_job) noexcept {
    return of_job.cut(size, alignof(Trigger));
  }
  static void operator delete(void* trigger) { Share::free(trigger); }

  // Ignores the capacity, because the thread that finishes an input cannot wait for room.
  // If this throws, the job has been dropped.
  template <typename Jobs>
  static void defer(Scheduler& pool, Job& job, const Jobs& inputs) {
    Task task(job);
    pool.id_.refuse_if_inherited();
    job.place().set_id(pool.id_);
    if (std::all_of(inputs.begin(), inputs.end(),
                    [](Job* input) { return input->is_finished(); })) {
      Wakeup wakeup;
      const std::lock_guard lock(pool.queue_.back_mutex());
      refuse_if_stopping(pool, job.where());
      return pool.accept(std::move(task), wakeup);
    }
    std::unique_ptr<Trigger> trigger(new (*job.share()) Trigger(pool, job, inputs.size()));
    if (inputs.size() > 1 || !trigger->follow(*inputs[0])) trigger->follow_as_guest(inputs);
    task.forget_job();
    static_cast<void>(trigger.release());
  }

  // Asked by a deferred job as its turn comes. Dropping it any earlier would finish it, which would
  // drop the next in its chain, and so on until the stack ran out.
  static void refuse_if_discarding(Scheduler& pool, Where where) {
    if (!pool.stop_requested()) return;
    std::unique_lock lock(pool.queue_.back_mutex());
    if (!pool.discarding_) return;
    lock.unlock();
    pool.count_skipped(Reason::shut_down);
    throw Rejected(Reason::shut_down, where);
  }

  Job* job_finished(Worker* free_worker) noexcept override {
    const bool was_last = !is_guest_ || unfinished_.fetch_sub(1) == 1;
    return was_last ? fire(free_worker) : nullptr;
  }

 private:
  Trigger(Scheduler& pool, Job& job, std::size_t inputs) noexcept
      : pool_(pool), job_(&job), unfinished_(inputs) {
    job.place().deferred_in = &job_;
  }

  // Under the back lock.
  static void refuse_if_stopping(Scheduler& pool, Where where) {
    if (!pool.stop_requested() || pool.is_own_work()) return;
    pool.count(Reason::shut_down);
    throw Rejected(Reason::shut_down, where);
  }

  // The quick way, with no lock. An unfinished job of this pool keeps the pool from being quiet
  // until that job's listener has returned, so the trigger need not be counted.
  bool follow(Job& input) {
    if (input.place().pool != &pool_ || pool_.stop_requested()) return false;
    job_->place().pool_is_warm = input.place().pool_is_warm;
    return input.listen(*this);
  }

  template <typename Jobs>
  void follow_as_guest(const Jobs& inputs) {
    {
      const std::lock_guard lock(pool_.queue_.back_mutex());
      refuse_if_stopping(pool_, job_->where());
      job_->place().pool_is_warm = is_warm(pool_.queue_.taken_seen());
      is_guest_ = true;
      ++pool_.guests_;
    }
    for (Job* input : inputs) {
      if (!input->listen(*this)) job_finished(nullptr);
    }
  }

  // Ends the trigger. Its memory goes back with the job's, unless the job has been withdrawn.
  Job* fire(Worker* free_worker) noexcept {
    Scheduler& pool = pool_;
    const bool is_guest = is_guest_;
    Wakeup wakeup;
    std::unique_lock lock(pool.queue_.back_mutex());
    Job* job = job_;
    if (job == nullptr) {
      delete this;
    } else {
      Share& share = *job->share();
      share.absorb(Share::of(this));
      job->place().deferred_in = nullptr;
      if (!would_take_next(pool, free_worker)) {
        enqueue_or_drop(pool, *std::exchange(job, nullptr), lock, wakeup);
      } else if (share.is_in_long_chain()) {
        free_worker->pace.follows_long_chain();
      }
    }
    if (is_guest) {
      --pool.guests_;
      pool.settle(wakeup);
    }
    return job;
  }

  // Whether that worker would take a job that was queued now, so that the job overtakes nothing.
  static bool would_take_next(const Scheduler& pool, const Worker* worker) {
    return worker != nullptr && &worker->pool == &pool && !pool.has_waiting_tasks();
  }

  static void enqueue_or_drop(Scheduler& pool, Job& job, std::unique_lock<Mutex>& lock,
                              Wakeup& wakeup) noexcept {
    Task task(job);
    try {
      pool.enqueue(std::move(task), wakeup);
    } catch (const std::bad_alloc&) {
      pool.count(Reason::queue_full);
      lock.unlock();
      task.drop(Reason::queue_full);  // NOLINT(bugprone-use-after-move): a failed push leaves it.
      lock.lock();
    }
  }

  Scheduler& pool_;
  Job* job_;  // Null once withdrawn. Guarded by the queue's back lock.
  std::atomic<std::size_t> unfinished_;
  bool is_guest_ = false;  // Otherwise it has one input.
};

}  // namespace lifeguard::detail
