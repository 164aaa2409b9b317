#include <gtest/gtest.h>

#include <atomic>
#include <lifeguard/pool/worker_local.hpp>
#include <string>
#include <vector>

#include "tests/pool/support.hpp"

namespace lifeguard::testing {
namespace {

TEST(Operating, APostedTasksExceptionReachesTheHandlerWithItsPlace) {
  TaskFailure failure;
  ThreadPool pool({.workers = 1, .on_error = [&](const TaskFailure& seen) { failure = seen; }});
  const unsigned line = __LINE__ + 1;
  pool.post([] { throw std::range_error("bad"); });
  pool.wait();
  EXPECT_THROW(std::rethrow_exception(failure.error), std::range_error);
  EXPECT_STREQ(failure.where.file, __FILE__);
  EXPECT_EQ(failure.where.line, line);
  EXPECT_EQ(pool.stats().failed, 1U);
  EXPECT_EQ(pool.stats().live_workers, 1U);
  EXPECT_EQ(pool.submit([](int) {}, 1).where().line, __LINE__);
}

TEST(Operating, WithoutAWorkingHandlerItGoesToStandardError) {
  ::testing::internal::CaptureStderr();
  ThreadPool({.workers = 1, .name = "io"})
      .post([] { throw std::range_error("bad"); }, {"a.cpp", 3});
  ThreadPool({.workers = 1, .on_error = [](const auto&) { throw 1; }})
      .post([] { throw 2; }, {"b.cpp", 4});
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "io: the task from a.cpp:3 threw: bad\npool: the task from b.cpp:4 threw\n");
}

TEST(Operating, HooksSurroundEachTaskEvenIfOneThrows) {
  std::string events;
  {
    ThreadPool pool({.workers = 1,
                     .on_error = [&](const TaskFailure&) { events += '!'; },
                     .on_worker_start = [&](std::size_t) { events += '['; },
                     .on_worker_stop = [&](std::size_t) { events += ']'; },
                     .before_task = [&](Where) { events += '('; },
                     .after_task =
                         [&](Where) {
                           events += ')';
                           throw 1;
                         }});
    pool.post([] { throw 1; });
    pool.post([&] { pool.submit([&] { events += 'n'; }).get(); });
  }
  EXPECT_EQ(events, "[(!)!(n)!]");
}

TEST(Operating, EachThreadHasItsOwnLocalValue) {
  ThreadPool pool({.workers = 3, .capacity = 2, .overload = Overload::caller_runs});
  WorkerLocal<int> counts(pool);
  for (int task = 0; task < 1000; ++task) pool.post([&] { ++counts.get(); });
  pool.wait();
  int total = 0;
  int values = 0;
  counts.for_each([&](int count) {
    total += count;
    ++values;
  });
  EXPECT_EQ(total, 1000);
  EXPECT_LE(values, 4);
}

TEST(Operating, AStuckTaskIsReportedOnce) {
  std::atomic<int> reports = 0;
  Latch release(1);
  {
    ThreadPool pool({.workers = 2, .stuck_after = moment, .on_stuck = [&](const StuckTask& task) {
                       EXPECT_GE(task.running_for, moment);
                       ++reports;
                     }});
    pool.post([&] { release.wait(); }, {"slow.cpp", 9});
    await([&] { return reports > 0; });
    EXPECT_EQ(pool.stuck_tasks().at(0).where.line, 9U);
    release.count_down();
    pool.wait();
    EXPECT_TRUE(pool.stuck_tasks().empty());
  }
  EXPECT_EQ(reports, 1);
}

TEST(Operating, TheSnapshotShowsDepthWorkersAndTimeInQueue) {
  ThreadPool pool(2);
  Blocker blocker(pool);
  for (int task = 0; task < 10; ++task) pool.post([] {});
  const PoolStats busy = pool.stats();
  EXPECT_EQ(busy.queued, 10U);
  EXPECT_EQ(busy.active_workers, 2U);
  EXPECT_EQ(busy.live_workers, 2U);

  std::this_thread::sleep_for(10 * moment);  // A lower bound on how long the ten tasks wait.
  blocker.open();
  pool.wait();
  const PoolStats done = pool.stats();
  EXPECT_EQ(done.queued + done.active_workers, 0U);
  EXPECT_GE(done.queue_time_p50, 9 * moment);
  EXPECT_GE(done.queue_time_p99, done.queue_time_p50);
  pool.reset_queue_times();
  EXPECT_EQ(pool.stats().queue_time_p99.count(), 0);
}

TEST(Operating, EvenAPoolsFirstTasksAreTimed) {
  ThreadPool pool(1);
  {
    const Blocker blocker(pool);
    pool.post([] {});
    std::this_thread::sleep_for(10 * moment);  // A lower bound on how long that task waits.
  }
  EXPECT_GE(pool.stats().queue_time_p99, 9 * moment);
}

TEST(Operating, PercentilesWeighSamplesAndStayWithinSevenPercent) {
  for (std::uint64_t time = 1; time < 400'000'000'000; time = time * 3 / 2 + 1) {
    detail::QueueTimes times;
    times.add(time, 98);
    times.add(0, 1);
    times.add(500'000'000'000, 1);
    EXPECT_NEAR(times.percentile(50).count(), time, time * 0.07);
    EXPECT_EQ(times.percentile(99), times.percentile(50));
    EXPECT_EQ(times.percentile(1).count(), 0);
  }
}

}  // namespace
}  // namespace lifeguard::testing
