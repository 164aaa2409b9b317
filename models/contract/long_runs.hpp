// Programs with hundreds of tasks, for faults that need that many. No proof could finish them, so
// each is sampled a few times, and one that fails takes the place of `burst`'s program.
#pragma once

#include <string>
#include <vector>

#include "models/contract/offer.hpp"

namespace lifeguard::contract {

std::vector<std::string> long_runs(const Offer& offer);

}  // namespace lifeguard::contract
