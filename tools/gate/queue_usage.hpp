// Finds out what a compiled queue's calls do, by making them on one thread: which of them block,
// what their statuses mean, which end they take from, and how many items the queue holds.
#pragma once

#include <string>
#include <vector>

#include "models/queues/tours.hpp"
#include "tools/gate/contract.hpp"
#include "tools/gate/queue_build.hpp"

namespace lifeguard::gate {

// As in models/queues/subject.h.
struct QueueCall {
  std::string role;
  std::string name;
  std::string form;
  std::string item;
  std::string tail;
  std::string status;
  long success = 0;  // Its status when it succeeds.
  bool takes_newest = false;
};

struct QueueUsage {
  Executable executable;  // With the keys of Settings in models/queues/client.hpp.
  queues::Offer offer;
  std::string constructor;
  std::vector<QueueCall> calls;
  std::vector<queues::Variation> variations;  // Only if the check takes tours.
  std::vector<queues::OtherCall> other_calls;
  int items_taken = 0;  // By a queue that was never seen to be full.
};

// Throws support::CompileError if the queue cannot be constructed, pushed to or popped.
QueueUsage find_queue_usage(const BuiltQueue& queue, const PoolCheck& check);

}  // namespace lifeguard::gate
