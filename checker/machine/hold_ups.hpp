// Keeps apart the time that a program needs from the time that a schedule wastes.
//
// A thread that polls and sleeps can use up any amount of time, if the thread that it waits for is
// held up. No distant deadline may pass for that reason. So when the awaited step comes at last,
// the poller's time is set back to when that step was ready.
//
// A thread that is starved of a lock is not held up, and that time does count. The rounds of such a
// loop must therefore be different states.
//
// Setting back mends only the plain cases, so the waste is also added up. A failure that follows a
// distant deadline in a wasteful execution is no bug. It ends the proof all the same, since a
// prompt execution may have gone into the cache as the same state. The sampler then looks for that
// one.
#pragma once

#include "checker/machine/execution.hpp"

namespace lifeguard::checker {

// The length of the sleep or near timeout that the thread is about to end, if another thread has
// been held up through it. A thread's first is free, which lets a search take sleeps in any order.
std::uint64_t time_wasted_by(const Execution& execution, const Thread& sleeper);

// Whether the waiter's distant deadline has passed in an execution that has wasted much time.
bool is_due_by_waste(const Execution& execution, const Thread& waiter);

// Call before a step with a deadline.
void count_waste(Execution& execution, const Thread& thread);

// Call each around a step.
void excuse_hold_up_before(Execution& execution, Thread& thread);
void excuse_hold_up_after(Execution& execution, Thread& thread);

// Call when the thread reads a store that was overwritten at this Time::slept.
void excuse_stale_poll(Thread& thread, std::uint64_t overwritten_at);

// Call when the thread has slept for that long.
void count_starvation(Execution& execution, const Thread& sleeper, std::uint64_t length);

}  // namespace lifeguard::checker
