// Counts a task as finished inside the try block. A task that throws is never counted, so wait()
// never returns.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct SkippedFinishSteps : SimpleSteps<SkippedFinishSteps> {
  static void work(SimpleState& pool) {
    while (Task task = take(pool)) {
      try {
        task();
        task = nullptr;
        finish(pool);
      } catch (...) {
        continue;
      }
    }
  }
};

using SkippedFinishPool = BasicSimplePool<SkippedFinishSteps>;

}  // namespace lifeguard::naive
