// The parts of the model that cost states, and are left out until a program needs them.
//
// Finding that one is needed starts the search again. Without any, the model is plain interleaving,
// which is exact for programs that use only locks and seq_cst atomics.
#pragma once

#include <cstdint>

namespace lifeguard::checker {

using Features = std::uint32_t;

namespace feature {
// Loads may read older stores.
constexpr Features history = 1 << 0;
// Threads learn of each other's progress without synchronising, so a state includes its clocks.
constexpr Features clocks = 1 << 1;
constexpr Features fences = 1 << 2;
// A thread can see that a lock is held, so it matters when it is released.
constexpr Features attempts = 1 << 3;
// The program looks at the clock, so a state includes the time.
constexpr Features absolute_time = 1 << 4;
}  // namespace feature

}  // namespace lifeguard::checker
