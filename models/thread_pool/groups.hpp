// Task groups and priorities.
#pragma once

#include <chrono>
#include <lifeguard/pool/priority.hpp>
#include <lifeguard/pool/task_group.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

// A task outside the group outlasts the wait.
inline void group_wait(Size size) {
  Signal waited;
  int result = 0;
  ThreadPool pool(size.workers);
  pool.post([&] { waited.take(); });
  TaskGroup group(pool);
  group.post([&] { ++result; });
  group.wait();
  expect(result == 1, "wait() returned before the group's task had run");
  waited.give();
}

// The group's task posts another, perhaps while main does, or while the destructor waits.
inline void group_growing(Size size) {
  int result = 0;
  ThreadPool pool(size.workers);
  {
    TaskGroup group(pool);
    group.post([&] { group.post([&] { ++result; }); });
    for (int task = 2; task < size.tasks; ++task) group.post([] {});
  }
  expect(result == 1, "the destructor returned before the group's tasks had run");
}

inline void group_nested(Size size) {
  ThreadPool pool(size.workers);
  pool.post([&] {
    std::vector<int> runs(size.tasks);
    TaskGroup group(pool);
    for (int& each : runs) group.post([&each] { ++each; });
    group.wait();
    for (const int each : runs) expect(each == 1, "a group's task did not run exactly once");
  });
}

// The parent sweeps its group as it posts, while a thief may be finishing a member.
inline void group_swept(Size size) {
  detail::tuning.first_sweep = 1;
  group_nested(size);
}

// Main and a task wait for the same group. With one worker, only that task can run its member.
inline void group_waiters(Size size) {
  Signal posted;
  int result = 0;
  ThreadPool pool(size.workers);
  TaskGroup group(pool);
  pool.post([&] {
    posted.take();
    group.wait();
    expect(result == 1, "wait() returned early in a task");
  });
  group.post([&] { ++result; });
  posted.give();
  if (!group.wait_for(std::chrono::seconds(1))) group.wait();
  expect(result == 1, "wait() returned early");
  pool.wait();
}

// A task fetches its own group's member while main waits for it.
inline void group_shared(Size size) {
  Signal posted;
  Signal done;
  int runs = 0;
  ThreadPool pool(size.workers);
  std::optional<TaskGroup> group;
  const auto wait = [&] {
    group->wait();
    expect(runs == 1, "wait() returned early");
  };
  pool.post([&] {
    pool.submit([] {}).get();  // Opens the lane, so that the member takes the quick way.
    group.emplace(pool).post([&] { ++runs; });
    posted.give();
    wait();
    done.give();
  });
  posted.take();
  wait();
  done.take();
}

// One worker runs `member` as a task of a group. Once that has called its argument, the other
// worker waits for the group and then calls `afterwards`. Main is quiet meanwhile, which keeps the
// proofs small.
template <typename Member, typename Afterwards>
void wait_for_running_member(ThreadPool& pool, Member member, Afterwards afterwards) {
  Signal started;
  Signal go;
  Signal forked;
  Signal done;
  TaskGroup group(pool);
  pool.post([&] {
    started.give();
    forked.take();
    group.wait();
    afterwards();
    done.give();
  });
  started.take();
  group.post([&] {
    started.give();
    go.take();
    member([&] { forked.give(); });
  });
  started.take();
  go.give();
  done.take();
  pool.wait();
}

// The waiting worker runs the task of the member's own group. The member either races it for that
// task, or cannot go on until it has.
inline void group_recursion(Size size) {
  const bool races = size.tasks > 1;
  Signal ran;
  int runs = 0;
  ThreadPool pool(2);
  const auto member = [&](auto let_it_wait) {
    TaskGroup inner(pool);
    inner.post([&] {
      ++runs;
      if (!races) ran.give();
    });
    let_it_wait();
    if (!races) ran.take();
  };
  wait_for_running_member(pool, member,
                          [&] { expect(runs == 1, "a group's task did not run exactly once"); });
}

// The member makes a group that outlives it, so that group's task may need the waiting one.
inline void group_outliving(Size /*size*/) {
  Signal waited;
  ThreadPool pool(2);
  std::optional<TaskGroup> outliving;
  const auto member = [&](auto let_it_wait) {
    outliving.emplace(pool).post([&] { waited.take(); });
    let_it_wait();
  };
  wait_for_running_member(pool, member, [&] { waited.give(); });
}

// The member leaves a child that it never waits for, so that child too may need the waiting task.
inline void group_orphan(Size /*size*/) {
  Signal waited;
  ThreadPool pool(2);
  const auto member = [&](auto let_it_wait) {
    pool.submit([&] { waited.take(); });
    let_it_wait();
  };
  wait_for_running_member(pool, member, [&] { waited.give(); });
}

// The member opens its worker's lane while the waiting worker looks through the lanes.
inline void group_late_child(Size /*size*/) {
  ThreadPool pool(2);
  const auto member = [&](auto let_it_wait) {
    let_it_wait();
    pool.submit([] {});
  };
  wait_for_running_member(pool, member, [] {});
}

inline void group_cancel(Size size) {
  int runs = 0;
  ThreadPool pool(size.workers);
  TaskGroup group(pool);
  group.post([&] { ++runs; });
  group.cancel();
  expect(group.cancelled(), "a cancelled group denies it");
  group.post([] { expect(false, "a task started after its group was cancelled"); });
  group.wait();
  expect(runs + pool.stats().rejected(Reason::cancelled) == 2,
         "a task neither ran nor was cancelled");
}

// Finished tasks are swept at every post(), while others finish.
inline void group_errors(Size size) {
  detail::tuning.first_sweep = 1;
  int reported = 0;
  ThreadPool pool({.workers = size.workers, .on_error = [&](const TaskFailure&) { ++reported; }});
  TaskGroup group(pool);
  group.post([] { throw std::range_error("first"); });
  group.post([] { throw std::length_error("second"); });
  expect_throws<std::range_error>([&] { group.wait(); });
  expect(reported == 1, "an error was lost");
}

// Two threads wait for one member, and only one of them is given its error.
inline void group_collectors(Size size) {
  ThreadPool pool(size.workers);
  TaskGroup group(pool);
  group.post([] { throw 1; });
  std::size_t theirs = 0;
  std::thread other([&] { theirs = group.collect_errors().size(); });
  const std::size_t mine = group.collect_errors().size();
  other.join();
  expect(mine + theirs == 1, "an error was lost, or given out twice");
}

// The member may wait before post() has returned. With more tasks, a task nested in it waits.
inline void group_self_wait(Size size) {
  Signal posted;
  ThreadPool pool(size.workers);
  TaskGroup group(pool);
  group.post([&] {
    if (size.tasks == 1) return group.wait();
    posted.take();
    TaskGroup inner(pool);
    inner.post([&] { group.wait(); });
    inner.wait();
  });
  posted.give();
  expect_throws<std::logic_error>([&] { group.wait(); });
}

// The low task may be passed over only once here.
inline void priority_order(Size /*size*/) {
  detail::tuning.most_passes = 1;
  Signal started;
  Signal queued;
  std::string order;
  ThreadPool pool(1);
  pool.post([&] {
    started.give();
    queued.take();
  });
  started.take();
  post(pool, Priority::low, [&] { order += 'l'; });
  for (int task = 0; task < 2; ++task) post(pool, Priority::high, [&] { order += 'h'; });
  queued.give();
  pool.wait();
  expect(order == "hlh", "the priorities took the wrong turns");
}

// Tasks of two priorities need each other, and compete for one place in the queue.
inline void priority_overlap(Size size) {
  Signal second_ran;
  ThreadPool pool({.workers = size.workers, .capacity = 1});
  pool.post([&] { second_ran.take(); });
  const Priority priority = oracle::choose(2) == 0 ? Priority::high : Priority::low;
  submit(pool, priority, [&] { second_ran.give(); }).get();
}

}  // namespace lifeguard::pool_scenarios
