#pragma once

#include "models/exhibits/pool_scenarios.hpp"
#include "pool/naive/escaped_exception.hpp"

namespace lifeguard::exhibits::escaped_exception {

inline Exhibit exhibit("escaped-exception", throw_and_wait<naive::EscapedExceptionPool>,
                       throw_and_wait<SimplePool>);

}  // namespace lifeguard::exhibits::escaped_exception
