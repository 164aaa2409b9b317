// Real-time threads that are pinned to one processor run strictly by priority.
#pragma once

#include "checker/machine/execution.hpp"

namespace lifeguard::checker {

// Whether a thread above this one has their processor.
bool is_preempted(const Execution& execution, const Thread& thread);

// A thread runs only while those above it rest, so it sees all that they have done. Call once a
// thread has stopped at its next step.
void inform_lower_threads(Execution& execution, Thread& thread);

}  // namespace lifeguard::checker
