// The program's start and end.
#pragma once

#include "checker/port/port.hpp"

namespace lifeguard::checker {

// Call once, before any fork.
CheckedProgram hook_program(int (*main)(int, char**, char**), int count, char** arguments);

void set_program_arguments(int count, char** arguments);

// Call as a thread ends. After pthread_exit() in main, the last one calls exit().
void exit_if_last_thread();

}  // namespace lifeguard::checker
