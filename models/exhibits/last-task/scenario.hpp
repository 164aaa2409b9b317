#pragma once

#include "models/exhibits/queue_scenarios.hpp"
#include "queues/naive/last_task.hpp"

namespace lifeguard::exhibits::last_task {

inline Exhibit exhibit("last-task", pop_against_thieves<naive::LastTaskDeque<int>>,
                       pop_against_thieves<StealingDeque<int>>);

}  // namespace lifeguard::exhibits::last_task
