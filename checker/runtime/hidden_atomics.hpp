// Atomic instructions that the compiler did not turn into hooks: inline assembly, and functions
// marked no_sanitize. Run unseen, they would cause false races and false proofs.
#pragma once

#include <cstdint>

namespace lifeguard::checker {

// Replaces each with a trap, in all code that has debug information.
void trap_hidden_atomics();

bool is_hidden_atomic(std::uintptr_t pc);

}  // namespace lifeguard::checker
