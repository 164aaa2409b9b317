// Makes every submitter wait for room, even a worker, which is the only kind of thread that makes
// any.
#pragma once

#include "pool/textbook/blocking_pool.hpp"

namespace lifeguard::naive {

struct OwnFullQueueSteps : textbook::BlockingSteps<OwnFullQueueSteps> {
  static bool must_wait(const SimpleState& pool) { return pool.queue.size() >= capacity; }
};

using OwnFullQueuePool = BasicSimplePool<OwnFullQueueSteps>;

}  // namespace lifeguard::naive
