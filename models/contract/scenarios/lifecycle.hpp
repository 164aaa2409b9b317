// Starting, resizing, pausing and ending.
#pragma once

#include <algorithm>
#include <thread>

#include "models/contract/scenarios/scenario.hpp"

namespace lifeguard::contract {

// The pool is on the heap, so a thread that outlives it uses freed memory.
inline Skip start_stop(const Settings& settings) {
  Trial trial(settings, {.workers = settings.workers});
  if (settings.shutdown_is_optional && oracle::choose(2) == 1) {
    trial.end_by_destructor();
  } else {
    trial.end();
  }
  return checked;
}

// A pool that says yes to a late task, or throws it away in silence, has considered the case and
// got it wrong. One that merely queues it leaves the case to its caller.
inline Skip late_submit(const Settings& settings) {
  if (settings.shutdown == nullptr) return no_shutdown;
  const Route& tracked = settings.pool.tracked;
  Trial trial(settings, {.tasks = 1});
  trial.shut_down();
  if (trial.submit(0, tracked ? tracked : settings.pool.plain)) {
    const bool silent = trial.answer(0).kind == Answer::Kind::silent;
    const bool held = !tracked || trial.copies(0) > 0;
    trial.if_lost =
        silent && held
            ? Trial::Complaint{"unguarded-submit",
                               "a task submitted after shutdown is queued and never runs"}
            : Trial::Complaint{"lost-task",
                               "task 1 was submitted after shutdown, was not visibly "
                               "refused, and never ran"};
    trial.if_stuck = trial.if_lost;
    trial.ask_future_if_refused(0);
    if (!silent || !held) trial.if_stuck = {};
  }
  trial.end();
  return checked;
}

inline constexpr Trial::Complaint lost_in_shutdown = {
    "lost-task", "a task was accepted during shutdown and never ran"};

// The last task is the one that races.
inline void submit_from_thread_during_shutdown(const Settings& settings, int workers, int tasks,
                                               const Route& route) {
  Trial trial(settings, {.workers = workers, .tasks = tasks, .capacity = tight_capacity});
  for (int task = 0; task + 1 < tasks; ++task) trial.submit(task);
  std::thread other([&] {
    oracle::name_thread("submitter");
    trial.offer(tasks - 1, route);
  });
  trial.shut_down();
  trial.if_stuck = {"stuck-submit", "a submit that raced with shutdown never returned"};
  other.join();
  trial.if_stuck = lost_in_shutdown;
  trial.ask_future_if_refused(tasks - 1);
  trial.if_stuck = {};
  trial.end();
}

inline void submit_from_task_during_shutdown(const Settings& settings) {
  Signal started;
  Trial trial(settings, {.workers = std::max(settings.workers, 2), .tasks = 2, .awaited = true});
  trial.body = [&](int task) {
    if (task != 0) return;
    started.give();
    trial.offer(1);
  };
  if (trial.submit(0)) started.take();
  trial.shut_down();
  trial.await(0);
  trial.if_stuck = lost_in_shutdown;
  trial.ask_future_if_refused(1);
  trial.if_stuck = {};
  trial.end();
}

inline Skip shutdown_race(const Settings& settings) {
  if (settings.shutdown == nullptr) return no_shutdown;
  if (settings.late_submit_is_undefined) return "the pool must not be used once shutdown begins";
  const Subject& pool = settings.pool;
  const int variant = oracle::choose(4);
  if (variant == 0) {
    submit_from_task_during_shutdown(settings);
  } else if (variant == 1) {
    // The queue may be full, and the submit blocked, when shutdown begins.
    const int tasks = settings.constructor_takes("capacity") ? tight_capacity + 1 : 2;
    submit_from_thread_during_shutdown(settings, settings.workers, tasks, pool.plain);
  } else {
    // A lone idle worker is the quickest to leave a late task behind.
    const Route& route = variant == 2 && pool.future ? pool.future : pool.plain;
    submit_from_thread_during_shutdown(settings, 1, 1, route);
  }
  return checked;
}

// A task of the first pool uses the second, which then outlives the first.
inline Skip two_pools(const Settings& settings) {
  Trial first(settings, {.tasks = 1, .awaited = true});
  if (first.is_global()) {
    first.end();
    return "there is one global pool";
  }
  Trial second(settings, {.tasks = 2, .awaited = true, .first_number = 2});
  first.body = [&second](int /*task*/) { second.offer(0); };
  first.submit(0);
  first.await(0);
  first.end();
  second.await(0);
  second.submit_until_accepted(1);
  second.await(1);
  second.end();
  return checked;
}

inline Skip resize(const Settings& settings) {
  if (settings.resize == nullptr) return "the pool cannot be resized";
  const bool grow = oracle::choose(2) == 0;
  Trial trial(settings, {.workers = grow ? 1 : 2, .tasks = 2, .awaited = true});
  trial.submit(0);
  trial.call(*settings.resize, grow ? 2 : 1);
  trial.submit(1);
  trial.await_all();
  trial.end();
  return checked;
}

inline Skip pause(const Settings& settings) {
  if (settings.pause == nullptr || settings.resume == nullptr) return "the pool cannot be paused";
  Trial trial(settings, {.workers = settings.workers, .tasks = 1, .awaited = true});
  trial.call(*settings.pause);
  trial.submit(0);
  trial.call(*settings.resume);
  trial.await(0);
  trial.end();
  return checked;
}

}  // namespace lifeguard::contract
