#pragma once

#include <memory>

#include "models/exhibits/props.hpp"
#include "pool/naive/self_join.hpp"

namespace lifeguard::exhibits::self_join {

template <class Pool>
void scenario(Workload load) {
  Countdown destroyed(1);
  std::shared_ptr<Pool> pool(new Pool(load.workers), [&destroyed](Pool* last) {
    oracle::note("destroy the pool");
    delete last;
    destroyed.arrive();
  });
  for (int task = 0; task < load.tasks; ++task) pool->post([pool] {});
  pool.reset();
  destroyed.wait();
}

inline Exhibit exhibit("self-join", scenario<naive::SelfJoinPool>, scenario<textbook::SharedPool>);

}  // namespace lifeguard::exhibits::self_join
