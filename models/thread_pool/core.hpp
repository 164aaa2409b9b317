// Submitting and waiting. Results are plain memory, so a missing ordering shows as a data race.
#pragma once

#include <algorithm>
#include <lifeguard/pool/completion_queue.hpp>
#include <stop_token>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

inline void drain(Size size) {
  oracle::Ledger ledger(size.tasks);
  {
    ThreadPool pool(size.workers);
    for (int task = 0; task < size.tasks; ++task) pool.post([&, task] { ledger.ran(task); });
  }
  ledger.expect_all_ran();
}

inline void wait_then_reuse(Size size) {
  std::vector<int> runs(size.tasks);
  ThreadPool pool(size.workers);
  for (int task = 1; task < size.tasks; ++task) pool.post([&, task] { ++runs[task]; });
  pool.wait();
  expect(std::ranges::count(runs, 1) == size.tasks - 1, "wait() returned early");
  pool.post([&] { ++runs[0]; });
  pool.wait();
  expect(runs[0] == 1, "the second wait() returned early");
}

// The first future is destroyed at once, racing with the worker that finishes its task.
inline void futures(Size size) {
  ThreadPool pool(size.workers);
  pool.submit([] {});
  std::vector<Future<int>> results;
  for (int task = 1; task < size.tasks; ++task) {
    results.push_back(pool.submit([task] { return task; }));
  }
  for (int task = 1; task < size.tasks; ++task) {
    expect(results[task - 1].get() == task, "a future gave the wrong value");
  }
}

// The first task ends only once the last has run, so a worker left idle is a deadlock.
inline void overlap(Size size) {
  Signal last_ran;
  ThreadPool pool(size.workers);
  pool.post([&] { last_ran.take(); });
  for (int task = 2; task < size.tasks; ++task) pool.post([] {});
  pool.post([&] { last_ran.give(); });
  pool.wait();
}

// After some traffic, threads spin before they sleep and a spare worker may stand by. The last two
// tasks still need both workers at once.
inline void warm(Size size) {
  Signal last_ran;
  ThreadPool pool(size.workers);
  for (int task = 0; task < size.tasks; ++task) pool.post([] {});
  auto first = pool.submit([&] { last_ran.take(); });
  pool.post([&] { last_ran.give(); });
  first.get();
  pool.wait();
}

inline void waiters(Size size) {
  int result = 0;
  ThreadPool pool(size.workers);
  pool.post([&] { result = 1; });
  std::thread other([&] {
    if (pool.wait_for(std::chrono::seconds(1))) expect(result == 1, "wait_for() returned early");
  });
  pool.wait();
  expect(result == 1, "wait() returned early");
  other.join();
}

inline void throwing(Size size) {
  int errors = 0;
  ThreadPool pool({.workers = size.workers, .on_error = [&](const TaskFailure&) { ++errors; }});
  pool.post([] { throw 1; });
  try {
    pool.submit([] { throw 2; }).get();
    expect(false, "a future lost its exception");
  } catch (int thrown) {
    expect(thrown == 2, "a future gave another task's exception");
  }
  pool.wait();
  expect(errors == 1, "the handler missed an exception");
}

// The queue is destroyed while the last task may be finishing.
inline void completions(Size size) {
  ThreadPool pool(size.workers);
  CompletionQueue<int> results;
  for (int task = 0; task < size.tasks; ++task) results.add(pool.submit([] { return 1; }));
  for (int task = 1; task < size.tasks; ++task) {
    expect(results.next()->get() == 1, "a completion gave the wrong value");
  }
}

inline void cancel(Size size) {
  oracle::Ledger ledger(1);
  std::stop_source source;
  ThreadPool pool(size.workers);
  auto future = pool.submit(source.get_token(), [&] { ledger.ran(0); });
  source.request_stop();
  expect_ran_or_rejected(ledger, 0, Reason::cancelled, [&] { future.get(); });
}

}  // namespace lifeguard::pool_scenarios
