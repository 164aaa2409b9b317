// A worker that needs a result sleeps until it is ready. Once every worker does so, the tasks that
// they are waiting for stay in the queue for ever.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct NestedWaitSteps : SimpleSteps<NestedWaitSteps> {
  static void await(SimpleJob& job, bool /*on_worker*/) { job.wait(); }
};

using NestedWaitPool = BasicSimplePool<NestedWaitSteps>;

}  // namespace lifeguard::naive
