// What the driver needs of the hooks.
#pragma once

#include "checker/port/port.hpp"

namespace lifeguard::checker {

// Call once, before any fork.
CheckedProgram hook_program(int (*main)(int, char**, char**), int count, char** arguments);

void set_program_arguments(int count, char** arguments);

}  // namespace lifeguard::checker
