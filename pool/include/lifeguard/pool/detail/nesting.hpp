// Tasks that submit tasks and wait for them.
//
// A worker that waits for a job which has not started runs that job itself; otherwise it sleeps.
// Follow any chain of waits, and unless it is a cycle it ends at a job that is running. So it
// cannot deadlock, and it needs no extra thread.
//
// The worker must not pass the time with any other task. That task would sit on the same stack,
// above the waiting one, and if it waited for the one beneath it, neither could ever finish.
#pragma once

#include <mutex>
#include <new>
#include <utility>

#include "lifeguard/pool/detail/scheduler.hpp"

namespace lifeguard::detail {

// Accepts a job from a running task, whatever the capacity.
inline void Scheduler::fork(Worker& worker, Job& job) {
  job.place().pool_is_warm = worker.pool_is_warm;
  if (!worker.lane_enlisted) enlist_lane(worker, job);
  if (!worker.lane.push(job)) refuse_fork(job);
  worker.lane_used = true;
  if (lanes_.thief_wanted()) summon_thief();
}

[[gnu::cold]] inline void Scheduler::enlist_lane(Worker& worker, const Job& job) {
  std::unique_lock lock(queue_.back_mutex());
  if (discarding_) {
    lock.unlock();
    refuse_fork(job);
  }
  lanes_.enlist(worker.lane);
  lanes_.set_thief_wanted(crew_.could_summon());
  worker.lane_enlisted = true;
}

[[gnu::cold]] inline void Scheduler::refuse_fork(const Job& job) {
  const std::lock_guard lock(queue_.back_mutex());
  count(Reason::shut_down);
  throw Rejected(Reason::shut_down, job.where());
}

[[gnu::cold]] inline void Scheduler::summon_thief() {
  Wakeup wakeup;
  const std::lock_guard lock(queue_.back_mutex());
  summon(wakeup);
}

// True means that the job had not started, and the caller must now run it.
inline bool Scheduler::withdraw(Worker& worker, Job& job) {
  Lane* const lane = job.place().lane;
  const bool withdrawn = (lane != nullptr && lane->remove(job)) || withdraw_from_queue(job);
  if (withdrawn) ++worker.completed;
  return withdrawn;
}

[[gnu::cold]] inline bool Scheduler::withdraw_from_queue(Job& job) {
  const BothLocks locks(queue_);
  if (!queue_.remove(job)) return false;
  announce_room();
  return true;
}

// Jobs that outlive the task that submitted them go to the shared queue, to wait their turn. Left
// in the lane, a task that kept submitting itself would starve all others.
inline void Scheduler::share_leftovers(Worker& worker) {
  worker.lane_used = false;
  if (worker.lane.size() == 0) return;
  // Held throughout, so that withdraw() finds each job in one place or the other.
  const std::lock_guard lock(queue_.back_mutex());
  try {
    queue_.make_room();
    while (Job* job = worker.lane.steal()) {
      stamper_.consider(queue_.push(Task(*job)));
      queue_.make_room();
    }
  } catch (const std::bad_alloc&) {
    worker.lane_used = true;  // The rest will be stolen from the lane.
  }
}

// If the calling thread works for the job's pool and the job has not started, takes it over.
inline bool take_over(Job& job) {
  Worker* const worker = current_worker;
  return worker != nullptr && job.place().pool == &worker->pool && !job.is_finished() &&
         worker->pool.withdraw(*worker, job);
}

}  // namespace lifeguard::detail
