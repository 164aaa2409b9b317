#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/lost_stop.hpp"

namespace lifeguard::exhibits::lost_stop {

inline Exhibit exhibit("lost-stop", construct_and_destroy<naive::LostStopPool>,
                       construct_and_destroy<SimplePool>);

}  // namespace lifeguard::exhibits::lost_stop
