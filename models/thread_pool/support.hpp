#pragma once

#include <semaphore.h>

#include <cstddef>
#include <lifeguard/thread_pool.hpp>
#include <optional>

#include "models/contract/oracle.hpp"

namespace lifeguard::pool_scenarios {

struct Size {
  std::size_t workers = 2;
  int tasks = 2;
};

inline void expect(bool holds, const char* complaint) {
  if (!holds) oracle::fail("wrong-result", "%s", complaint);
}

class Gate {
 public:
  Gate() { sem_init(&passes_, 0, 0); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { sem_destroy(&passes_); }

  void admit_one() { sem_post(&passes_); }
  void pass() { sem_wait(&passes_); }

 private:
  sem_t passes_{};
};

// Runs the action, which submits task `task` and waits for its future. The task must have run
// unless the action was rejected, and then only for the reason allowed.
template <typename Action>
void expect_ran_or_rejected(oracle::Ledger& ledger, int task, Reason allowed, Action action) {
  try {
    action();
    ledger.expect_ran(task);
  } catch (const Rejected& rejected) {
    expect(rejected.reason() == allowed, "a task was rejected for the wrong reason");
    expect(ledger.runs(task).read() == 0, "a rejected task ran");
  }
}

}  // namespace lifeguard::pool_scenarios
