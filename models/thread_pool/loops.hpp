// Loops, whose caller may take an idle worker's place.
#pragma once

#include <functional>
#include <lifeguard/pool/loops.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

inline void loop_once(Size size) {
  ThreadPool pool(size.workers);
  std::vector<int> runs(size.tasks);
  parallel_for(pool, 0, size.tasks, [&](int item) { ++runs[item]; });
  for (const int each : runs) expect(each == 1, "an item did not run exactly once");
}

inline void loop_overlap(Size size) {
  Signal second_ran;
  ThreadPool pool(size.workers);
  parallel_for(pool, 0, 2, [&](int item) { item == 0 ? second_ran.take() : second_ran.give(); });
}

// A task comes while the loop may hold the last place. It must neither join in nor be forgotten.
inline void loop_beside_task(Size size) {
  oracle::Gauge gauge(static_cast<int>(size.workers));
  ThreadPool pool(size.workers);
  std::vector<int> of_worker(size.workers);
  const auto work = [&] {
    gauge.enter();
    ++of_worker[*pool.worker_index()];
    gauge.leave();
  };
  std::thread other([&] { pool.submit(work).get(); });
  parallel_for(pool, 0, size.tasks, [&](int) { work(); });
  other.join();
}

inline void loop_nested(Size size) {
  ThreadPool pool(size.workers);
  pool.post([&] {
    const auto digit = [](int item) { return item + 1; };
    const auto last = [](int /*earlier*/, int later) { return later; };
    expect(parallel_reduce(pool, 0, size.tasks, 0, last, digit) == size.tasks,
           "a reduction lost its order");
  });
}

// The last item of one worker's stretch throws, and so does the first of the other's.
inline void loop_errors(Size size) {
  ThreadPool pool(size.workers);
  expect_throws<std::range_error>([&] {
    parallel_for(pool, 0, size.tasks, [half = size.tasks / 2](int item) {
      if (item == half - 1) throw std::range_error("first");
      if (item >= half) throw std::length_error("second");
    });
  });
}

// A loop runs whole or not at all, and shutdown() waits for it.
inline void loop_shutdown(Size size) {
  int runs = 0;
  ThreadPool pool(size.workers);
  std::thread other([&] {
    try {
      const int sum = parallel_reduce(pool, 0, 2, 0, std::plus(),
                                      [&](int item) { return item == 0 ? ++runs : 1; });
      expect(sum == 2, "a shutdown cut a loop short");
    } catch (const Rejected&) {
      expect(runs == 0, "a rejected loop ran");
    }
  });
  pool.shutdown(Shutdown::discard);
  expect(runs <= 1, "an item ran twice");
  other.join();
}

}  // namespace lifeguard::pool_scenarios
