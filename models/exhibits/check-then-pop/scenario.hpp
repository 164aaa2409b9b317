#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/check_then_pop.hpp"

namespace lifeguard::exhibits::check_then_pop {

template <class Queue>
void scenario(Workload load) {
  Queue queue;
  take_together(queue, load);
}

inline Exhibit exhibit("check-then-pop", scenario<naive::CheckThenPopQueue<int>>,
                       scenario<BlockingQueue<int>>);

}  // namespace lifeguard::exhibits::check_then_pop
