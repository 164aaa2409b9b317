#pragma once

#include <memory>

#include "models/exhibits/props.hpp"
#include "pool/naive/detached_workers.hpp"

namespace lifeguard::exhibits::detached_workers {

template <class Pool>
void scenario(Workload load) {
  std::make_unique<Pool>(load.workers).reset();
  // The program has more to do, and takes a lock for it.
  Countdown(0).wait();
}

inline Exhibit exhibit("detached-workers", scenario<naive::DetachedWorkersPool>,
                       scenario<SimplePool>);

}  // namespace lifeguard::exhibits::detached_workers
