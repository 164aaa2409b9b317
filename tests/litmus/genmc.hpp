// Asks GenMC, which must be on PATH, for a program's behaviours under RC11.
#pragma once

#include "tests/differential/program.hpp"

namespace lifeguard::conformance {

// Covers what enumerate_rc11() covers.
Behaviours behaviours_by_genmc(const Program& program);

}  // namespace lifeguard::conformance
