// What other models need of libc's hidden state.
#pragma once

namespace lifeguard::checker {

// Races with setenv() and its kin. Local time depends on the variable TZ.
void read_environment();

}  // namespace lifeguard::checker
