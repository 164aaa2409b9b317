#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/relaxed_publish.hpp"

namespace lifeguard::exhibits::relaxed_publish {

template <class Ring>
void scenario(Workload load) {
  Ring ring(load.tasks);
  take_while_pushing(ring, load);
}

inline Exhibit exhibit("relaxed-publish", scenario<naive::RelaxedPublishRing<int>>,
                       scenario<MpmcRing<int>>);

}  // namespace lifeguard::exhibits::relaxed_publish
