#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <lifeguard/pool/task_group.hpp>
#include <memory>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "tests/pool/support.hpp"

namespace lifeguard::testing {
namespace {

TEST(Groups, WaitForTheirOwnTasksOnly) {
  ThreadPool pool(2);
  Latch release(1);
  TaskGroup other(pool);
  other.post([&] { release.wait(); });
  std::atomic<int> ran = 0;
  TaskGroup group(pool);
  for (int round = 1; round <= 2; ++round) {
    for (int task = 0; task < 500; ++task) group.post([&] { group.post([&] { ++ran; }); });
    group.wait();
    EXPECT_EQ(ran, 500 * round);
  }
  EXPECT_FALSE(other.wait_for(moment));
  release.count_down();
  EXPECT_TRUE(other.wait_for(std::chrono::hours(1)));
}

int group_fib(ThreadPool& pool, int n) {
  if (n < 2) return n;
  int first = 0;
  TaskGroup group(pool);
  group.post([&] { first = group_fib(pool, n - 1); });
  const int second = group_fib(pool, n - 2);
  group.wait();
  return first + second;
}

TEST(Groups, NestInsideTasksAtEverySize) {
  for (const Overload policy : {Overload::block, Overload::abort}) {
    for (const std::size_t workers : {1, 3}) {
      ThreadPool pool({.workers = workers, .overload = policy});
      EXPECT_EQ(pool.submit(group_fib, std::ref(pool), 15).get(), 610);
    }
  }
}

TEST(Groups, AWaitingWorkerRunsTheTasksOfAMembersLocalGroup) {
  ThreadPool pool(2);
  Latch forked(1);
  Latch inner_ran(1);
  std::optional<std::size_t> inner_worker;
  const auto parent = [&] {
    TaskGroup outer(pool);
    outer.post([&] {
      TaskGroup inner(pool);
      inner.post([&] {
        inner_worker = pool.worker_index();
        inner_ran.count_down();
      });
      forked.count_down();
      inner_ran.wait();
    });
    forked.wait();
    outer.wait();
    EXPECT_EQ(inner_worker, pool.worker_index());
  };
  pool.submit(parent).get();
}

TEST(Groups, OnlyAGroupInAMembersOwnFramesCountsAsLocal) {
  ThreadPool pool(1);
  const auto is_local = [](const auto& object) {
    return detail::Running::around(&object) != nullptr;
  };
  const auto on_heap = std::make_unique<int>();
  TaskGroup group(pool);
  group.post([&] {
    const int beneath = 0;
    TaskGroup(pool).post([&] {
      const int own = 0;
      EXPECT_TRUE(is_local(own));
      EXPECT_FALSE(is_local(beneath) || is_local(*on_heap) || is_local(group));
    });
  });
  EXPECT_FALSE(is_local(group));
}

TEST(Groups, ATasksLargeGroupRunsEachMemberOnceAndKeepsItsErrors) {
  for (const std::size_t workers : {1, 3}) {
    ThreadPool pool(workers);
    std::vector<int> runs(5000);
    const auto parent = [&] {
      TaskGroup group(pool);
      for (std::size_t task = 0; task < runs.size(); ++task) {
        group.post([&, task] {
          ++runs[task];
          if (task % 100 == 0) throw std::range_error("bad");
        });
      }
      return group.collect_errors().size();
    };
    EXPECT_EQ(pool.submit(parent).get(), 50U);
    EXPECT_EQ(runs, std::vector<int>(5000, 1));
    pool.wait();
    EXPECT_EQ(pool.stats().completed, 5001U);
  }
}

TEST(Groups, KeepCallablesOfAnySizeAndAlignment) {
  struct alignas(256) Aligned {
    void operator()() const { intact += reinterpret_cast<std::uintptr_t>(this) % 256 == 0 ? 1 : 0; }
    std::atomic<int>& intact;
  };
  ThreadPool pool(2);
  const auto count_intact = [&] {
    std::atomic<int> intact = 0;
    TaskGroup group(pool);
    for (int round = 0; round < 100; ++round) {
      group.post([&] { ++intact; });
      group.post(Aligned{intact});
      if (round % 10 == 0)
        group.post([&, large = std::array<char, 40'000>{1}] { intact += large[0]; });
    }
    group.wait();
    return intact.load();
  };
  EXPECT_EQ(count_intact(), 210);
  EXPECT_EQ(pool.submit(count_intact).get(), 210);
}

TEST(Groups, CancellingSkipsWhatHasNotStartedAndSparesOtherTasks) {
  ThreadPool pool(1);
  TaskGroup group(pool);
  Blocker blocker(pool);
  group.post([&] { group.cancel(); });
  group.post([] { FAIL(); });
  auto other = pool.submit([] { return 1; });
  blocker.open();
  EXPECT_TRUE(group.collect_errors().empty());
  EXPECT_TRUE(group.cancelled());
  EXPECT_EQ(other.get(), 1);
  pool.wait();
  EXPECT_EQ(pool.stats().rejected(Reason::cancelled), 1U);
  EXPECT_EQ(pool.stats().completed, 3U);
}

TEST(Groups, ErrorsAreCollectedOnceInOrderOfPosting) {
  ThreadPool pool(3);
  TaskGroup group(pool);
  for (unsigned task = 0; task < 300; ++task) {
    group.post(
        [task] {
          if (task % 3 == 0) throw std::range_error("bad");
        },
        {"a.cpp", task});
  }
  const std::vector<TaskFailure> errors = group.collect_errors();
  ASSERT_EQ(errors.size(), 100U);
  for (unsigned error = 0; error < 100; ++error) EXPECT_EQ(errors[error].where.line, error * 3);
  EXPECT_THROW(std::rethrow_exception(errors[0].error), std::range_error);
  EXPECT_NO_THROW(group.wait());
  EXPECT_EQ(pool.stats().failed, 0U);
}

TEST(Groups, WaitThrowsTheEarliestErrorAndNoOtherIsLost) {
  int reported = 0;
  ThreadPool pool({.workers = 2, .on_error = [&](const TaskFailure&) { ++reported; }});
  {
    TaskGroup group(pool);
    group.post([] { throw std::range_error("first"); });
    group.post([] { throw std::length_error("second"); });
    EXPECT_THROW(group.wait(), std::range_error);
    EXPECT_EQ(reported, 1);
    group.post([] { throw std::length_error("never waited for"); });
  }
  EXPECT_EQ(reported, 2);
}

TEST(Groups, ADroppedTaskIsAnErrorAndARefusedOneThrowsAtOnce) {
  ThreadPool pool({.workers = 1, .capacity = 1, .overload = Overload::discard});
  TaskGroup group(pool);
  {
    const Blocker blocker(pool);
    group.post([] {});
    group.post([] { FAIL(); });
  }
  EXPECT_EQ(rejection_of([&] { group.wait(); }), Reason::queue_full);
  pool.shutdown();
  EXPECT_EQ(rejection_of([&] { group.post([] { FAIL(); }); }), Reason::shut_down);
  EXPECT_NO_THROW(group.wait());
}

TEST(Groups, WaitingForOnesOwnGroupIsAnError) {
  ThreadPool pool(1);
  TaskGroup group(pool);
  Latch posted(1);
  group.post([&] {
    posted.wait();
    group.wait();
  });
  posted.count_down();
  EXPECT_THROW(group.wait(), std::logic_error);
}

TEST(Groups, CapturesAreDestroyedBeforeWaitReturns) {
  ThreadPool pool(2);
  TaskGroup group(pool);
  const auto capture = std::make_shared<int>();
  for (int task = 0; task < 10; ++task) group.post([capture, own = std::make_unique<int>()] {});
  group.wait();
  EXPECT_EQ(capture.use_count(), 1);
}

}  // namespace
}  // namespace lifeguard::testing
