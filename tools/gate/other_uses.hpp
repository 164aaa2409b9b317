// Works out, from their declarations, how to call the functions of a pool that no scenario needs.
#pragma once

#include <vector>

#include "models/contract/tours.hpp"
#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

// They are numbered in order. A function is left out if any parameter's use is not evident.
std::vector<contract::OtherUse> other_uses_of(const Declaration& pool);

}  // namespace lifeguard::gate
