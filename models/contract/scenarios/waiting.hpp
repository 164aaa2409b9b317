// Whoever waits for work returns: not too early, and not never.
#pragma once

#include <algorithm>
#include <thread>

#include "models/contract/scenarios/scenario.hpp"

namespace lifeguard::contract {

inline Skip wait(const Settings& settings) {
  if (settings.wait == nullptr) return no_wait;
  Trial trial(settings, {.workers = settings.workers, .tasks = settings.tasks});
  trial.body = [](int /*task*/) { std::this_thread::yield(); };  // Invites an early return.
  trial.submit_all();
  trial.wait();
  trial.expect_all_finished(settings.wait->name);
  trial.end();
  return checked;
}

// The first wait finds the pool idle.
inline Skip reuse(const Settings& settings) {
  if (settings.wait == nullptr) return no_wait;
  const int tasks = std::max(settings.tasks, 2);
  Trial trial(settings, {.workers = settings.workers, .tasks = tasks});
  trial.wait();
  for (int task = 0; task < tasks; ++task) {
    trial.submit(task);
    trial.wait();
    trial.expect_finished(task, settings.wait->name);
  }
  trial.end();
  return checked;
}

inline Skip waiters(const Settings& settings) {
  if (settings.wait == nullptr) return no_wait;
  Trial trial(settings, {.workers = settings.workers, .tasks = 2});
  trial.submit(0);
  std::thread other([&] {
    oracle::name_thread("waiter");
    trial.wait_on_other_thread();
    trial.expect_finished(0, settings.wait->name);
  });
  trial.submit(1);
  trial.wait();
  trial.expect_all_finished(settings.wait->name);
  other.join();
  trial.end();
  return checked;
}

inline Skip results(const Settings& settings) {
  if (!settings.pool.future) return no_futures;
  constexpr int tasks = 2;
  Trial trial(settings, {.workers = std::min(settings.workers, tasks), .tasks = tasks});
  for (int task = 0; task < tasks; ++task) trial.submit(task, settings.pool.future);
  for (int task = tasks - 1; task >= 0; --task) trial.get(task);
  trial.end();
  return checked;
}

inline Skip captures(const Settings& settings) {
  if (settings.wait == nullptr) return no_wait;
  if (!settings.pool.tracked) return "a task is a function pointer, and captures nothing";
  Trial trial(settings, {.tasks = 1});
  trial.submit(0, settings.pool.tracked);
  trial.drop_receipt(0);
  trial.wait();
  if (trial.copies(0) != 0) {
    oracle::fail("captures-kept", "%s() returned while the pool still held what task 1 captured",
                 settings.wait->name);
  }
  trial.end();
  return checked;
}

}  // namespace lifeguard::contract
