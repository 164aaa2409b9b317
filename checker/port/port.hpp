// The door between a checked thread and the machine.
//
// The machine is to the hooks what a kernel is to libc. A hook fills in a request and switches to
// the machine's stack, so the thread's own stack holds nothing but the program's state. Plain
// accesses are too many for that: they go into a log that the machine reads at the next request.
#pragma once

#include <pthread.h>

#include <array>
#include <cstdint>
#include <span>

#include "checker/base/instrumentation.hpp"
#include "checker/base/rules.hpp"
#include "checker/port/arch.hpp"
#include "checker/port/features.hpp"
#include "checker/port/layout.hpp"
#include "checker/port/racy_accesses.hpp"
#include "checker/port/request.hpp"

namespace lifeguard::checker {

// The address in the top 48 bits, then the size, then the kind.
class LogEntry {
 public:
  LogEntry() = default;
  LogEntry(std::uintptr_t address, std::uint64_t size_and_kind)
      : bits_(address << 16 | size_and_kind) {}
  LogEntry(std::uintptr_t address, std::size_t size, LogKind kind)
      : LogEntry(address, size << log_kind_bits | static_cast<unsigned>(kind)) {}

  LogKind kind() const { return static_cast<LogKind>(bits_ % (1 << log_kind_bits)); }
  Span bytes() const { return {bits_ >> 16, (bits_ >> 16) + ((bits_ & 0xffff) >> log_kind_bits)}; }
  bool operator==(const LogEntry&) const = default;

 private:
  std::uint64_t bits_ = 0;
};

// A reader needs the start and the end of a long execution, and the accesses that fail.
struct Narration {
  bool skips_steps = false;
  int accesses_left = 0;  // In this step.
  std::uintptr_t focus = 0;
  std::array<int, 2> focus_left{};  // Reads and writes.

  bool wants(Span bytes, LogKind kind) {
    if (kind > LogKind::write) return kind == LogKind::end_local && bytes.contains(focus);
    return (bytes.contains(focus) && focus_left[kind == LogKind::write ? 1 : 0]-- > 0) ||
           accesses_left-- > 0;
  }
};

// What a schedule calls a hook's variable on which the program may race.
struct NamedState {
  template <class Variable>
  NamedState(const Variable& variable, const char* its_name)
      : bytes{address_of(&variable), address_of(&variable + 1)}, name(its_name), next(first) {
    first = this;
  }

  static inline const NamedState* first = nullptr;
  Span bytes;
  const char* name;
  const NamedState* next;
};

// Of a real-time thread that is pinned to one processor. Any other has priority 0.
struct Rank {
  std::uint8_t processor = 0;
  std::uint8_t priority = 0;

  bool is_real_time() const { return priority != 0; }
  bool is_above(Rank other) const {
    return other.is_real_time() && processor == other.processor && priority > other.priority;
  }
};

// What the hooks give the machine.
struct CheckedProgram {
  void* (*main_thread)(void*) = nullptr;
  Span hook_state;  // Their part of the program's state.
  // Whether a signal or a cancellation is due before the thread's next step.
  bool (*is_interrupted)(int thread, const Request& next) = nullptr;
  Rank (*rank_of)(int thread) = nullptr;
  // Lets a scenario put a failure in its own words. False if it has none.
  bool (*reword)(const char*& kind, const char*& message) = nullptr;
  // If a call faulted at this address because it has no model, the function that says so.
  void (*(*refusal_at)(std::uintptr_t address))() = nullptr;
};

struct Port {
  LogEntry* cursor = nullptr;
  LogEntry* limit = nullptr;  // Equal to the cursor whenever the log may not be used.
  void* machine_stack = nullptr;
  void* thread_stack = nullptr;
  volatile bool simulating = false;  // A checked thread is running.
  bool tracing = false;
  bool booted = false;         // From now on, memory is rolled back.
  bool alone = true;           // No other thread has started, or all have been joined.
  bool orders_blocks = false;  // In some execution, by their addresses.
  int thread = 0;              // If the program will see it, or the handle, call identified().
  pthread_t handle{};
  Span arguments{};  // Those that main() was given.
  Features features = 0;
  std::uint64_t steps = 0;  // In all executions.
  Narration narration;
  Request request;
  Answer answer;
  Rules rules;
  std::span<const RacyAccesses> racy_accesses;
  std::uint64_t clock_shift = 0;  // In nanoseconds. Runs that differ in it show what depends on it.
  std::uint64_t read_from_disk = 0;  // A hash of it all.
  std::array<LogEntry, 4096> log{};
};

inline constinit Port port;

// Records the calling thread's frames for its next event.
void capture_stack();

[[gnu::always_inline]] inline void enter_machine(const Handler& handler, const Request& request) {
  port.request = request;
  port.request.handler = &handler;
  if (port.tracing) capture_stack();
  arch::switch_stack(&port.thread_stack, port.machine_stack);
}

// Sets the calling thread aside for ever. With no reason, it is in an endless loop.
inline void hang_thread(const char* why = nullptr) {
  port.request = {.handler = &step::hang};
  capture_stack();
  enter_machine(step::hang, {.address = address_of(why)});
}

}  // namespace lifeguard::checker

// Eight copies of the junk byte. Instrumented code reads it.
extern "C" [[gnu::visibility("default")]] std::uint64_t __lifeguard_junk;
