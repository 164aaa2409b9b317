#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/discard_oldest.hpp"

namespace lifeguard::exhibits::discard_oldest {

// Every task must end up in the queue or be handed back.
template <class Queue>
void scenario(Workload load) {
  Queue queue(load.tasks);
  oracle::Ledger ledger = image_ledger(load.tasks + load.workers);
  push_images(queue, load);
  Crew("producer", load.workers, [&](int producer) {
    if (const std::optional<int> dropped = queue.displace(first_image + load.tasks + producer)) {
      ledger.runs(*dropped - first_image).add(1);
      oracle::note("report resize#%d as dropped", *dropped);
    }
  }).join();
  drain_and_audit(queue, ledger);
}

inline Exhibit exhibit("discard-oldest", scenario<naive::DiscardOldestQueue<int>>,
                       scenario<textbook::DisplacingQueue<int>>);

}  // namespace lifeguard::exhibits::discard_oldest
