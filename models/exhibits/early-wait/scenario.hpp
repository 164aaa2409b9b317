#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/early_wait.hpp"

namespace lifeguard::exhibits::early_wait {

inline Exhibit exhibit("early-wait", post_and_wait<naive::EarlyWaitPool>,
                       post_and_wait<SimplePool>);

}  // namespace lifeguard::exhibits::early_wait
