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
// A wait has a distant deadline, so a state includes the sleeps that have been slept.
constexpr Features distant_deadlines = 1 << 5;
// A thread sleeps past the horizon, so it may get to a waiter after the waiter's deadline.
constexpr Features long_sleeps = 1 << 6;
// Signals or cancellation: any step may be interrupted.
constexpr Features interruptions = 1 << 7;
// The program compares the address of a freed block, so malloc may hand it out again.
constexpr Features address_reuse = 1 << 8;
// The program looks at what it has written to a file, so the order of writes matters.
constexpr Features file_contents = 1 << 9;
// The program can end with no signal from outside, so it may not count on one.
constexpr Features ends_unsignalled = 1 << 10;
// A thread can see that another has not finished yet.
constexpr Features join_attempts = 1 << 11;
// The program starts so many threads that a new one takes the slot of one that has ended.
constexpr Features slot_reuse = 1 << 12;
// The clock starts early in a second, and not just before its end.
constexpr Features early_in_second = 1 << 13;
// A thread may be held up for long, in spite of Rules::limits_delays.
constexpr Features long_delays = 1 << 14;
// Real-time threads of different priorities share a processor, so any step may hold up any other.
constexpr Features priorities = 1 << 15;
// More threads use a barrier than it waits for, so it matters which come first.
constexpr Features crowded_barriers = 1 << 16;
// A signal's handler calls malloc, printf or the like, so it matters whether it interrupts one.
constexpr Features unsafe_handlers = 1 << 17;
// dup2() replaces a file that other threads may be using, or fcntl() changes whether it blocks. So
// it matters when their calls begin.
constexpr Features replaced_files = 1 << 18;
// A thread's later blocks lie below its earlier ones.
constexpr Features descending_heap = 1 << 19;
// The main thread ends before the program, so it matters which thread is the last and runs the exit
// handlers.
constexpr Features last_thread_exits = 1 << 20;
// A thread reads or sets another's name, processors or priority.
constexpr Features shared_attributes = 1 << 21;
// fflush(NULL) goes through streams that other threads may open and close, or a standard stream is
// closed while they run.
constexpr Features stream_list = 1 << 22;

// These are settled before the program starts, so a program that can tell is proved with and
// without each.
constexpr Features of_start_up = early_in_second | descending_heap;
// Those that change which executions there are. The others change only how they are searched.
constexpr Features of_behaviour =
    history | absolute_time | distant_deadlines | interruptions | address_reuse | file_contents |
    ends_unsignalled | slot_reuse | of_start_up | long_delays | priorities | unsafe_handlers |
    replaced_files | last_thread_exits | shared_attributes | stream_list;
}  // namespace feature

}  // namespace lifeguard::checker
