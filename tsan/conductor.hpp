// Chooses the order in which real threads run, in a way that ThreadSanitizer cannot see.
//
// A thread parks before each lock and atomic operation. When every thread is asleep, the conductor
// lets one go on. This code is not instrumented and parks on a bare futex, so it adds no ordering
// that could hide a race. In a program without pauses.cpp nothing parks, and the threads run free.
#pragma once

#include <atomic>

namespace lifeguard::tsan {

// Parks the calling thread until the conductor chooses it.
void await_turn();

enum class Ending { finished, deadlock };

// Called on the main thread, conducts all the others until rounds_done reaches rounds.
Ending conduct(const std::atomic<int>& rounds_done, int rounds);

}  // namespace lifeguard::tsan
