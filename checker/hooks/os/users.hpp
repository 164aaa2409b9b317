#pragma once

#include <sys/types.h>

#include <cstdint>

namespace lifeguard::checker {

// As seteuid() last left it. This may take a step.
uid_t effective_user(std::uintptr_t site);

}  // namespace lifeguard::checker
