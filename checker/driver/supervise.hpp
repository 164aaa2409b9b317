#pragma once

#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {

// Does the job named in the environment, writes its result, and returns the exit status.
int supervise(const Subject& subject);

}  // namespace lifeguard::checker
