// Tasks and coroutines that wait for a future without holding a worker.
#pragma once

#include <lifeguard/pool/continuations.hpp>
#include <lifeguard/pool/coroutines.hpp>
#include <lifeguard/pool/std_future.hpp>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

inline Future<int> one_then_two(ThreadPool& pool) {
  return then(pool, pool.submit([] { return 1; }), [](int one) { return one + 1; });
}

inline void then_get(Size size) {
  ThreadPool pool(size.workers);
  expect(one_then_two(pool).get() == 2, "a continuation gave the wrong value");
}

// The waiting task and the trigger race for the continuation.
inline void then_nested(Size size) {
  ThreadPool pool(size.workers);
  pool.post([&] { expect(one_then_two(pool).get() == 2, "a continuation gave the wrong value"); });
}

// Main adds links while a worker runs and frees the earlier ones. The later links share a slab.
inline void then_chain(Size size) {
  detail::tuning.largest_slab = 512;
  detail::tuning.spare_slabs = 0;
  ThreadPool pool(size.workers);
  auto last = pool.submit([] { return 0; });
  for (int link = 0; link < size.tasks; ++link) {
    last = then(pool, std::move(last), [](int before) { return before + 1; });
  }
  pool.wait();
  expect(last.ready(), "wait() did not cover a continuation");
  expect(last.get() == size.tasks, "a chain gave the wrong value");
}

// Threads take and give back slabs of the largest size. Two that held the same one would race.
inline void spare_slabs(Size size) {
  using detail::Share;
  detail::tuning.largest_slab = Share::space_for(sizeof(long), alignof(long));
  detail::tuning.spare_slabs = 1;
  const auto use_slabs = [&] {
    for (int round = 0; round < size.tasks; ++round) {
      Share::free(new (Share::allocate(nullptr, sizeof(long), alignof(long), 0)) long(round));
    }
  };
  std::thread other(use_slabs);
  use_slabs();
  other.join();
}

// The input posts a task, which is then ahead of the continuation in the queue.
inline void then_order(Size /*size*/) {
  bool earlier_ran = false;
  ThreadPool pool(1);
  auto input = pool.submit([&] { pool.post([&] { earlier_ran = true; }); });
  then(pool, std::move(input), [&] { expect(earlier_ran, "a continuation overtook a task"); });
}

// A continuation that races a shutdown is refused, or has run when the shutdown returns.
inline void then_shutdown(Size size) {
  oracle::Ledger ledger(1);
  ThreadPool pool(size.workers);
  auto input = pool.submit([] {});
  std::thread other([&] { pool.shutdown(); });
  expect_ran_or_rejected(ledger, 0, Reason::shut_down,
                         [&] { then(pool, std::move(input), [&] { ledger.ran(0); }).get(); });
  other.join();
}

// The pool is destroyed while its continuation waits for another pool, and its worker stays free.
inline void then_across(Size /*size*/) {
  Signal worker_was_free;
  int runs = 0;
  ThreadPool other(1);
  {
    ThreadPool pool(1);
    then(pool, other.submit([&] { worker_was_free.take(); }), [&] { ++runs; });
    pool.post([&] { worker_was_free.give(); });
  }
  expect(runs == 1, "the destructor did not wait for a continuation");
}

inline void then_discard(Size size) {
  oracle::Ledger ledger(1);
  ThreadPool pool(size.workers);
  auto last = then(pool, pool.submit([] {}), [&] { ledger.ran(0); });
  pool.shutdown(Shutdown::discard);
  expect(last.ready(), "shutdown() left a future waiting");
  expect_ran_or_rejected(ledger, 0, Reason::shut_down, [&] { last.get(); });
  expect_throws<Rejected>([&] { then(pool, when_all(pool, std::vector<Future<void>>()), [] {}); });
}

inline void all_of_two(Size size) {
  ThreadPool pool(size.workers);
  std::vector<Future<int>> inputs(2);
  for (const int input : {0, 1}) inputs[input] = pool.submit([input] { return input; });
  expect(when_all(pool, std::move(inputs)).get() == std::vector{0, 1},
         "when_all() gave the wrong values");
}

inline void all_of_tuple(Size size) {
  ThreadPool pool(size.workers);
  auto both = when_all(pool, pool.submit([] {}), pool.submit([] { return 1; }));
  expect(std::get<1>(both.get()) == 1, "when_all() gave the wrong value");
}

inline void standard_future(Size size) {
  ThreadPool pool(size.workers);
  if (oracle::choose(2) == 0) {
    expect(to_std_future(pool.submit([] { return 1; })).get() == 1,
           "a std::future gave the wrong value");
  } else {
    expect_throws<int>([&] { to_std_future(pool.submit([] { throw 1; })).get(); });
  }
}

inline Future<int> child_plus_one(ThreadPool& pool) {
  co_await pool;
  auto child = pool.submit([] { return 1; });
  const int one = co_await child;
  expect(pool.worker_index().has_value(), "a coroutine went on outside the pool");
  co_return one + 1;
}

inline void coroutine_get(Size size) {
  ThreadPool pool(size.workers);
  expect(child_plus_one(pool).get() == 2, "a coroutine gave the wrong value");
}

// Whichever of its tasks is dropped, the coroutine is resumed once and ends.
inline void coroutine_discard(Size size) {
  ThreadPool pool(size.workers);
  auto result = child_plus_one(pool);
  pool.shutdown(Shutdown::discard);
  expect(result.ready(), "shutdown() left a coroutine suspended");
  try {
    expect(result.get() == 2, "a coroutine gave the wrong value");
  } catch (const Rejected& rejected) {
    expect(rejected.reason() == Reason::shut_down, "a task was rejected for the wrong reason");
  }
}

}  // namespace lifeguard::pool_scenarios
