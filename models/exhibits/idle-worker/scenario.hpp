#pragma once

#include <algorithm>

#include "models/exhibits/props.hpp"
#include "pool/naive/idle_worker.hpp"

namespace lifeguard::exhibits::idle_worker {

// A pool of N workers must be able to run N tasks at once.
template <class Pool>
void scenario(Workload load) {
  const int together = std::min(load.workers, load.tasks);
  Countdown started(together);
  Pool pool(load.workers);
  for (int task = 0; task < together; ++task) {
    pool.post([&started] {
      started.arrive();
      started.wait();
    });
  }
  pool.wait();
}

inline Exhibit exhibit("idle-worker", scenario<naive::IdleWorkerPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::idle_worker
