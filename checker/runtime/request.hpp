// What a checked thread can ask of the machine. The hooks build everything else from these.
#pragma once

#include <cstdint>

#include "checker/memory/atomics.hpp"

namespace lifeguard::checker {

enum class Op : std::uint8_t {
  // Steps: the thread stops, and the search decides when it goes on.
  start,
  load,
  store,             // operand
  update,            // operand, and a Combine in `other`
  compare_exchange,  // expected, operand; the answer's `succeeded` says which
  fence,
  lock,  // Answers an errno value, as do the other lock and semaphore steps.
  lock_shared,
  unlock,
  enqueue,  // Joins the waiters on address. The lock in `other` is taken again afterwards.
  park,     // Blocks until notified; answers 0 or ETIMEDOUT.
  notify,   // Answers how many it woke: one or, with flag::all, all or the pthread_t in `other`.
  sem_post,
  sem_wait,
  sem_value,
  once_enter,  // Answers whether the caller must initialise. The byte at address is set once done.
  once_leave,  // operand: whether it did.
  spawn,       // Runs the function `operand` on `expected`; writes the handle to address.
  join,        // other: the thread. Answers what it returned.
  finish,      // operand: the return value.
  exit,        // operand: the status.
  yield,       // Sleeps for `operand` nanoseconds, or until `deadline`.
  read_clock,
  tally,   // Adds operand to the int at address, and orders nothing.
  touch,   // Uses state that hooks or libraries keep. With an order, it also synchronises.
  choose,  // operand: how many ways.
  hang,    // Stuck in a loop without steps; never runs again.

  // Services: answered at once.
  flush,
  access,    // A plain access of `operand` bytes, while tracing.
  allocate,  // operand bytes, aligned to `other`.
  release,
  destroy,  // Ends the life of the lock or condition variable at address.
  detach,
  describe,  // An Action in flags, with the text at address.
  outcome,
  fail,         // The kind at `other`, the message at address.
  unsupported,  // What is, at address.
  incomplete,   // Why the search cannot be a proof, at address.
};

constexpr bool is_step(Op op) { return op < Op::flush; }

enum class Combine : std::uint8_t { exchange, add, subtract, bit_and, bit_or, bit_xor, nand };

namespace flag {
constexpr std::uint16_t weak = 1 << 0;
constexpr std::uint16_t attempt = 1 << 1;  // Fails instead of blocking.
constexpr std::uint16_t timed = 1 << 2;
constexpr std::uint16_t relative = 1 << 3;  // The deadline counts from now.
constexpr std::uint16_t recursive = 1 << 4;
constexpr std::uint16_t error_checking = 1 << 5;
constexpr std::uint16_t all = 1 << 6;
constexpr std::uint16_t spurious = 1 << 7;  // May wake with no cause.
constexpr std::uint16_t hidden = 1 << 8;    // Part of a larger operation: not shown.
constexpr std::uint16_t writes = 1 << 9;
constexpr std::uint16_t detached = 1 << 10;
constexpr std::uint16_t in_place = 1 << 12;  // A volatile: the thread itself touches memory.
constexpr std::uint16_t rechecks = 1 << 11;  // libstdc++ reads the clock again after this wait.
}  // namespace flag

// Added to an address, these name a lock and a queue that belong to it but occupy no memory.
constexpr std::uintptr_t phantom_lock = std::uintptr_t{1} << 62;
constexpr std::uintptr_t phantom_queue = std::uintptr_t{1} << 61;
constexpr std::uintptr_t phantom_bits = phantom_lock | phantom_queue;

struct Request {
  Op op = Op::start;
  std::uint8_t size = 0;
  std::uint16_t flags = 0;
  Order order = Order::plain;
  Order failure_order = Order::plain;
  std::uintptr_t site = 0;
  std::uintptr_t address = 0;
  std::uintptr_t other = 0;
  std::uint64_t deadline = 0;  // In nanoseconds.
  Value operand = 0;
  Value expected = 0;

  bool has(std::uint16_t wanted) const { return (flags & wanted) != 0; }
};

struct Answer {
  Value value = 0;
  bool succeeded = false;
};

// Performs an atomic request on memory alone, for code that runs outside every checked thread.
Answer perform_unchecked(const Request& request);

}  // namespace lifeguard::checker
