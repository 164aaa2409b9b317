// What a worker does: take a task, run it, and when there is none, rest.
#pragma once

#include <mutex>

#include "lifeguard/pool/detail/scheduler.hpp"

namespace lifeguard::detail {

inline void Scheduler::work(Worker& worker, Role first_role) {
  Inside inside(id_, *this);
  inside.stack_start = stack_position();
  SpareBlocks spare_blocks;
  runner_.worker_started(worker.index);
  inside.worker = &worker;
  Step step = first_role == Role::idle ? Step::sleep : Step::look;
  while (step != Step::leave) {
    if (step == Step::look || step == Step::run) {
      step = run_next(worker, step == Step::run);
    } else {
      step = rest(worker, step);
    }
  }
  inside.worker = nullptr;
  runner_.worker_stopped(worker.index);
}

// Returns `run` if it ran a task, and otherwise how to rest. This and rest() keep frames of their
// own, so that what one leaves on the stack does not split the checker's states in the other.
[[gnu::noinline]] inline Scheduler::Step Scheduler::run_next(Worker& worker, bool busy) {
  Task task;
  const Step step = take(worker, task, busy);
  if (step != Step::run) return step;
  if (std::exchange(worker.stole, false)) {
    worker.loot.run([&] { run_taken(worker, task); });
  } else {
    run_taken(worker, task);
  }
  if (worker.lane_used) share_leftovers(worker);
  worker.pace.linger();
  return step;
}

// A job may hand its worker on to its continuation, unless hooks must see each task.
inline void Scheduler::run_taken(Worker& worker, Task& task) {
  Job* job = task.job();
  if (job == nullptr || runner_.observes_tasks()) {
    runner_.run_on_worker(task, worker.index);
    ++worker.completed;
    return;
  }
  task.forget_job();
  for (; job != nullptr; job = job->finish(&worker)) {
    job->execute();
    ++worker.completed;
  }
}

inline Scheduler::Step Scheduler::take(Worker& worker, Task& task, bool busy) {
  Wakeup wakeup;
  const std::lock_guard front(queue_.front_mutex());
  completed_ += std::exchange(worker.completed, 0);
  const bool crowded = busy && worker.pace.is_crowded(queue_.taken());
  if (busy && !crowded && !lanes_busy_ && queue_.front_is_next()) {
    task = queue_.pop_front();
  } else {
    const Step step = look(worker, task, crowded, wakeup);
    if (step != Step::run) return step;
  }
  queue_times_.record(task.stamp());
  if (queue_.front_size() == 0) worker.pace.ends_batch(queue_.front_length(), queue_.taken());
  announce_room();
  return Step::run;
}

// Called under the front lock. It takes the back one too, so that finding nothing and going idle
// are one step.
inline Scheduler::Step Scheduler::look(Worker& worker, Task& task, bool crowded, Wakeup& wakeup) {
  queue_.tidy_front();
  const std::lock_guard back(queue_.back_mutex());
  queue_.recount();
  worker.pool_is_warm = is_warm(queue_.taken());
  const Step step = choose_step(worker, task, crowded, wakeup);
  lanes_.set_thief_wanted(crew_.could_summon());
  return step;
}

inline Scheduler::Step Scheduler::choose_step(Worker& worker, Task& task, bool crowded,
                                              Wakeup& wakeup) {
  const std::uint64_t taken_before = std::exchange(worker.taken_when_summoned, 0);
  const bool meddles =
      worker.loot.was_tiny() && queue_.size() == 0 && lanes_.parents_outpace_thieves();
  const bool superfluous = worker.role == Role::busy
                               ? (crowded || meddles) && crew_.busy() > 1
                               : !(closed_ && is_quiet()) &&
                                     others_keep_up(queue_.taken() - taken_before, queue_.size());
  if (superfluous) {
    if (crew_.stand_by(worker, queue_.taken())) return Step::nap;
    crew_.set_idle(worker);
    return Step::sleep;
  }
  if (find_task(worker, task, wakeup)) return Step::run;
  const bool spins =
      options_.spin_for.count() > 0 || (worker.pool_is_warm && spin_budget.allowance().count() > 0);
  crew_.set_idle(worker, worker.pool_is_warm || spins, spins);
  settle(wakeup);
  // A spin of no length still earns towards the next one.
  return worker.pool_is_warm || spins ? Step::spin : Step::sleep;
}

// The lanes and the queue take turns, so that neither can starve the other.
inline bool Scheduler::find_task(Worker& worker, Task& task, Wakeup& wakeup) {
  lanes_.set_thief_wanted(true);
  Job* stolen = nullptr;
  if (!stole_last_ || queue_.size() == 0) {
    stolen = lanes_.steal();
    lanes_busy_ = stolen != nullptr;
  }
  worker.stole = stole_last_ = stolen != nullptr;
  if (stolen == nullptr && queue_.size() == 0) return false;
  task = stolen != nullptr ? Task(*stolen) : queue_.pop();
  crew_.set_busy(worker);
  summon_if_needed(wakeup);
  return true;
}

// Returns `look` or `leave`.
[[gnu::noinline]] inline Scheduler::Step Scheduler::rest(Worker& worker, Step how) {
  worker.pace.runs_dry();
  if (how == Step::nap) {
    nap();
    return Step::look;
  }
  const auto rung = [&] { return worker.doorbell.try_wait(); };
  if (how != Step::spin || !spin_until(rung, options_.spin_for, never)) {
    if (crew_.can_grow()) return sleep_or_retire(worker);
    worker.doorbell.wait(never);
  }
  // Until this worker looks at the queue, nobody changes its role again.
  return worker.role == Role::gone ? Step::leave : Step::look;
}

[[gnu::cold]] inline Scheduler::Step Scheduler::sleep_or_retire(Worker& worker) {
  const bool rung = worker.doorbell.wait(deadline_after(options_.keep_alive));
  {
    const std::lock_guard lock(queue_.back_mutex());
    // A summons may have come since the timeout. Leaving then would strand its task.
    if (worker.role == Role::idle && crew_.has_grown()) {
      crew_.retire(worker);
      return Step::leave;
    }
  }
  if (!rung) worker.doorbell.wait(never);
  return worker.role == Role::gone ? Step::leave : Step::look;
}

}  // namespace lifeguard::detail
