// Tasks that submit tasks and wait for them.
#pragma once

#include <chrono>
#include <functional>
#include <iterator>
#include <lifeguard/pool/completion_queue.hpp>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

// The parent and a thief race for the child.
inline void fork_join(Size size) {
  oracle::Ledger ledger(1);
  ThreadPool pool(size.workers);
  pool.post([&] {
    pool.submit([&] { ledger.ran(0); }).get();
    ledger.expect_all_ran();
  });
}

// The parent blocks without fetching its child, so another worker must come for it. With more
// tasks, earlier children have opened the lane, and that one takes the quick way.
inline void steal(Size size) {
  Signal child_ran;
  ThreadPool pool(size.workers);
  pool.post([&] {
    for (int task = 2; task < size.tasks; ++task) pool.submit([] {}).get();
    pool.submit([&] { child_ran.give(); });
    child_ran.take();
  });
}

// The thief finds the children tiny and stands by. The parent fetches none, so it must come back.
// With more tasks, the parent is still forking when the thief takes stock.
inline void tiny_children(Size size) {
  detail::tuning.steal_window = 1;
  detail::tuning.tiny_task = std::chrono::hours(1'000'000);
  Signal held;
  Signal forked;
  Signal last_ran;
  Signal done;
  ThreadPool pool(size.workers);
  pool.post([&] {
    held.give();
    forked.take();
  });
  held.take();
  pool.post([&] {
    for (int child = 0; child < 2; ++child) pool.submit([] {});
    if (size.tasks > 2) forked.give();
    pool.submit([&] { last_ran.give(); });
    if (size.tasks <= 2) forked.give();
    last_ran.take();
    done.give();
  });
  done.take();
}

// A task waits for one that was queued after it, and main waits for that one too.
inline void dependency(Size size) {
  Signal submitted;
  int value = 0;
  Future<void> needed;
  ThreadPool pool(oracle::choose(2) == 0 ? 1 : size.workers);
  pool.post([&] {
    submitted.take();
    needed.wait();
    expect(value == 1, "wait() returned before the task had run");
  });
  needed = pool.submit([&] { ++value; });
  submitted.give();
  needed.wait();
}

// A child outlives its parent, and moves to the shared queue while another task waits for it.
inline void leftover(Size size) {
  Signal forked;
  oracle::Ledger ledger(1);
  Future<void> child;
  ThreadPool pool(size.workers);
  pool.post([&] {
    child = pool.submit([&] { ledger.ran(0); });
    forked.give();
  });
  pool.post([&] {
    forked.take();
    child.get();
    ledger.expect_all_ran();
  });
}

// The parent runs its child through next(), unless a thief is quicker.
inline void nested_completions(Size size) {
  ThreadPool pool(size.workers);
  pool.post([&] {
    CompletionQueue<int> results;
    results.add(pool.submit([] { return 1; }));
    expect(results.size() == 1, "a future went missing");
    expect(results.next()->get() == 1, "a completion gave the wrong value");
  });
}

// The only worker fetches the task that fills the queue, and then needs a blocked submitter to go
// on.
inline void fetch_makes_room(Size /*size*/) {
  Signal queued;
  Signal accepted;
  Future<void> needed;
  ThreadPool pool({.workers = 1, .capacity = 1});
  pool.post([&] {
    queued.take();
    needed.get();
    accepted.take();
  });
  needed = pool.submit([] {});
  queued.give();
  pool.post([] {});
  accepted.give();
}

// Each task needs the one before, and the parent waits for the last.
inline void chain(Size size) {
  ThreadPool pool(size.workers);
  pool.post([&] {
    auto last = pool.submit([] { return 1; });
    for (int link = 1; link < size.tasks; ++link) {
      last = pool.submit([before = std::move(last)]() mutable { return before.get() + 1; });
    }
    expect(last.get() == size.tasks, "a chain gave the wrong value");
  });
}

// A task fills the queue, and then posts a follow-up that waits for it.
inline void follow_up(Size size) {
  Signal submitted;
  Future<void> first;
  ThreadPool pool({.workers = size.workers, .capacity = 1, .overload = Overload::caller_runs});
  first = pool.submit([&] {
    submitted.take();
    pool.post([] {});
    pool.post([&] { first.wait(); });
  });
  submitted.give();
}

// Its iterators share one position, as those of a stream do.
struct Countdown {
  struct Iterator {
    using value_type = int;
    using difference_type = int;
    int operator*() const { return *left; }
    Iterator& operator++() { return --*left, *this; }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return *left == 0; }
    int* left;
  };

  Iterator begin() { return {&left}; }
  static std::default_sentinel_t end() { return {}; }
  int left;
};

inline void map_single_pass(Size size) {
  ThreadPool pool(size.workers);
  expect(pool.map(Countdown{2}, std::negate()).get() == std::vector{-2, -1},
         "map() gave the wrong values");
}

}  // namespace lifeguard::pool_scenarios
