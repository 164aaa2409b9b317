#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/caller_runs.hpp"

namespace lifeguard::exhibits::caller_runs {

inline Exhibit exhibit("caller-runs", overload<naive::CallerRunsPool>,
                       overload<textbook::RefusingPool>);

}  // namespace lifeguard::exhibits::caller_runs
