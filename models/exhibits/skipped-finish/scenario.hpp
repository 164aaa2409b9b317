#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/skipped_finish.hpp"

namespace lifeguard::exhibits::skipped_finish {

inline Exhibit exhibit("skipped-finish", throw_and_wait<naive::SkippedFinishPool>,
                       throw_and_wait<SimplePool>);

}  // namespace lifeguard::exhibits::skipped_finish
