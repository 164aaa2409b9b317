// Accepted tasks run: once, soon, and on as many workers as the pool has.
#pragma once

#include <algorithm>
#include <thread>
#include <utility>

#include "models/contract/scenarios/scenario.hpp"

namespace lifeguard::contract {

// The broadcast at shutdown hides a submit that wakes nobody, so each task must run before it.
inline Skip progress(const Settings& settings) {
  Trial trial(settings, {.workers = settings.workers, .tasks = settings.tasks, .awaited = true});
  for (int task = 0; task < settings.tasks; ++task) {
    trial.submit_until_accepted(task);
    trial.await(task);
  }
  trial.end();
  return checked;
}

inline Skip exactly_once(const Settings& settings) {
  Trial trial(settings, {.workers = settings.workers, .tasks = settings.tasks});
  trial.submit_all();
  trial.end();
  return checked;
}

// No task may finish until all have started. One may have come and gone before them, because a pool
// that wakes or starts workers on demand goes wrong when it believes that one is idle.
inline Skip parallel(const Settings& settings) {
  if (!settings.knows_size()) return no_size;
  const int first = oracle::choose(2);
  const int tasks = first + settings.workers;
  Signal started;
  Signal all_started;
  Trial trial(settings, {.workers = settings.workers, .tasks = tasks, .awaited = true});
  const std::thread::id submitter = std::this_thread::get_id();
  trial.body = [&](int task) {
    const bool on_caller = std::this_thread::get_id() == submitter;
    // A later task may have found the queue full; the first cannot have.
    if (on_caller && task == 0) {
      oracle::fail("ran-on-caller", "task 1 ran inside submit, not on a worker");
    }
    if (task < first) return;
    started.give();
    if (!on_caller) all_started.take();
  };
  if (first == 1 && trial.submit(0)) trial.await(0);

  trial.if_stuck = {"idle-worker",
                    "a task stayed in the queue although a worker had nothing to do"};
  int accepted = 0;
  for (int task = first; task < tasks; ++task) accepted += trial.submit(task) ? 1 : 0;
  for (int task = 0; task < accepted; ++task) started.take();
  trial.if_stuck = {};
  for (int task = 0; task < accepted; ++task) all_started.give();
  for (int task = first; task < tasks; ++task) trial.await(task);
  trial.end();
  return checked;
}

// Awaits the tasks itself, because a pool's wait() may fairly run some on the waiting thread.
inline void run_within_bound(const Settings& settings, Plan plan, const Route& route) {
  plan.awaited = true;
  Trial trial(settings, plan);
  oracle::Gauge gauge(trial.workers());
  if (settings.knows_size()) {
    trial.body = [&gauge](int /*task*/) {
      gauge.enter();
      std::this_thread::yield();  // Makes an overlap likely, and not merely possible.
      gauge.leave();
    };
  }
  for (int task = 0; task < plan.tasks; ++task) trial.submit(task, route);
  trial.await_all();
  trial.end();
}

inline Skip bound(const Settings& settings) {
  if (!settings.knows_size()) return no_size;
  run_within_bound(settings, {.workers = settings.workers, .tasks = settings.workers + 1},
                   settings.pool.plain);
  return checked;
}

// Enough tasks to occupy the workers, fill the queue and have one over.
inline Skip full_queue(const Settings& settings) {
  const int workers = settings.can_choose_size() ? std::min(settings.workers, 2) : settings.workers;
  const bool attempt = settings.pool.attempt && oracle::choose(2) == 1;
  run_within_bound(
      settings,
      {.workers = workers, .tasks = workers + tight_capacity + 1, .capacity = tight_capacity},
      attempt ? settings.pool.attempt : settings.pool.plain);
  return checked;
}

// The workers are held while a backlog builds up; two more tasks come as it starts to move.
inline void run_backlog(const Settings& settings, bool check_bound) {
  const int tasks = settings.backlog + 2;
  Signal turnstile;
  Trial trial(settings, {.tasks = tasks, .awaited = true});
  oracle::Gauge gauge(trial.workers());
  const std::thread::id submitter = std::this_thread::get_id();
  trial.body = [&](int /*task*/) {
    if (check_bound) gauge.enter();
    if (std::this_thread::get_id() != submitter) {
      turnstile.take();
      turnstile.give();
    }
    if (check_bound) gauge.leave();
  };
  trial.if_stuck = {"backlog-blocks", "the queue blocks before the backlog is complete"};
  for (int task = 0; task < settings.backlog; ++task) trial.submit(task);
  trial.if_stuck = {};
  turnstile.give();
  for (int task = settings.backlog; task < tasks; ++task) trial.submit(task);
  for (int task = tasks - 1; task >= 0; --task) trial.await(task);
  trial.end();
}

// For a capacity that is written into the pool, and for a ring that wraps around.
inline Skip burst(const Settings& settings) {
  run_backlog(settings, settings.knows_size());
  return checked;
}

inline Skip submitters(const Settings& settings) {
  const int tasks = std::max(settings.tasks, 2);
  Trial trial(settings, {.workers = settings.workers, .tasks = tasks, .awaited = true});
  std::thread other([&trial] {
    oracle::name_thread("submitter");
    trial.offer(0);
  });
  for (int task = 1; task < tasks; ++task) trial.submit(task);
  trial.if_stuck = {"stuck-submit", "submitting task 1 never returned"};
  other.join();
  trial.if_stuck = {};
  trial.await_all();
  trial.end();
  return checked;
}

// Two producers blocked on one full queue must both be woken.
inline Skip blocked_submitters(const Settings& settings) {
  if (!settings.constructor_takes("capacity")) return "the queue's capacity cannot be chosen";
  constexpr int tasks = tight_capacity + 2;
  Trial trial(settings, {.tasks = tasks, .awaited = true, .capacity = tight_capacity});
  for (int task = 0; task < tight_capacity; ++task) trial.submit(task);
  std::thread other([&trial] {
    oracle::name_thread("submitter");
    trial.offer(tasks - 1);
  });
  trial.if_stuck = {"stuck-submit", "a submit to a full queue never returned"};
  trial.submit(tasks - 2);
  other.join();
  trial.if_stuck = {};
  trial.await_all();
  trial.end();
  return checked;
}

inline Skip fixed_workers(const Settings& settings) {
  if (!settings.knows_size()) return no_size;
  const int workers = settings.can_choose_size() ? 1 : settings.workers;
  oracle::Tally threads;
  Trial trial(settings, {.workers = workers, .tasks = workers + 1, .awaited = true});
  trial.body = [&threads, workers](int task) {
    static thread_local bool counted = false;
    if (std::exchange(counted, true) || threads.add(1) <= workers) return;
    oracle::fail("thread-per-task", "task %d ran on thread number %d of a pool of %d", task + 1,
                 workers + 1, workers);
  };
  trial.submit_all();
  trial.await_all();
  trial.end();
  return checked;
}

}  // namespace lifeguard::contract
