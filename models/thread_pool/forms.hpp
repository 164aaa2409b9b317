// The less common ways to call the pool, and its less common states.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <functional>
#include <lifeguard/pool/completion_queue.hpp>
#include <lifeguard/pool/continuations.hpp>
#include <lifeguard/pool/coroutines.hpp>
#include <lifeguard/pool/loops.hpp>
#include <lifeguard/pool/std_future.hpp>
#include <lifeguard/pool/task_group.hpp>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

inline constexpr std::chrono::milliseconds moment{1};

// Takes each action in an execution of its own, so that their schedules add up and do not multiply.
template <typename... Actions>
void any_one_of(Actions... actions) {
  int chosen = oracle::choose(sizeof...(Actions));
  ((chosen-- == 0 ? actions() : void()), ...);
}

inline void right(bool holds) { expect(holds, "a call gave the wrong answer"); }

inline void submitting_forms(Size size) {
  struct alignas(64) Large {
    std::array<int, 16> values{1};
  };
  const auto sum = [](auto... terms) { return (0 + ... + terms); };
  int runs = 0;
  std::vector items{1};
  const std::stop_source source;
  ThreadPool pool(size.workers);
  const auto expect_one_run = [&] {
    pool.wait();
    right(runs == 1);
  };
  any_one_of(
      [&] { right(pool.submit(sum, 1).get() + pool.submit(sum, 1, 1).get() == 3); },
      [&] { right(pool.submit(sum, 1, 1, 1).get() + pool.submit(sum, 1, 1, 1, 1).get() == 7); },
      [&] { right(&pool.submit([&]() -> int& { return runs; }).get() == &runs); },
      [&] { right(pool.submit([large = Large()] { return large.values[0]; }).get() == 1); },
      [&] { right(pool.try_submit([] { return 1; })->get() == 1); },
      [&] {
        right(pool.try_post([&, large = Large()] { runs += large.values[0]; }));
        expect_one_run();
      },
      [&] {
        pool.post(source.get_token(), [&](const std::stop_token&) { ++runs; });
        expect_one_run();
      },
      [&] {
        pool.map(items, [&](int item) { runs += item; }).get();
        expect_one_run();
      },
      [&] {
        pool.post([&] {  // The second job cannot reuse the first one's memory.
          runs += pool.submit([] { return 0; }).get();
          runs += pool.submit([values = std::array<int, 16>{1}] { return values[0]; }).get();
        });
        expect_one_run();
      });
}

inline Future<int> plus_one(Future<int> before) { co_return co_await std::move(before) + 1; }

// Ends on whichever thread resumes the handle.
inline Future<int> one_later(std::coroutine_handle<>& handle) {
  struct Later : std::suspend_always {
    void await_suspend(std::coroutine_handle<> suspended) const { *to = suspended; }
    std::coroutine_handle<>* to;
  };
  co_await Later{{}, &handle};
  co_return 1;
}

inline Future<void> keep(ThreadPool& pool, [[maybe_unused]] std::shared_ptr<int> kept) {
  co_await pool;
}

// A callable that can be moved only so many times.
struct Brittle {
  explicit Brittle(int moves) : moves_left(moves) {}
  Brittle(Brittle&& other) noexcept(false) : moves_left(other.moves_left - 1) {
    if (moves_left < 0) throw 1;
  }
  void operator()() const {}
  int moves_left;
};

inline void feature_forms(Size size) {
  int reported = 0;
  ThreadPool pool({.workers = size.workers, .on_error = [&](const TaskFailure&) { ++reported; }});
  const auto fail = [] { throw 1; };
  any_one_of(
      [&] {
        then(pool, pool.submit(fail), [](Future<void> input) {
          expect_throws<int>([&] { input.get(); });
        }).get();
      },
      [&] {
        std::vector<Future<void>> inputs(1);
        inputs[0] = pool.submit(fail);
        expect_throws<int>([&] { when_all(pool, std::move(inputs)).get(); });
      },
      // The callable cannot be moved into its slab.
      [&] { expect_throws<int>([&] { then(pool, pool.submit([] {}), Brittle(2)); }); },
      [&] { expect_throws<int>([&] { TaskGroup(pool).post(Brittle(0)); }); },
      [&] {
        detail::tuning.largest_slab = 1;  // Every chain counts as long.
        right(then(pool, pool.submit([] { return 1; }), std::negate()).get() == -1);
      },
      [&] { to_std_future(pool.submit([] {})).get(); },
      [&] {  // A coroutine's frame is gone before its future is ready.
        const auto kept = std::make_shared<int>();
        keep(pool, kept).get();
        right(kept.use_count() == 1);
      },
      [&] {
        std::coroutine_handle<> handle;
        auto result = plus_one(one_later(handle));
        handle.resume();
        right(result.get() == 2);
      },
      [&] {
        right(parallel_reduce(pool, 0, 9, 0, std::plus(), std::identity()) == 36);
        right(parallel_reduce(pool, 0, 600, 0, std::plus(), std::identity()) == 599 * 300);
        right(parallel_reduce(pool, 1, 1, 0, std::plus(), std::identity()) == 0);
        expect_throws<std::invalid_argument>([&] { parallel_for(pool, -1, 1U, [](unsigned) {}); });
      },
      [&] {
        TaskGroup(pool).post(fail);
        right(reported == 1);
      },
      [&] {
        TaskGroup group(pool);
        group.post(fail);
        expect_throws<int>([&] {
          if (!group.wait_for(moment)) group.wait();
        });
      },
      [&] {
        pool.request_stop();
        right(pool.stop_requested());
        expect_throws<Rejected>([&] { TaskGroup(pool).post([] {}); });
      });
}

// The only worker is held, so each timed wait must time out, and the caller must run the rest.
inline void held_worker(Size /*size*/) {
  Signal started;
  Signal release;
  ThreadPool other(1);
  ThreadPool pool({.workers = 1, .capacity = 1, .overload = Overload::caller_runs});
  pool.post([&] {
    started.give();
    release.take();
  });
  started.take();
  auto queued = pool.submit([] {});
  any_one_of([&] { right(!queued.wait_for(moment)); }, [&] { right(!pool.shutdown_for(moment)); },
             [&] {
               CompletionQueue<void> results;
               results.add(std::move(queued));
               right(!results.next_for(moment));
             },
             [&] { right(pool.map(std::vector{1}, std::negate()).get() == std::vector{-1}); },
             [&] { right(parallel_reduce(pool, 1, 3, 0, std::plus(), std::identity()) == 3); },
             [&] { pool.post([&] { right(!other.worker_index()); }); });
  release.give();
}

// Every hook runs, and with no handler the errors go to stderr.
inline void hooks(Size size) {
  int depth = 0;
  int stops = 0;
  {
    ThreadPool pool({.workers = size.workers,
                     .on_worker_stop = [&](std::size_t) { ++stops; },
                     .before_task = [&](Where) { ++depth; },
                     .after_task = [&](Where) { --depth; }});
    any_one_of(
        [&] { pool.post([] { throw 1; }); },
        [&] { pool.post([] { throw std::range_error("on purpose"); }); },
        [&] { then(pool, pool.submit([] {}), [&] { right(depth == 1); }); },
        [&] { parallel_for(pool, 0, 1, [&](int) { right(depth == 1); }); },
        [&] { expect_throws<std::logic_error>([&] { pool.submit([&] { pool.wait(); }).get(); }); },
        [] { expect_throws<std::invalid_argument>([] { const ThreadPool none(0); }); });
  }
  right(depth == 0 && stops == 1);
}

inline void self_destruct(Size size) {
  Signal posted;
  Signal gone;
  auto* const pool = new ThreadPool(size.workers);
  pool->post([&, pool] {
    posted.take();
    delete pool;
    gone.give();
  });
  posted.give();
  gone.take();
}

// A handler requests the stop while main submits. Main destroys the pool as soon as it sees that.
inline void stop_from_signal(Size size) {
  static ThreadPool* signalled = nullptr;
  oracle::Ledger ledger(1);
  auto pool = std::make_unique<ThreadPool>(size.workers);
  signalled = pool.get();
  std::signal(SIGUSR1, [](int) { signalled->request_stop(); });
  std::thread sender([] { std::raise(SIGUSR1); });
  expect_ran_or_rejected(ledger, 0, Reason::shut_down,
                         [&] { pool->submit([&] { ledger.ran(0); }).get(); });
  pool->wait_for_stop_request();
  pool.reset();
  sender.join();
}

// A fetched task leaves a hole in the queue. Closing the holes moves a job that is needed later.
inline void packing(Size /*size*/) {
  ThreadPool pool({.workers = 1, .overload = Overload::abort});
  pool.post([&] {
    for (int task = 0; task < 3; ++task) pool.submit([] {}).get();
    auto moved = pool.submit([] { return 1; });
    pool.post([] {});
    right(moved.get() == 1);
  });
}

// The parent's lane is in use when a discarding shutdown closes it.
inline void closed_lane(Size size) {
  oracle::Ledger ledger(2);
  ThreadPool pool(size.workers);
  pool.post([&] {
    for (const int child : {0, 1}) {
      expect_ran_or_rejected(ledger, child, Reason::shut_down,
                             [&] { pool.submit([&] { ledger.ran(child); }).get(); });
    }
  });
  pool.shutdown(Shutdown::discard);
}

// A displaced task looks like progress to both workers as they start. Only one may stand by.
inline void stand_by_rivals(Size size) {
  Signal ran;
  ThreadPool pool({.workers = size.workers,
                   .capacity = 1,
                   .overload = Overload::discard_oldest,
                   .on_worker_start = [](std::size_t) {}});
  pool.post([] {});
  pool.post([&] { ran.give(); });
  ran.take();
}

// Children fill the queue while a submitter may be blocked.
inline void cutting_in(Size size) {
  oracle::Ledger ledger(3);
  {
    ThreadPool pool({.workers = size.workers, .capacity = 1});
    pool.post([&] { pool.post([&] { ledger.ran(0); }); });
    for (const int task : {1, 2}) pool.post([&, task] { ledger.ran(task); });
  }
  ledger.expect_all_ran();
}

}  // namespace lifeguard::pool_scenarios
