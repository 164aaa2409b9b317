#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/thread_per_task.hpp"

namespace lifeguard::exhibits::thread_per_task {

inline Exhibit exhibit("thread-per-task", overload<naive::ThreadPerTaskPool>, overload<SimplePool>);

}  // namespace lifeguard::exhibits::thread_per_task
