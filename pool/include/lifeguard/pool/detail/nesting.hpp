// Tasks that submit tasks and wait for them.
//
// A worker that waits for a job which has not started runs that job itself; otherwise it sleeps.
// Follow any chain of waits, and unless it is a cycle it ends at a job that is running. So it
// cannot deadlock, and it needs no extra thread.
//
// The worker must not pass the time with a task that the job does not need. That task would sit on
// the same stack, above the waiting one, and if it waited for the one beneath it, neither could
// ever finish.
//
// A chain of waits can be far longer than a stack is deep, so it goes on to new stacks as needed.
#pragma once

#include <mutex>
#include <new>
#include <utility>

#include "lifeguard/pool/detail/scheduler.hpp"

namespace lifeguard::detail {

// If this or fork() throws, the job has been dropped.
inline void Scheduler::submit(Job& job) {
  if (Worker* const worker = forking_worker()) return fork(*worker, job);
  admit(job);
}

[[gnu::noinline]] inline void Scheduler::admit(Job& job) {
  job.place().set_id(id_);
  Task task(job);
  admit(task);
}

// Accepts a job from a running task, whatever the capacity.
inline void Scheduler::fork(Worker& worker, Job& job) {
  if (!fork_quickly(worker, job, [] {})) fork_slowly(worker, job);
}

// Calls the action under the lane's lock, once the job is in the lane. False means that it is not.
template <typename Action>
inline bool Scheduler::fork_quickly(Worker& worker, Job& job, Action under_lock) {
  job.place().set_id(id_);
  job.place().pool_is_warm = worker.pool_is_warm;
  if (!worker.lane_enlisted || id_.is_inherited() || !worker.lane.push(job, under_lock))
    return false;
  worker.lane_used = true;
  if (lanes_.thief_wanted()) summon_thief();
  return true;
}

// The lane has not been used before, or has been closed.
[[gnu::cold, gnu::noinline]] inline void Scheduler::fork_slowly(Worker& worker, Job& job) {
  Task dropped_on_failure(job);
  id_.refuse_if_inherited();
  Wakeup wakeup;
  const std::lock_guard lock(queue_.back_mutex());
  if (discarding_) {
    count(Reason::shut_down);
    throw Rejected(Reason::shut_down, job.where());
  }
  lanes_.enlist(worker.lane);
  worker.lane_enlisted = worker.lane_used = true;
  worker.lane.push(job, [] {});
  dropped_on_failure.forget_job();
  summon(wakeup);
}

[[gnu::cold, gnu::noinline]] inline void Scheduler::summon_thief() {
  Wakeup wakeup;
  const std::lock_guard lock(queue_.back_mutex());
  summon(wakeup);
}

// True means that the job had not started, and the caller must now run it.
inline bool Scheduler::withdraw(const Worker& worker, Job& job) {
  id_.refuse_if_inherited();
  Lane* const lane = job.place().lane;
  const Caller caller = lane == &worker.lane ? Caller::owner : Caller::rival;
  return (lane != nullptr && lane->remove(job, caller)) || withdraw_from_queue(job);
}

[[gnu::cold, gnu::noinline]] inline bool Scheduler::withdraw_from_queue(Job& job) {
  const BothLocks locks(queue_);
  if (Job** const slot = std::exchange(job.place().deferred_in, nullptr)) {
    *slot = nullptr;
    return true;
  }
  if (!queue_.remove(job)) return false;
  announce_room();
  return true;
}

// A job that holds up the awaited one, which the caller must now run. Null if none was found.
inline Job* Scheduler::withdraw_for(const Job& awaited) {
  const std::lock_guard lock(queue_.back_mutex());
  return lanes_.steal_for(awaited);
}

// Jobs that outlive the task that submitted them go to the shared queue, to wait their turn. Left
// in the lane, a task that kept submitting itself would starve all others.
inline void Scheduler::share_leftovers(Worker& worker) {
  worker.lane_used = false;
  if (worker.lane.size(Caller::owner) == 0) return;
  // Held throughout, so that withdraw() finds each job in one place or the other.
  const std::lock_guard lock(queue_.back_mutex());
  try {
    queue_.make_room();
    while (Job* job = worker.lane.steal(Caller::owner)) {
      push(Task(*job));
      queue_.make_room();
    }
  } catch (const std::bad_alloc&) {
    worker.lane_used = true;  // The rest will be stolen from the lane.
  }
}

[[gnu::cold, gnu::noinline]] inline void execute_deep(Inside& scope, Job& job) noexcept {
  struct Call {
    Inside& scope;
    Job& job;
    Inside* innermost;
  } call{scope, job, job.place().home->innermost()};
  const auto execute = [](void* argument) noexcept {
    const Call& moved = *static_cast<Call*>(argument);
    moved.job.place().home->innermost() = moved.innermost;  // The thread may be new too.
    const std::uintptr_t start = std::exchange(moved.scope.stack_start, stack_position());
    moved.job.execute();
    moved.scope.stack_start = start;
  };
  try {
    if (scope.stack_start - stack_position() <= stack_allowance()) return job.execute();
    call_on_new_stack(execute, &call);
  } catch (const std::exception&) {
    job.give_up();
  }
}

// For a job that the worker of this scope has withdrawn.
inline void execute_nested(Inside& scope, Job& job) noexcept {
  ++scope.worker->completed;
  if (scope.stack_start - stack_position() <= tuning.safe_stack) {
    job.execute();
  } else {
    execute_deep(scope, job);
  }
}

// If the calling thread works for the job's pool and the job has not started, executes it and
// returns true. The job is not yet marked as finished.
inline bool take_over(Job& job) {
  if (job.is_finished()) return false;
  Inside* const scope = Inside::as_worker_of(job.place().id());
  if (scope == nullptr || !scope->pool.withdraw(*scope->worker, job)) return false;
  execute_nested(*scope, job);
  return true;
}

// The same, for a job that other threads may be waiting for.
inline void help(Job& job) {
  if (take_over(job)) job.finish();
}

inline void join(Job& job) {
  help(job);
  job.wait(never);
}

}  // namespace lifeguard::detail
