// What a worker does: take a task, run it, and when there is none, rest.
#pragma once

#include <mutex>

#include "lifeguard/pool/detail/scheduler.hpp"

namespace lifeguard::detail {

inline void Scheduler::work(Worker& worker, Role first_role) {
  const Inside inside(*this);
  SpareBlocks spare_blocks;
  runner_.worker_started(worker.index);
  current_worker = &worker;
  Step step = first_role == Role::idle ? rest(worker, Step::sleep, never) : Step::look;
  while (step != Step::leave) {
    Task task;
    Deadline retire_at = never;
    step = run_tasks(worker, task, retire_at);
    step = rest(worker, step, retire_at);
  }
  current_worker = nullptr;
  runner_.worker_stopped(worker.index);
}

// Returns how to rest.
inline Scheduler::Step Scheduler::run_tasks(Worker& worker, Task& task, Deadline& retire_at) {
  for (bool busy = false;; busy = true) {
    bool batch_ended = false;
    {
      Wakeup wakeup;
      const std::lock_guard front(queue_.front_mutex());
      completed_ += std::exchange(worker.completed, 0);
      const bool crowded = busy && worker.pace.is_crowded(queue_.taken());
      if (busy && !crowded && queue_.front_size() > 0) {
        task = queue_.pop_front();
      } else {
        queue_.tidy_front();
        const std::lock_guard back(queue_.back_mutex());
        const Step step = look(worker, task, crowded, wakeup);
        lanes_.set_thief_wanted(crew_.could_summon());
        if (step != Step::run) {
          if (crew_.has_grown()) retire_at = deadline_after(options_.keep_alive);
          return step;
        }
      }
      note_taken(task);
      batch_ended = queue_.front_size() == 0;
    }
    runner_.run_on_worker(task, worker.index);
    ++worker.completed;
    if (worker.lane_used) share_leftovers(worker);
    if (batch_ended) worker.pace.linger();
  }
}

// Under both locks, so that finding nothing and going idle are one step.
inline Scheduler::Step Scheduler::look(Worker& worker, Task& task, bool crowded, Wakeup& wakeup) {
  queue_.recount();
  const bool superfluous =
      worker.role == Role::busy
          ? crowded && crew_.busy() > 1
          : !(closed_ && is_quiet()) &&
                others_keep_up(queue_.taken() - worker.taken_when_summoned, queue_.size());
  if (superfluous) {
    if (crew_.stand_by(worker, queue_.taken())) return Step::nap;
    crew_.set_idle(worker, false);
    return Step::sleep;
  }
  if (find_task(worker, task, wakeup)) return Step::run;
  crew_.set_idle(worker, true);
  settle(wakeup);
  return worker.role == Role::gone ? Step::leave : Step::spin;
}

inline bool Scheduler::find_task(Worker& worker, Task& task, Wakeup& wakeup) {
  if (Job* job = lanes_.steal()) {
    task = Task(*job);
  } else if (queue_.size() > 0) {
    task = queue_.pop();
    worker.pace.began_batch(queue_.front_size() + 1);
  } else {
    return false;
  }
  crew_.set_busy(worker);
  if (crew_.could_summon() && (queue_.size() > 0 || lanes_.size() > 0)) summon(wakeup);
  return true;
}

// Under the front lock.
inline void Scheduler::note_taken(const Task& task) {
  queue_times_.record(task.stamp());
  announce_room();
}

// Returns `look` or `leave`.
inline Scheduler::Step Scheduler::rest(Worker& worker, Step how, Deadline retire_at) {
  if (how == Step::leave) return how;
  if (how == Step::nap) {
    nap();
    return Step::look;
  }
  auto bits =
      how == Step::spin ? worker.signal.spin_then_sleep(retire_at) : worker.signal.sleep(retire_at);
  if ((bits & Signal::raised) == 0) {
    std::unique_lock lock(queue_.back_mutex());
    // A summons may have come since the timeout. Leaving now would strand its task.
    if (!worker.signal.is_raised() && crew_.has_grown()) {
      crew_.retire(worker);
      return Step::leave;
    }
    lock.unlock();
    bits = worker.signal.sleep(never);
  }
  return (bits & Worker::dismissed) != 0 ? Step::leave : Step::look;
}

}  // namespace lifeguard::detail
