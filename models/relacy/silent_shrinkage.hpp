// Two workers empty a queue of three tasks, of which two throw. The third must still run.
#pragma once

#include <array>

#include "models/relacy/relacy.hpp"

namespace lifeguard::relacy {

struct TaskError {};

struct CatchOutsideLoop {
  static void work(auto& pool) {
    try {
      for (int task = pool.take(); task < pool.tasks; task = pool.take()) {
        pool.run(task);
      }
    } catch (const TaskError&) {
      return;
    }
  }
};

struct CatchInsideLoop {
  static void work(auto& pool) {
    for (int task = pool.take(); task < pool.tasks; task = pool.take()) {
      try {
        pool.run(task);
      } catch (const TaskError&) {
        continue;
      }
    }
  }
};

template <class Worker>
struct SilentShrinkage : rl::test_suite<SilentShrinkage<Worker>, workers> {
  static constexpr int tasks = workers + 1;

  rl::atomic<int> head;
  std::array<int, tasks> runs{};

  int take() { return head($).fetch_add(1); }

  void run(int task) {
    ++runs.at(task);
    if (task < workers) {
      throw TaskError();
    }
  }

  void before() { head($).store(0); }

  void thread(unsigned /*worker*/) { Worker::work(*this); }

  void after() {
    for (const int count : runs) {
      RL_ASSERT(count == 1);
    }
  }
};

}  // namespace lifeguard::relacy
