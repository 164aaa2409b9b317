// Catches exceptions outside the loop. The process survives, but the worker has left the loop for
// good, and nothing reports that the pool is one smaller.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct SilentShrinkageSteps : SimpleSteps<SilentShrinkageSteps> {
  static void work(SimpleState& pool) {
    try {
      while (Task task = take(pool)) {
        task();
        task = nullptr;
        finish(pool);
      }
    } catch (...) {
      finish(pool);
    }
  }
};

using SilentShrinkagePool = BasicSimplePool<SilentShrinkageSteps>;

}  // namespace lifeguard::naive
