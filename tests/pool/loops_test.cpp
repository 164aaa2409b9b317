#include <gtest/gtest.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <lifeguard/pool/loops.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tests/pool/support.hpp"

namespace lifeguard::testing {
namespace {

TEST(Loops, VisitEachIndexOnceAtEverySize) {
  for (const std::size_t workers : {1, 3, 9}) {
    ThreadPool pool(workers);
    for (const std::size_t size : {0, 1, 23, 24, 25, 100'003}) {
      std::vector<int> visits(size);
      parallel_for(pool, 0, size, [&](std::size_t i) { ++visits[i]; });
      EXPECT_EQ(visits, std::vector<int>(size, 1));
    }
  }
}

TEST(Loops, TakeAnyBounds) {
  ThreadPool pool(2);
  const auto count = [&](auto first, auto last) {
    return parallel_reduce(pool, first, last, 0, std::plus(), [](auto) { return 1; });
  };
  EXPECT_EQ(count(-5, 5), 10);
  EXPECT_EQ(count(5, -5), 0);
  EXPECT_EQ(count(5U, -5), 0);
  EXPECT_EQ(count(std::int8_t{-128}, std::int8_t{127}), 255);
  EXPECT_EQ(count(INT_MAX - 3, INT_MAX), 3);
  EXPECT_EQ(count(UINT64_MAX - 3, UINT64_MAX), 3);
  EXPECT_EQ(count(INT_MIN, INT_MIN + 3000), 3000);
  EXPECT_EQ(count(INT_MAX - 3000, INT_MAX), 3000);
  EXPECT_EQ(count(std::int16_t{INT16_MIN}, std::int16_t{INT16_MAX}), 65'535);
  EXPECT_THROW(count(-1, 5U), std::invalid_argument);
}

TEST(Loops, AReductionKeepsTheOrderAndUsesTheInitialValueOnce) {
  ThreadPool pool(3);
  const auto text = [](int i) { return std::to_string(i); };
  std::string expected = "x";
  for (int i = 0; i < 2000; ++i) expected += text(i);
  EXPECT_EQ(parallel_reduce(pool, 0, 2000, std::string("x"), std::plus(), text), expected);
}

TEST(Loops, UseEveryWorkersPlaceAndNoMore) {
  ThreadPool pool(3);
  Latch all_running(3);
  std::vector<std::atomic<int>> occupants(3);
  const auto loop = [&](bool meets) {
    parallel_for(pool, 0, meets ? 3 : 2000, [&](int) {
      std::atomic<int>& place = occupants.at(pool.worker_index().value());
      EXPECT_EQ(++place, 1);
      if (meets) all_running.arrive_and_wait();
      --place;
    });
  };
  loop(true);
  std::vector<std::thread> callers(5);
  for (std::thread& caller : callers) caller = std::thread(loop, false);
  for (std::thread& caller : callers) caller.join();
}

TEST(Loops, StayOnTheWorkersThreadsIfThereAreHooks) {
  static thread_local bool prepared = false;
  ThreadPool pool({.workers = 2, .on_worker_start = [](std::size_t) { prepared = true; }});
  for (int round = 0; round < 20; ++round)
    parallel_for(pool, 0, 4, [](int) { EXPECT_TRUE(prepared); });
}

TEST(Loops, NestAndMayWaitForTasks) {
  for (const std::size_t workers : {1, 2}) {
    ThreadPool pool(workers);
    const auto row = [&](int i) {
      return parallel_reduce(pool, 0, 10, 0, std::plus(),
                             [&](int j) { return pool.submit([=] { return i * j; }).get(); });
    };
    EXPECT_EQ(parallel_reduce(pool, 0, 10, 0, std::plus(), row), 45 * 45);
  }
}

// More workers than a loop has stretches. Each item holds its worker until all have one.
TEST(Loops, UseEveryWorkerOfALargePool) {
  constexpr int workers = 11;
  ThreadPool pool(workers);
  std::atomic<int> arrived{0};
  std::vector<int> items_of_worker(workers);
  parallel_for(pool, 0, workers, [&](int) {
    ++items_of_worker[*pool.worker_index()];
    for (++arrived; arrived < workers;) std::this_thread::yield();
  });
  EXPECT_EQ(items_of_worker, std::vector(workers, 1));
}

TEST(Loops, ThrowTheEarliestException) {
  ThreadPool pool(3);
  for (int round = 0; round < 20; ++round) {
    const auto body = [](int i) {
      if (i == 400) throw std::range_error("first");
      if (i > 400) throw std::length_error("later");
    };
    EXPECT_THROW(parallel_for(pool, 0, 1000, body), std::range_error);
  }
}

TEST(Loops, FollowTheOverloadPolicyAndTheShutdown) {
  ThreadPool pool({.workers = 1, .capacity = 1, .overload = Overload::caller_runs});
  {
    const Blocker blocker(pool);
    pool.post([] {});
    EXPECT_EQ(parallel_reduce(pool, 0, 4, 0, std::plus(), std::negate()), -6);
  }
  pool.request_stop();
  EXPECT_EQ(rejection_of([&] { parallel_for(pool, 0, 4, [](int) { FAIL(); }); }),
            Reason::shut_down);
}

}  // namespace
}  // namespace lifeguard::testing
