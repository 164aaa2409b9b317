#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/plain_head.hpp"

namespace lifeguard::exhibits::plain_head {

template <class Queue>
void scenario(Workload load) {
  Queue queue;
  take_together(queue, load);
}

inline Exhibit exhibit("plain-head", scenario<naive::PlainHeadQueue<int>>,
                       scenario<textbook::IndexQueue<int>>);

}  // namespace lifeguard::exhibits::plain_head
