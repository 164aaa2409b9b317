// Memory runs out. The program's operator new asks take_allocation() first.
#pragma once

#include <functional>
#include <lifeguard/pool/continuations.hpp>
#include <lifeguard/pool/loops.hpp>
#include <lifeguard/pool/task_group.hpp>
#include <new>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

inline thread_local int allocations_until_failure = -1;

inline bool take_allocation() {
  return allocations_until_failure < 0 || allocations_until_failure-- > 0;
}

// One of this thread's next `among` allocations fails. True if the action ended all the same.
template <typename Action>
bool survives_a_failure(int among, Action action) {
  allocations_until_failure = oracle::choose(among);
  bool ended = true;
  try {
    action();
  } catch (const std::bad_alloc&) {
    ended = false;
  }
  allocations_until_failure = -1;
  return ended;
}

// Starting a thread takes memory too.
inline void scarce_start(Size /*size*/) {
  Signal started;
  Signal release;
  int accepted = 0;
  int runs = 0;
  survives_a_failure(12, [&] {
    ThreadPool pool({.workers = 1, .max_workers = 2});
    pool.post([&] {
      started.give();
      release.take();
    });
    started.take();
    try {
      accepted += pool.post([&] { ++runs; }) ? 1 : 0;
    } catch (const std::bad_alloc&) {
      accepted = 0;
    }
    release.give();
  });
  expect(runs == accepted, "an accepted task was lost, or a refused one ran");
}

// The extra worker may have retired. If its successor cannot start, the pool must still join it.
inline void scarce_successor(Size /*size*/) {
  Signal started;
  Signal release;
  ThreadPool pool({.workers = 1, .max_workers = 2});
  pool.post([&] {
    started.give();
    release.take();
  });
  started.take();
  pool.submit([] {}).get();
  survives_a_failure(2, [&] { pool.post([] {}); });
  release.give();
}

inline void scarce_leftover(Size /*size*/) {
  oracle::Ledger ledger(1);
  {
    ThreadPool pool(1);
    pool.post([&] {
      pool.submit([&] { ledger.ran(0); });
      allocations_until_failure = 0;
    });
  }
  ledger.expect_all_ran();
}

// Whatever fails, the caller either gets the right result or is told.
inline void scarce_features(Size /*size*/) {
  const std::vector items{1, 2};
  const int feature = oracle::choose(3);
  ThreadPool pool(1);
  pool.post([&] {
    survives_a_failure(6, [&] {
      if (feature == 0) {
        expect(pool.map(items, std::identity()).get() == items, "map() lost an item");
      } else if (feature == 1) {
        TaskGroup(pool).post([] {});
      } else {
        auto input = pool.submit([] {});
        input.wait();
        expect(then(pool, std::move(input), [] { return 1; }).get() == 1, "a result was lost");
      }
    });
  });
}

// The thread that finishes the input cannot make the queue grow, and can tell only the future.
inline void scarce_trigger(Size /*size*/) {
  Signal attached;
  ThreadPool pool(1);
  ThreadPool other(1);
  auto input = other.submit([&] {
    attached.take();
    allocations_until_failure = 0;
  });
  auto last = then(pool, then(pool, std::move(input), [] {}), [] {});
  attached.give();
  expect(pool.stats().rejected(Reason::queue_full) <= 1, "a task was counted as dropped twice");
  expect_throws<Rejected>([&] { last.get(); });
}

// A loop that cannot offer its chunks to another worker runs them all itself.
inline void scarce_loop(Size size) {
  ThreadPool pool(size.workers);
  survives_a_failure(3, [&] {
    expect(parallel_reduce(pool, 1, 3, 0, std::plus(), std::identity()) == 3,
           "a loop lost an item");
  });
}

// With no memory for a new stack, the nested task fails and its parent is told.
inline void scarce_stack(Size /*size*/) {
  ThreadPool pool(1);
  pool.post([&] {
    int runs = 0;
    auto child = pool.submit([&] { ++runs; });
    const bool ended = survives_a_failure(2, [&] { child.get(); });
    expect(runs == (ended ? 1 : 0), "a task ran although its future failed, or the reverse");
  });
}

}  // namespace lifeguard::pool_scenarios
