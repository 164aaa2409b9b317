#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/unseen_refusal.hpp"

namespace lifeguard::exhibits::unseen_refusal {

template <class Pool>
void scenario(Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  Pool pool(load.workers);
  const int accepted = post_until_refused(pool, ledger, load);
  pool.shutdown();
  for (int task = 0; task < accepted; ++task) ledger.expect_ran(task);
}

inline Exhibit exhibit("unseen-refusal", scenario<naive::UnseenRefusalPool>,
                       scenario<textbook::RefusingPool>);

}  // namespace lifeguard::exhibits::unseen_refusal
