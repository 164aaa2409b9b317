#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/duplicate_take.hpp"

namespace lifeguard::exhibits::duplicate_take {

template <class Queue>
void scenario(Workload load) {
  Queue queue;
  take_together(queue, load);
}

inline Exhibit exhibit("duplicate-take", scenario<naive::DuplicateTakeQueue<int>>,
                       scenario<textbook::IndexQueue<int>>);

}  // namespace lifeguard::exhibits::duplicate_take
