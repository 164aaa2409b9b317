#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/lost_completion.hpp"

namespace lifeguard::exhibits::lost_completion {

inline Exhibit exhibit("lost-completion", post_and_wait<naive::LostCompletionPool>,
                       post_and_wait<SimplePool>);

}  // namespace lifeguard::exhibits::lost_completion
