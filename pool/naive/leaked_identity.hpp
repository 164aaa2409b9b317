// Runs a task and leaves the thread as the task left it. The next task inherits its thread-locals.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct LeakedIdentitySteps : SimpleSteps<LeakedIdentitySteps> {
  static void run(SimpleState& pool, Task& task) { SimpleSteps::run(pool, task); }
};

using LeakedIdentityPool = BasicSimplePool<LeakedIdentitySteps>;

}  // namespace lifeguard::naive
