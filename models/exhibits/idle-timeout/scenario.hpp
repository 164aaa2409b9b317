#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/idle_timeout.hpp"

namespace lifeguard::exhibits::idle_timeout {

inline Exhibit exhibit("idle-timeout", post_and_destroy<naive::IdleTimeoutPool>,
                       post_and_destroy<textbook::ElasticPool>);

}  // namespace lifeguard::exhibits::idle_timeout
