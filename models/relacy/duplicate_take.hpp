// Two workers empty a queue of two tasks. Each task must run once.
#pragma once

#include <array>

#include "models/relacy/relacy.hpp"

namespace lifeguard::relacy {

struct StoreHead {
  static bool claim(rl::atomic<int>& head, int seen) {
    head($).store(seen + 1);
    return true;
  }
};

struct CompareAndSwapHead {
  static bool claim(rl::atomic<int>& head, int seen) {
    return head($).compare_exchange_strong(seen, seen + 1);
  }
};

template <class Head>
struct DuplicateTake : rl::test_suite<DuplicateTake<Head>, workers> {
  static constexpr int tasks = 2;

  rl::atomic<int> head;
  std::array<int, tasks> runs{};

  void before() { head($).store(0); }

  void thread(unsigned /*worker*/) {
    for (int task = head($).load(); task < tasks; task = head($).load()) {
      if (Head::claim(head, task)) {
        ++runs.at(task);
      }
    }
  }

  void after() {
    for (const int count : runs) {
      RL_ASSERT(count == 1);
    }
  }
};

}  // namespace lifeguard::relacy
