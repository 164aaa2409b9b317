#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/stale_bottom.hpp"

namespace lifeguard::exhibits::stale_bottom {

inline Exhibit exhibit("stale-bottom", pop_against_thieves<naive::StaleBottomDeque<int>>,
                       pop_against_thieves<StealingDeque<int>>);

}  // namespace lifeguard::exhibits::stale_bottom
