#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/early_tail.hpp"

namespace lifeguard::exhibits::early_tail {

template <class Queue>
void scenario(Workload load) {
  Queue queue;
  take_while_pushing(queue, load);
}

inline Exhibit exhibit("early-tail", scenario<naive::EarlyTailQueue<int>>,
                       scenario<textbook::IndexQueue<int>>);

}  // namespace lifeguard::exhibits::early_tail
