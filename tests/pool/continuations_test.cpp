#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <future>
#include <lifeguard/pool/continuations.hpp>
#include <lifeguard/pool/coroutines.hpp>
#include <lifeguard/pool/std_future.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/pool/support.hpp"

namespace lifeguard::testing {
namespace {

Future<int> count_along_chain(ThreadPool& pool, int length) {
  auto last = pool.submit([] { return 0; });
  for (int link = 0; link < length; ++link) {
    last = then(pool, std::move(last), [](int before) { return before + 1; });
  }
  return last;
}

TEST(Continuations, PassOnResultsOfEveryKind) {
  ThreadPool pool(2);
  int target = 0;
  auto made = then(pool, pool.submit([] {}), [] { return std::make_unique<int>(7); });
  auto read = then(pool, std::move(made),
                   [](const std::unique_ptr<int>& got) -> const int& { return *got; });
  EXPECT_EQ(read.get(), 7);
  auto same = then(pool, pool.submit([&]() -> int& { return target; }),
                   [](int& got) -> int& { return got; });
  EXPECT_EQ(&same.get(), &target);
  then(pool, pool.submit([] { return 3; }), [&](auto got) { target = got + 1; }).get();
  EXPECT_EQ(target, 4);
  EXPECT_THROW(then(pool, Future<void>(), [] {}), std::logic_error);
}

TEST(Continuations, AnErrorSkipsThemUntilOneTakesTheFuture) {
  ThreadPool pool(1);
  auto skipped = then(pool, pool.submit([] { throw std::range_error("bad"); }), [] { FAIL(); });
  auto handled = then(pool, std::move(skipped), [](Future<void> before) {
    EXPECT_THROW(before.get(), std::range_error);
    return 1;
  });
  EXPECT_EQ(handled.get(), 1);
}

TEST(Continuations, HoldNoWorkerYetCountAsAccepted) {
  ThreadPool other(1);
  Blocker blocker(other);
  ThreadPool pool({.workers = 1, .capacity = 1});
  auto later = then(pool, other.submit([] {}), [&] { return pool.worker_index(); });
  EXPECT_EQ(pool.submit([] { return 1; }).get(), 1);
  EXPECT_FALSE(pool.shutdown_for(moment));
  EXPECT_EQ(rejection_of([&] { then(pool, other.submit([] {}), [] { FAIL(); }); }),
            Reason::shut_down);
  blocker.open();
  pool.shutdown();
  EXPECT_TRUE(later.ready());
  EXPECT_EQ(later.get(), 0U);
}

TEST(Continuations, ALongChainEndsFromOutsideAndInside) {
  ThreadPool pool(1);
  EXPECT_EQ(count_along_chain(pool, long_chain).get(), long_chain);
  EXPECT_EQ(pool.submit([&] { return count_along_chain(pool, long_chain).get(); }).get(),
            long_chain);
}

TEST(Continuations, AChainOvertakesNoQueuedTaskAndShowsEachLinkToTheHooks) {
  for (const bool hooked : {false, true}) {
    std::string order;
    PoolOptions options{.workers = 1};
    if (hooked) options.after_task = [&](Where) { order += ' '; };
    ThreadPool pool(options);
    Blocker blocker(pool);
    auto last = pool.submit([&] { order += 'a'; });
    for (const char link : {'b', 'c'})
      last = then(pool, std::move(last), [&, link] { order += link; });
    pool.post([&] { order += 'x'; });
    blocker.open();
    pool.wait();
    EXPECT_EQ(order, hooked ? " a x b c " : "axbc");
    EXPECT_EQ(pool.stats().completed, 5U);
  }
}

TEST(Continuations, KeepCallablesOfAnySizeAndAlignment) {
  struct alignas(256) Aligned {
    int operator()(int before) const {
      return before + static_cast<int>(reinterpret_cast<std::uintptr_t>(this) % 256 == 0);
    }
  };
  ThreadPool pool(2);
  auto last = count_along_chain(pool, 300);
  for (int round = 0; round < 50; ++round) {
    last = then(pool, std::move(last), Aligned());
    last = then(pool, std::move(last),
                [large = std::array<char, 40'000>{1}](int before) { return before + large[0]; });
  }
  EXPECT_EQ(last.get(), 400);
}

TEST(Continuations, ADiscardingShutdownDropsAndCountsAWholeChain) {
  ThreadPool pool(1);
  Future<int> last;
  {
    const Blocker blocker(pool);
    last = count_along_chain(pool, long_chain);
    EXPECT_FALSE(pool.shutdown_for(moment, Shutdown::discard));
  }
  EXPECT_EQ(rejection_in(last), Reason::shut_down);
  EXPECT_EQ(pool.stats().rejected(Reason::shut_down), long_chain + 1U);
  EXPECT_EQ(pool.stats().completed, 1U);
}

TEST(WhenAll, GivesTheResultsInOrder) {
  ThreadPool pool(2);
  for (const int size : {0, 1, 100}) {
    std::vector<Future<int>> inputs;
    std::vector<int> expected;
    for (int i = 0; i < size; ++i) {
      inputs.push_back(pool.submit([i] { return i; }));
      expected.push_back(i);
    }
    EXPECT_EQ(when_all(pool, std::move(inputs)).get(), expected);
  }
  const auto [number, nothing, text] =
      when_all(pool, pool.submit([] { return 1; }), pool.submit([] {}), pool.submit([] {
        return std::string("a");
      })).get();
  EXPECT_EQ(number, 1);
  EXPECT_EQ(text, "a");
}

TEST(WhenAll, WaitsForEveryInputAndGivesTheEarliestError) {
  ThreadPool pool(1);
  bool last_ran = false;
  const auto gather = [&] {
    std::vector<Future<void>> inputs;
    inputs.push_back(pool.submit([] { throw std::range_error("first"); }));
    inputs.push_back(pool.submit([] { throw std::length_error("second"); }));
    inputs.push_back(pool.submit([&] { last_ran = true; }));
    EXPECT_THROW(when_all(pool, std::move(inputs)).get(), std::range_error);
    EXPECT_TRUE(last_ran);
  };
  pool.submit(gather).get();
}

TEST(StdFuture, CarriesTheResultTheErrorOrTheRejection) {
  ThreadPool pool(1);
  EXPECT_EQ(*to_std_future(pool.submit([] { return std::make_unique<int>(1); })).get(), 1);
  EXPECT_THROW(to_std_future(pool.submit([] { throw std::range_error("bad"); })).get(),
               std::range_error);
  const Blocker blocker(pool);
  std::future<void> dropped = to_std_future(pool.submit([] {}));
  EXPECT_EQ(dropped.wait_for(moment), std::future_status::timeout);
  EXPECT_FALSE(pool.shutdown_for(moment, Shutdown::discard));
  EXPECT_EQ(rejection_of([&] { dropped.get(); }), Reason::shut_down);
}

Future<int> coroutine_fib(ThreadPool& pool, int n) {
  co_await pool;
  EXPECT_TRUE(pool.worker_index());
  if (n < 2) co_return n;
  auto first = coroutine_fib(pool, n - 1);
  const int second = co_await coroutine_fib(pool, n - 2);
  EXPECT_TRUE(pool.worker_index());
  co_return co_await first + second;
}

Future<int> one_more(Future<int> before, std::shared_ptr<int> /*capture*/ = {}) {
  co_return co_await before + 1;
}

Future<void> hop(ThreadPool& pool) { co_await pool; }

TEST(Coroutines, MoveToThePoolAndHoldNoWorkerWhileTheyWait) {
  for (const std::size_t workers : {1, 3}) {
    ThreadPool pool(workers);
    EXPECT_EQ(coroutine_fib(pool, 12).get(), 144);
  }
}

TEST(Coroutines, PassOnErrorsAndReleaseTheirFrameFirst) {
  ThreadPool pool(1);
  const auto capture = std::make_shared<int>();
  auto failing = pool.submit([]() -> int { throw std::range_error("bad"); });
  EXPECT_THROW(one_more(std::move(failing), capture).get(), std::range_error);
  EXPECT_EQ(capture.use_count(), 1);
}

TEST(Coroutines, ALongChainDoesNotDeepenTheStack) {
  ThreadPool pool(1);
  Blocker blocker(pool);
  auto last = pool.submit([] { return 0; });
  for (int link = 0; link < long_chain; ++link) last = one_more(std::move(last));
  blocker.open();
  EXPECT_EQ(last.get(), long_chain);
}

TEST(Coroutines, ARefusedOrDroppedResumptionThrowsInTheCoroutine) {
  for (const Overload policy : {Overload::abort, Overload::discard}) {
    ThreadPool pool({.workers = 1, .capacity = 1, .overload = policy});
    const Blocker blocker(pool);
    auto queued = hop(pool);
    auto refused = hop(pool);
    EXPECT_EQ(rejection_in(refused), Reason::queue_full);
    EXPECT_FALSE(pool.shutdown_for(moment, Shutdown::discard));
    EXPECT_EQ(rejection_in(queued), Reason::shut_down);
  }
}

}  // namespace
}  // namespace lifeguard::testing
