#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/if_for_while.hpp"

namespace lifeguard::exhibits::if_for_while {

template <class Queue>
void scenario(Workload load) {
  Queue queue;
  oracle::Ledger ledger = image_ledger(load.tasks);
  oracle::Tally closes;
  Crew workers("worker", load.workers, [&](int) {
    while (resize(queue.pop(), ledger)) continue;
    if (closes.read() == 0) oracle::fail("early-exit", "a worker left while the queue was open");
  });
  push_images(queue, load);
  closes.add(1);
  queue.close();
  workers.join();
  ledger.expect_all_ran();
}

inline Exhibit exhibit("if-for-while", scenario<naive::IfForWhileQueue<int>>,
                       scenario<BlockingQueue<int>>);

}  // namespace lifeguard::exhibits::if_for_while
