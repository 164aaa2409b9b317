// What the runtime tells about one execution while it is replayed for a reader.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checker/base/failure.hpp"
#include "checker/base/order.hpp"

namespace lifeguard::checker {

// One call frame, innermost first. The runtime's own frames are left out.
struct Frame {
  std::uintptr_t pc = 0;   // Inside the call instruction, or at the faulting one.
  std::uintptr_t cfa = 0;  // This frame's canonical frame address: its DW_OP_call_frame_cfa.
  std::uintptr_t sp = 0;   // The stack pointer at pc.
  // At pc, by DWARF number: the callee-saved registers and the stack pointer. The others are 0.
  std::array<std::uintptr_t, 32> registers{};
};

enum class Action {
  read,  // Plain, or atomic when Event::order is set. A failed CAS is cas_failed.
  write,
  update,  // A read-modify-write from value to stored.
  cas_failed,
  fence,
  lock,
  lock_shared,
  lock_failed,
  unlock,
  wait,   // Starts waiting on a condition variable, futex or barrier.
  woken,  // By Event::other.
  timeout,
  notify_one,  // Event::other is the thread woken, or -1.
  notify_all,  // Event::value threads were woken.
  sem_post,
  sem_wait,
  sem_wait_failed,
  await,  // Waits in a system call, whose name is Event::text.
  spawn,  // Event::other is the new thread.
  join,
  detach,
  exit,
  yield,
  sleep,     // Event::value nanoseconds.
  allocate,  // Event::size bytes at Event::address.
  free,
  end_life,  // Of a local or a thread-local.
  raise,     // Throws an exception whose type is Event::text.
  note,      // Event::text.
  name,      // The thread is called Event::text.
  label,     // The last block allocated is the checker's table of bytes, called Event::text.
  fail,      // Where the execution failed.
};

struct Event {
  int thread = 0;
  Action action = Action::read;
  Order order = Order::plain;
  std::uintptr_t address = 0;
  std::size_t size = 0;
  std::uint64_t value = 0;   // Read or written; the first 8 bytes.
  std::uint64_t stored = 0;  // By an update.
  int other = -1;
  int reads_from = -1;       // The event whose store an atomic load read; -1 for the initial value.
  bool stale = false;        // A newer store existed.
  bool spurious = false;     // A wake-up or weak CAS failure with no cause.
  bool preempts = false;     // The thread before it could have gone on.
  bool destroys = false;     // A write that ends an object.
  bool is_abridged = false;  // It is in the middle of a long execution, with no accesses beside it.
  std::string text;          // For an access: what to call the memory if no variable names it.
  std::vector<Frame> stack;
};

struct StuckThread {
  int thread = 0;
  Action action = Action::wait;  // What it waits to do; read for a spin.
  std::uintptr_t address = 0;
  int holder = -1;  // Holds the lock, or is being joined.
  std::vector<Frame> stack;
  std::string call;  // For Action::await. Otherwise as Event::text.
  std::vector<int> other_holders{};
};

// How the execution ended.
struct Ending {
  std::optional<Failure> failure;
  std::string message;  // Empty where names are needed: a race, deadlock, livelock or bad free.
  int event = -1;       // The fatal event.
  int earlier = -1;     // The other access of a race, or the earlier free.
  std::vector<StuckThread> stuck;
};

}  // namespace lifeguard::checker
