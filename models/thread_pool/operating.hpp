// Looking at a pool while it works.
#pragma once

#include <chrono>
#include <lifeguard/pool/worker_local.hpp>
#include <thread>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

// One task is cancelled and the other forks, so the counts and a lane change meanwhile.
inline void snapshot(Size /*size*/) {
  std::stop_source source;
  source.request_stop();
  ThreadPool pool(1);
  pool.post(source.get_token(), [] {});
  pool.post([&] { pool.submit([] {}).get(); });
  const PoolStats stats = pool.stats();
  expect(stats.queued + stats.completed + stats.rejected(Reason::cancelled) <= 3,
         "the snapshot shows more tasks than there are");
  pool.reset_queue_times();
}

// The task ends only once it has been reported, by a handler that calls the pool.
inline void watchdog(Size /*size*/) {
  Signal reported;
  ThreadPool pool({.workers = 1,
                   .stuck_after = std::chrono::microseconds(1),
                   .on_stuck = [&](const StuckTask&) {
                     if (!pool.stuck_tasks().empty()) reported.give();
                   }});
  pool.post([&] { reported.take(); });
  expect(pool.stuck_tasks().size() <= 1, "more tasks are stuck than are running");
}

// Two threads that are not workers ask for their values, as under caller_runs.
inline void worker_local(Size size) {
  ThreadPool pool(size.workers);
  WorkerLocal<int> counts(pool);
  const auto count = [&] { ++counts.get(); };
  for (int task = 0; task < size.tasks; ++task) pool.post(count);
  std::thread other(count);
  count();
  other.join();
  pool.wait();
  int total = 0;
  counts.for_each([&](int each) { total += each; });
  expect(total == size.tasks + 2, "a worker's value lost a count");
}

}  // namespace lifeguard::pool_scenarios
