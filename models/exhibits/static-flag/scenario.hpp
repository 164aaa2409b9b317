#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/static_flag.hpp"

namespace lifeguard::exhibits::static_flag {

template <class Pool>
void scenario(Workload load) {
  construct_and_destroy<Pool>(load);
  post_and_destroy<Pool>(load);
}

inline Exhibit exhibit("static-flag", scenario<naive::StaticFlagPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::static_flag
