// What a checked thread can ask of the machine. The hooks build everything else from these.
#pragma once

#include <cstdint>

#include "checker/base/order.hpp"
#include "checker/base/readiness.hpp"

namespace lifeguard::checker {

// A Step or a Service: see machine/step.hpp.
struct Handler {
  bool is_step;
  bool is_routine;  // In the middle of a long execution, a reader can do without its source line.
};

// The thread stops, and the search decides when it goes on. Each is defined in machine/steps.
namespace step {
extern const Handler& start;
extern const Handler&
    spawn;  // Runs the function `operand` on `expected`, on a stack of `other` bytes.
extern const Handler&
    join;  // other: the thread. Answers an errno value, and the result in the top half.
extern const Handler& finish;  // operand: the result.
extern const Handler& exit;    // operand: the status.
extern const Handler& hang;    // Stuck in a loop without steps; never runs again.

extern const Handler& atomic;  // other: an AtomicKind. Answers the value read.
extern const Handler& fence;

// These answer an errno value.
extern const Handler& lock;
extern const Handler& lock_shared;
extern const Handler& announce_writer;  // Keeps out new readers that defer to writers.
extern const Handler& unlock;
extern const Handler& sem_post;  // The count is the int at address.
extern const Handler& sem_wait;

extern const Handler&
    enqueue;  // Joins the waiters on address. The lock in `other` is taken again afterwards.
extern const Handler& park;    // Blocks until notified. Answers an errno value.
extern const Handler& notify;  // Wakes one or, with flag::all, all. Answers how many.

extern const Handler& arrive;  // At the barrier whose BarrierCounts are at address.
extern const Handler& leave;   // Blocks until the round is complete. Answers whether it is serial.

extern const Handler& once_enter;  // Answers whether the caller must initialise. The byte at
                                   // address is set once done.
extern const Handler& once_leave;  // operand: whether it did.

// Uses state that hooks keep at address. With an order, it also synchronises.
extern const Handler& touch;
// The same, once the Guard in `other` allows it. Answers an errno value.
extern const Handler& await;
extern const Handler& tally;   // Adds operand to the int at address, and orders nothing.
extern const Handler& choose;  // operand: how many ways.
extern const Handler& pause;   // Does nothing, but can be interrupted.
// Does nothing, but lets other threads run: after a racy access, a LogKind in `other`, or a step.
extern const Handler& interleave;

extern const Handler& sleep;  // Until `deadline`. Answers an errno value.
extern const Handler& read_clock;
extern const Handler&
    reuse_block;  // Answers a freed block of `operand` bytes, aligned to `other`, or 0.
}  // namespace step

// Answered at once. Each is defined in machine/services.cpp.
namespace service {
extern const Handler& flush;     // Answers whether the thread is in an endless loop.
extern const Handler& trace;     // A LogKind in `other`, on `operand` bytes, outside the log.
extern const Handler& allocate;  // operand bytes, aligned to `other`.
extern const Handler& deallocate;
extern const Handler& unmap;      // From `address` to `other`.
extern const Handler& was_freed;  // Whether the address was in a block that has been.
extern const Handler& has_freed;  // The same, but by this thread.
extern const Handler& move_end;   // Of the part of a block that is in use: from `other` to operand.
// Destroys the iterators of the Container in operand that pass the IteratorTest in `other`.
extern const Handler& invalidate;
extern const Handler&
    unwatched;  // As `trace`, at any time, for an access whose races are let pass.
extern const Handler&
    junk_used;  // other: whether it is a destroyed object's. operand: where in the data.
extern const Handler& acquire;  // What follows happens after every release of the address.
extern const Handler& release;
extern const Handler& end_handler;  // A signal's handler is over, or none was to run.
extern const Handler& is_in_use;    // Whether a thread holds or waits for the object at address.
extern const Handler& holds;        // Whether the caller holds the mutex at address.
// The number of the thread with the handle in `other`, or -1. The top half has a bit for
// having been joined, and one for being detached.
extern const Handler& find_thread;
extern const Handler& is_preempted;  // The thread in `other`.
extern const Handler& detach;
extern const Handler& require;   // operand: features.
extern const Handler& time_now;  // Without reading the clock.
// The part of the thread's time that went by in sleeps and waits.
extern const Handler& time_slept;
// The time that has passed since the address last had a share_time.
extern const Handler& time_since;
// Answers the same. If that was later than the thread's own time, the thread catches up, by the
// amount in the top half.
extern const Handler& share_time;
// Under the fair clock: whether the thread only polls, while another sleeps. operand: it writes.
extern const Handler& is_spinning;
extern const Handler& end_rechecks;
extern const Handler& no_horizon;  // From now on any finite deadline may come at any moment.
extern const Handler& seed;        // operand seeds a random generator.
extern const Handler& describe;    // An Action in `other`, with the text at address.
extern const Handler& outcome;
extern const Handler&
    fail;  // A FailureKind in operand, its label at `other`, the message at address.
extern const Handler& unsupported;  // What is, at address.
extern const Handler& incomplete;   // Why the search cannot be a proof, at address.
// From now on a failure is unsupported, for the constant reason at address.
extern const Handler& doubt_failures;
extern const Handler& out_of_budget;
}  // namespace service

namespace flag {
constexpr std::uint32_t attempt = 1 << 0;  // Fails instead of blocking.
constexpr std::uint32_t timed = 1 << 1;
constexpr std::uint32_t relative = 1 << 2;  // The deadline counts from now.
constexpr std::uint32_t rechecks = 1 << 3;  // libstdc++ may read the clock again after this wait.
constexpr std::uint32_t recursive = 1 << 4;
constexpr std::uint32_t error_checking = 1 << 5;
constexpr std::uint32_t prefers_writers = 1 << 6;
constexpr std::uint32_t all = 1 << 7;
constexpr std::uint32_t spurious = 1 << 8;  // May wake with no cause.
constexpr std::uint32_t hidden = 1 << 9;    // Part of a larger operation: not shown or interrupted.
constexpr std::uint32_t detached = 1 << 10;
constexpr std::uint32_t daemon = 1
                                 << 11;  // A thread of the checker's that plays the outside world.
constexpr std::uint32_t is_volatile = 1 << 12;
constexpr std::uint32_t zeroed = 1 << 13;
constexpr std::uint32_t cancellable = 1 << 14;    // A cancellation point.
constexpr std::uint32_t interruptible = 1 << 15;  // A signal's handler makes it fail with EINTR,
constexpr std::uint32_t restartable = 1 << 16;    // unless the handler has SA_RESTART.
constexpr std::uint32_t excused = 1 << 17;    // An exit that is no failure, whatever its status.
constexpr std::uint32_t as_reader = 1 << 18;  // An unlock that says how the lock is held.
constexpr std::uint32_t as_writer = 1 << 19;
// Its deadline can come only while the program is using a processor.
constexpr std::uint32_t processor_time = 1 << 20;
constexpr std::uint32_t ignores_result = 1 << 21;
// As `rechecks`, any number of times, until service::end_rechecks.
constexpr std::uint32_t keeps_rechecking = 1 << 22;
constexpr std::uint32_t unwatched = 1 << 30;  // Its data races are let pass.
}  // namespace flag

// Added to an address, these name a lock and a queue that belong to it but occupy no memory.
constexpr std::uintptr_t phantom_lock = std::uintptr_t{1} << 62;
constexpr std::uintptr_t phantom_queue = std::uintptr_t{1} << 61;
constexpr std::uintptr_t phantom_bits = phantom_lock | phantom_queue;

// Objects that belong to no address.
constexpr std::uintptr_t thread_table = phantom_lock;
constexpr std::uintptr_t freed_blocks = phantom_lock | 8;
// A step that touches this may interrupt any other: see feature::interruptions.
constexpr std::uintptr_t surroundings = phantom_lock | 16;

// Deadlines count nanoseconds since the program began.
constexpr std::uint64_t one_second = 1'000'000'000;
constexpr std::uint64_t never = INT64_MAX;
// What one round of a busy loop takes, under the fair clock.
constexpr std::uint64_t busy_round = 100'000;

struct BarrierCounts {
  unsigned expected;
  unsigned arrived;
  unsigned users;  // The different threads that have ever arrived.
};

// Says whether an await may go on. It runs outside every thread, and may only read.
using Guard = Readiness (*)(const void* context);

// Likewise. The context is the request's address.
using IteratorTest = bool (*)(const void* iterator, const void* context);

struct Request {
  const Handler* handler = nullptr;
  std::uint32_t flags = 0;
  std::uint8_t size = 0;
  Order order = Order::plain;
  Order failure_order = Order::plain;
  std::uintptr_t site = 0;
  std::uintptr_t address = 0;
  std::uintptr_t other = 0;
  std::uint64_t deadline = 0;
  Value operand = 0;
  Value expected = 0;

  bool has(std::uint32_t wanted) const { return (flags & wanted) != 0; }
  bool is(const Handler& wanted) const { return handler == &wanted; }
};

struct Answer {
  Value value = 0;
  bool swapped = false;      // Of a compare-and-swap.
  bool interrupted = false;  // The step was not taken. The value says whether it was blocked.
};

// Performs an atomic request on memory alone, for code that runs outside every checked thread.
Answer perform_unchecked(const Request& request);

}  // namespace lifeguard::checker
