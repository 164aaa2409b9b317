// Keeps apart the time that a program needs from the time that a schedule wastes.
//
// A thread that polls and sleeps can use up any amount of time, if the thread that it waits for is
// held up. No distant deadline may pass for that reason. So when the awaited step comes at last,
// the poller's time is set back to when that step was ready.
//
// A thread that is starved of a lock is not held up, and that time does count. The rounds of such a
// loop must therefore be different states.
#pragma once

#include "checker/machine/execution.hpp"

namespace lifeguard::checker {

// Call each around a step.
void excuse_hold_up_before(Execution& execution, Thread& thread);
void excuse_hold_up_after(Execution& execution, Thread& thread);

// Call when the thread reads a store that was overwritten at this Time::slept.
void excuse_stale_poll(Thread& thread, std::uint64_t overwritten_at);

// Call when the thread has slept for that long.
void count_starvation(Execution& execution, const Thread& sleeper, std::uint64_t length);

}  // namespace lifeguard::checker
