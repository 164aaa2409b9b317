// Joins every worker, even when the destructor is running on one of them.
#pragma once

#include <thread>

#include "pool/textbook/shared_pool.hpp"

namespace lifeguard::naive {

struct SelfJoinSteps : textbook::SharedSteps {
  static void join(SimpleState& pool) {
    for (std::thread& worker : pool.workers) {
      worker.join();
    }
  }
};

using SelfJoinPool = textbook::BasicSharedPool<SelfJoinSteps>;

}  // namespace lifeguard::naive
