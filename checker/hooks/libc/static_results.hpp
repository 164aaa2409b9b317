// What other models need of libc's hidden state.
#pragma once

#include <cstdint>

namespace lifeguard::checker {

// Call before working out a local time. It depends on the variable TZ, and so races with setenv().
void use_time_zone(bool looks_again, std::uintptr_t site);

}  // namespace lifeguard::checker
