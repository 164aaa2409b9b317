#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/one_waiter.hpp"

namespace lifeguard::exhibits::one_waiter {

template <class Pool>
void scenario(Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  Pool pool(load.workers);
  post_images(pool, ledger, load);
  Crew other("waiter", 1, [&](int) { pool.wait(); });
  pool.wait();
  other.join();
}

inline Exhibit exhibit("one-waiter", scenario<naive::OneWaiterPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::one_waiter
