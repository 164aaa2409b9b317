// A queue with room for one task.
#pragma once

#include <chrono>
#include <memory>
#include <thread>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

template <Overload policy>
void overloaded(Size size) {
  constexpr bool runs_all = policy == Overload::block || policy == Overload::caller_runs;
  constexpr bool displaces = policy == Overload::discard_oldest;
  oracle::Ledger ledger(size.tasks);
  ThreadPool pool({.workers = size.workers, .capacity = 1, .overload = policy});
  std::vector<Future<void>> futures(size.tasks);
  for (int task = 0; task < size.tasks; ++task) {
    try {
      futures[task] = pool.submit([&, task] { ledger.ran(task); });
    } catch (const Rejected&) {
      expect(policy == Overload::abort && task > 0, "submit() threw");
    }
  }
  pool.wait();
  for (int task = 0; task < size.tasks; ++task) {
    if (!futures[task].valid()) continue;
    expect(futures[task].ready(), "wait() returned before a future was ready");
    expect_ran_or_rejected(ledger, task, displaces ? Reason::displaced : Reason::queue_full,
                           [&] { futures[task].get(); });
  }
  ledger.expect_ran(displaces ? size.tasks - 1 : 0);
  if (runs_all) ledger.expect_all_ran();
}

// Each freed place must reach one of the two submitters.
inline void blocked_submitters(Size size) {
  oracle::Ledger ledger(3);
  {
    ThreadPool pool({.workers = size.workers, .capacity = 1});
    pool.post([&] { ledger.ran(0); });
    std::thread other([&] { pool.post([&] { ledger.ran(1); }); });
    pool.post([&] { ledger.ran(2); });
    other.join();
  }
  ledger.expect_all_ran();
}

// A submitter that times out must not swallow the wake-up that the other one needs.
inline void timed_submit(Size size) {
  int runs = 0;
  bool accepted = false;
  {
    ThreadPool pool({.workers = size.workers, .capacity = 1});
    pool.post([] {});
    std::thread other([&] { pool.post([] {}); });
    accepted = pool.post_for(std::chrono::seconds(1), [&] { ++runs; });
    other.join();
  }
  expect(runs == (accepted ? 1 : 0), "post_for() gave the wrong answer");
}

// The queue empties at one go, and that must release both submitters although no task is taken
// after.
inline void room_for_two(Size /*size*/) {
  Signal start;
  Signal accepted;
  ThreadPool pool({.workers = 1, .capacity = 2});
  pool.post([&] { start.take(); });
  pool.post([] {});
  pool.post([&] { accepted.take(); });
  std::thread other([&] { pool.post([] {}); });
  start.give();
  pool.post([] {});
  other.join();
  accepted.give();
}

// A submitter is woken for the only place, and then its callable fails to copy.
inline void throwing_submitter(Size /*size*/) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) { throw 1; }
    void operator()() const {}
  };
  ThreadPool pool({.workers = 1, .capacity = 1});
  pool.post([] {});
  std::thread other([&] { pool.post([] {}); });
  try {
    expect(!pool.post_for(std::chrono::hours::max(), Uncopyable()), "a task was never copied");
  } catch (int) {
    other.join();
  }
}

// Another thread's task may run on that thread while main waits for the pool.
inline void wait_for_guest(Size /*size*/) {
  ThreadPool pool({.workers = 1, .capacity = 1, .overload = Overload::caller_runs});
  pool.post([] {});
  std::thread other([&] { pool.post([] {}); });
  pool.wait();
  other.join();
}

// Two submitters may each have a task dropped, and its captures call the pool as they go.
inline void dropped_captures(Size /*size*/) {
  const Overload policy = oracle::choose(2) == 0 ? Overload::discard : Overload::discard_oldest;
  Signal release;
  ThreadPool pool({.workers = 1, .capacity = 1, .overload = policy});
  pool.post([&] { release.take(); });
  const auto look = [](const ThreadPool* pool) {
    expect(pool->stats().queued <= 1, "the queue is overfull");
  };
  const auto post = [&] {
    pool.post([capture = std::unique_ptr<ThreadPool, decltype(look)>(&pool, look)] {});
  };
  std::thread other(post);
  post();
  other.join();
  release.give();
}

}  // namespace lifeguard::pool_scenarios
