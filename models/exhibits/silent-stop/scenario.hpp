#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/silent_stop.hpp"

namespace lifeguard::exhibits::silent_stop {

inline Exhibit exhibit("silent-stop", construct_and_destroy<naive::SilentStopPool>,
                       construct_and_destroy<SimplePool>);

}  // namespace lifeguard::exhibits::silent_stop
