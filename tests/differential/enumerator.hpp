// Lists a program's behaviours by building every execution that the axioms of rc11.hpp accept.
#pragma once

#include "tests/differential/program.hpp"

namespace lifeguard::conformance {

// Covers atomics, plain variables, lock, unlock, and loops whose failed rounds only read; throws
// std::invalid_argument on anything else. Executions that never end are left out.
Behaviours enumerate_rc11(const Program& program);

}  // namespace lifeguard::conformance
