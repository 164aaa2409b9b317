#pragma once

#include "models/exhibits/props.hpp"
#include "pool/naive/nested_wait.hpp"

namespace lifeguard::exhibits::nested_wait {

template <class Pool>
void scenario(Workload load) {
  Pool pool(load.workers);
  for (int task = 0; task < load.tasks; ++task) {
    pool.post([&pool, image = first_image + task] {
      auto thumbnail = pool.submit([image] { oracle::note("run thumbnail#%d", image); });
      oracle::note("resize#%d needs thumbnail#%d", image, image);
      thumbnail.get();
    });
  }
  pool.wait();
}

inline const Exhibit exhibit("nested-wait", scenario<naive::NestedWaitPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::nested_wait
