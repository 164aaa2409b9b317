#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/late_submit.hpp"

namespace lifeguard::exhibits::late_submit {

template <class Pool>
void scenario(Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  Pool pool(load.workers);
  int accepted = 0;
  Crew submitter("submitter", 1, [&](int) { accepted = post_until_refused(pool, ledger, load); });
  pool.shutdown();
  submitter.join();
  for (int task = 0; task < accepted; ++task) ledger.expect_ran(task);
}

inline Exhibit exhibit("late-submit", scenario<naive::LateSubmitPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::late_submit
