// Finds a simpler schedule that fails in the same way.
#pragma once

#include "checker/search/campaign.hpp"

namespace lifeguard::checker {

// The system must have just failed. The work is counted in steps, so the result is repeatable.
Schedule shrink(Campaign& campaign, bool is_livelock);

}  // namespace lifeguard::checker
