// Reports a task as finished while it still holds the task, and so everything that the task
// captured.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct KeptCapturesSteps : SimpleSteps<KeptCapturesSteps> {
  static void work(SimpleState& pool) {
    while (Task task = take(pool)) {
      run(pool, task);
      finish(pool);
    }
  }
};

using KeptCapturesPool = BasicSimplePool<KeptCapturesSteps>;

}  // namespace lifeguard::naive
