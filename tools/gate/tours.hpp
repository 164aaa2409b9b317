// Decides which tours a subject is held to: see models/contract/tour.hpp.
#pragma once

#include <string>
#include <vector>

#include "models/contract/tour.hpp"
#include "tools/gate/contract.hpp"

namespace lifeguard::gate {

// Whether the subject never passes this program, in a way that it may have meant.
bool declines(const Executable& executable, const std::string& program,
              const contract::Tour& tour = {});

// Those that the subject does not decline, each with its conditions among its programs.
std::vector<contract::Tour> admitted(std::vector<contract::Tour> tours,
                                     const Executable& executable, int jobs);

}  // namespace lifeguard::gate
