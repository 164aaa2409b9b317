#pragma once

#include "models/exhibits/props.hpp"
#include "pool/naive/helping_deadlock.hpp"

namespace lifeguard::exhibits::helping_deadlock {

// Each upload needs a resize, which needs a thumbnail.
template <class Pool>
void scenario(Workload load) {
  oracle::FailureExplainer explainer([](const char* kind) {
    oracle::fail(kind, "deadlock: a task waits for a result that no worker can produce");
  });
  Pool pool(load.workers);
  for (int image = first_image; image < first_image + load.tasks; ++image) {
    auto resized = pool.submit([&pool, image] {
      auto thumbnail = pool.submit([image] { oracle::note("run thumbnail#%d", image); });
      oracle::note("resize#%d needs thumbnail#%d", image, image);
      thumbnail.get();
    });
    pool.post([resized, image]() mutable {
      oracle::note("upload#%d needs resize#%d", image, image);
      resized.get();
    });
  }
  pool.wait();
}

inline Exhibit exhibit("helping-deadlock", scenario<naive::HelpingDeadlockPool>,
                       scenario<SimplePool>);

}  // namespace lifeguard::exhibits::helping_deadlock
