// The door between a checked thread and the machine.
//
// The machine is to the hooks what a kernel is to libc. A hook fills in a request and switches to
// the machine's stack, so the thread's own stack holds nothing but the program's state. Plain
// accesses are too many for that: they go into a log that the machine reads at the next request.
#pragma once

#include <array>
#include <cstdint>

#include "checker/runtime/arch.hpp"
#include "checker/runtime/image.hpp"
#include "checker/runtime/request.hpp"

namespace lifeguard::checker {

// The address in the top 48 bits, then the size, then whether it writes.
using LoggedAccess = std::uint64_t;
constexpr std::size_t largest_logged_access = 0x7ff8;

inline LoggedAccess logged_access(std::uintptr_t address, std::size_t size, bool writes) {
  return address << 16 | size << 1 | (writes ? 1 : 0);
}

inline Span bytes_of(LoggedAccess logged) {
  return {logged >> 16, (logged >> 16) + (logged >> 1 & 0x7fff)};
}

// A reader needs the start and the end of a long execution, and the accesses that fail.
struct Narration {
  bool skips_steps = false;
  bool write_is_open = false;
  int accesses_left = 0;  // In this step.
  std::uintptr_t focus = 0;
  std::array<int, 2> focus_left{};  // Reads and writes.

  bool wants_access(std::uintptr_t address, std::size_t size, bool writes) {
    const bool in_focus = focus - address < size;
    return (in_focus && focus_left[writes ? 1 : 0]-- > 0) || accesses_left-- > 0;
  }
};

struct Port {
  LoggedAccess* cursor = nullptr;
  LoggedAccess* limit = nullptr;  // Equal to the cursor whenever the log may not be used.
  void* machine_stack = nullptr;
  void* thread_stack = nullptr;
  volatile bool simulating = false;  // A checked thread is running.
  bool tracing = false;
  Narration narration;
  bool alone = true;  // No other thread has started, or all have been joined.
  int thread = 0;
  Request request;
  Answer answer;
  std::array<LoggedAccess, 4096> log{};
};

inline constinit Port port;

// Records the calling thread's frames for its next event.
void capture_stack();

[[gnu::always_inline]] inline void enter_machine() {
  if (port.tracing) capture_stack();
  arch::switch_stack(&port.thread_stack, port.machine_stack);
}

[[gnu::always_inline]] inline Value ask(const Request& request) {
  port.request = request;
  enter_machine();
  return port.answer.value;
}

}  // namespace lifeguard::checker
