// Tasks that use their own pool, and tasks that throw.
#pragma once

#include <algorithm>

#include "models/contract/scenarios/scenario.hpp"

namespace lifeguard::contract {

// Each task submits the next. With two workers, even a pool with no queue has room for it.
inline Skip children(const Settings& settings) {
  const int tasks = std::max(settings.tasks, 2);
  const bool awaited = settings.wait == nullptr;
  Trial trial(settings,
              {.workers = std::max(settings.workers, 2), .tasks = tasks, .awaited = awaited});
  trial.body = [&trial, tasks](int task) {
    if (task + 1 < tasks) trial.offer(task + 1);
  };
  trial.submit(0);
  if (awaited) {
    trial.await_all();
  } else {
    trial.wait();
    trial.expect_all_finished(settings.wait->name);
  }
  trial.end();
  return checked;
}

// With one worker the parent must make way for its child. With two, they compete to run it.
inline Skip nested_waits(const Settings& settings) {
  if (!settings.pool.future) return no_futures;
  const int parents = settings.can_choose_size() ? 1 : settings.workers;
  Trial trial(settings, {.workers = 1 + oracle::choose(2), .tasks = 2 * parents, .awaited = true});
  trial.body = [&](int task) {
    if (task >= parents) return;
    trial.offer(parents + task, settings.pool.future);
    trial.collect(parents + task);
  };
  trial.if_stuck = {"nested-deadlock",
                    "a task waits for its child, and no worker is left to run it"};
  for (int task = 0; task < parents; ++task) trial.submit(task);
  trial.await_all();
  trial.if_stuck = {};
  trial.end();
  return checked;
}

// Task 2 waits for task 1, which waits for its child. A worker that helps with just any task runs
// task 2 on top of task 1, and then neither can go on.
inline Skip dependencies(const Settings& settings) {
  if (!settings.pool.future) return no_futures;
  Signal both_submitted;
  Trial trial(settings, {.tasks = 3, .awaited = true});
  trial.body = [&](int task) {
    if (task == 1) trial.collect(0);
    if (task != 0) return;
    both_submitted.take();
    trial.offer(2, settings.pool.future);
    trial.collect(2);
  };
  trial.if_stuck = {"nested-deadlock", "tasks wait for each other's results, and none can go on"};
  trial.submit(0, settings.pool.future);
  trial.submit(1);
  both_submitted.give();
  trial.await_all();
  trial.if_stuck = {};
  trial.end();
  return checked;
}

// As happens when tasks hold their pool by shared_ptr.
inline Skip self_destroy(const Settings& settings) {
  Signal submitted;
  Trial trial(settings, {.workers = settings.workers, .tasks = 1, .awaited = true});
  trial.body = [&](int /*task*/) {
    submitted.take();
    trial.destroy();
  };
  trial.if_stuck = {"self-join", "a task destroyed its pool, and its worker waited for itself"};
  trial.if_terminated = {"self-join", "a task destroyed its pool, and that ended the process"};
  trial.submit_until_accepted(0);
  submitted.give();
  trial.await(0);
  return checked;
}

inline Skip fan_out(const Settings& settings) {
  constexpr int tasks = tight_capacity + 2;
  Trial trial(settings, {.tasks = tasks, .awaited = true, .capacity = tight_capacity});
  trial.body = [&trial](int task) {
    if (task != 0) return;
    for (int child = 1; child < tasks; ++child) trial.offer(child);
  };
  trial.submit(0);
  trial.if_stuck = {"nested-deadlock", "a task waits for room in a queue that only it can empty"};
  trial.await(0);
  trial.if_stuck = {};
  for (int child = 1; child < tasks; ++child) trial.await(child);
  trial.end();
  return checked;
}

inline constexpr Trial::Complaint escaped_exception = {
    "escaped-exception", "an exception thrown by a task ended the process"};
inline constexpr Trial::Complaint shrinkage = {
    "shrinkage", "a task threw, the pool lost a worker, and the next task never ran"};

// One task throws for each worker. If that cost the workers, the last task never runs.
inline Skip exceptions(const Settings& settings) {
  if (settings.pool.written_in_c) return no_exceptions;
  const int last = settings.can_choose_size() ? 1 : settings.workers;
  Trial trial(settings, {.tasks = last + 1, .awaited = true, .throws = true});
  trial.body = [last](int task) {
    if (task != last) throw TaskError{};
  };
  trial.if_terminated = escaped_exception;
  for (int task = 0; task < last; ++task) {
    trial.submit(task);
    trial.await(task);
  }
  trial.if_stuck = shrinkage;
  trial.submit(last);
  trial.await(last);
  if (settings.wait != nullptr) {
    trial.if_stuck = {"stuck-wait", "a task threw, and waiting for the pool never returned"};
    trial.wait();
  }
  trial.if_stuck = {};
  trial.end();
  return checked;
}

inline Skip failed_results(const Settings& settings) {
  if (!settings.pool.future) return no_futures;
  Trial trial(settings, {.tasks = 2, .throws = true});
  trial.body = [](int task) {
    if (task == 0) throw TaskError{};
  };
  trial.if_terminated = escaped_exception;
  trial.submit(0, settings.pool.future);
  trial.get_failure(0);
  trial.if_stuck = shrinkage;
  trial.submit(1, settings.pool.future);
  trial.get(1);
  trial.if_stuck = {};
  trial.end();
  return checked;
}

}  // namespace lifeguard::contract
