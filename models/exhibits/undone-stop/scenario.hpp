#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/undone_stop.hpp"

namespace lifeguard::exhibits::undone_stop {

inline Exhibit exhibit("undone-stop", construct_and_destroy<naive::UndoneStopPool>,
                       construct_and_destroy<SimplePool>);

}  // namespace lifeguard::exhibits::undone_stop
