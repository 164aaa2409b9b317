#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/silent_shrinkage.hpp"

namespace lifeguard::exhibits::silent_shrinkage {

// As many tasks throw as there are workers. The tasks behind them must still run.
template <class Pool>
void scenario(Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  {
    Pool pool(load.workers);
    post_bad_images(pool, load.workers);
    post_images(pool, ledger, load);
  }
  for (int task = 0; task < load.tasks; ++task) {
    if (ledger.runs(task).read() > 0) continue;
    oracle::fail("shrinkage", "resize#%d never ran, after as many tasks threw as there are workers",
                 first_image + task);
  }
}

inline Exhibit exhibit("silent-shrinkage", scenario<naive::SilentShrinkagePool>,
                       scenario<SimplePool>);

}  // namespace lifeguard::exhibits::silent_shrinkage
