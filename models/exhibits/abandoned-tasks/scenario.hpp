#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/abandoned_tasks.hpp"

namespace lifeguard::exhibits::abandoned_tasks {

inline Exhibit exhibit("abandoned-tasks", post_and_destroy<naive::AbandonedTasksPool>,
                       post_and_destroy<SimplePool>);

}  // namespace lifeguard::exhibits::abandoned_tasks
