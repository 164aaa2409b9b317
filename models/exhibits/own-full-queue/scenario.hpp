#pragma once

#include "models/exhibits/props.hpp"
#include "pool/naive/own_full_queue.hpp"

namespace lifeguard::exhibits::own_full_queue {

template <class Pool>
void scenario(Workload load) {
  Pool pool(load.workers);
  for (int task = 0; task < load.tasks; ++task) {
    pool.post([&pool, image = first_image + task] {
      for (const char* size : {"small", "large"}) {
        oracle::note("post %s thumbnail#%d", size, image);
        pool.post([] {});
      }
    });
  }
  pool.wait();
}

inline Exhibit exhibit("own-full-queue", scenario<naive::OwnFullQueuePool>,
                       scenario<textbook::BlockingPool>);

}  // namespace lifeguard::exhibits::own_full_queue
