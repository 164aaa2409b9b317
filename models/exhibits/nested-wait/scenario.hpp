#pragma once

#include <algorithm>
#include <array>

#include "models/exhibits/props.hpp"
#include "pool/naive/nested_wait.hpp"

namespace lifeguard::exhibits::nested_wait {

template <class Pool>
void scenario(Workload load) {
  std::array<bool, Workload::largest> waiting{};
  oracle::FailureExplainer explainer([&](const char* kind) {
    if (std::ranges::count(waiting, true) < load.workers) return;
    oracle::fail(kind, "deadlock: every worker is waiting for a task that is still in the queue");
  });
  Pool pool(load.workers);
  for (int task = 0; task < load.tasks; ++task) {
    oracle::note("post resize#%d", first_image + task);
    pool.post([&pool, &waits = waiting.at(task), image = first_image + task] {
      oracle::note("start resize#%d", image);
      oracle::note("submit thumbnail#%d", image);
      auto thumbnail = pool.submit([image] { oracle::note("run thumbnail#%d", image); });
      waits = true;
      thumbnail.get();
      waits = false;
    });
  }
  pool.wait();
}

inline Exhibit exhibit("nested-wait", scenario<naive::NestedWaitPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::nested_wait
