#include "checker/hooks/hook.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace lifeguard::checker {

[[gnu::noinline]] void log_slowly(std::uintptr_t address, std::size_t size, bool writes) {
  if (!port.simulating || size == 0) return;
  if (port.tracing && port.narration.wants_access(address, size, writes)) {
    if (!writes) probed(pointer_to<char>(address));
    port.narration.write_is_open = writes;
    ask({.op = Op::access,
         .flags = writes ? flag::writes : std::uint16_t{0},
         .address = address,
         .operand = size});
    return;
  }
  // The machine must see a narrated write's value before it changes again.
  if (std::exchange(port.narration.write_is_open, false)) ask({.op = Op::flush});
  for (std::size_t part = 0; size > 0; address += part, size -= part) {
    if (port.cursor == port.log.end()) ask({.op = Op::flush});
    part = std::min(size, largest_logged_access);
    *port.cursor++ = logged_access(address, part, writes);
    port.limit = std::max(port.limit, port.cursor);
  }
}

std::size_t read_text(const char* text, std::size_t limit) {
  const std::size_t length = limit == SIZE_MAX ? std::strlen(text) : strnlen(text, limit);
  log_read(text, std::min(length + 1, limit));
  return length;
}

void fail_thread(const char* kind, const char* message, std::uintptr_t site) {
  if (port.simulating) {
    ask({.op = Op::fail, .site = site, .address = probed(message), .other = probed(kind)});
  }
  LIFEGUARD_LIBC(abort)();
  __builtin_unreachable();
}

void refuse(const char* what) {
  if (port.simulating) ask({.op = Op::unsupported, .address = address_of(what)});
  fail_thread("abort", what, 0);
}

void describe(Action action, const char* text) {
  if (!port.simulating || !port.tracing) return;
  ask({.op = Op::describe, .flags = static_cast<std::uint16_t>(action), .address = probed(text)});
}

void touch(const void* state, Order order, std::uintptr_t site) {
  if (port.simulating) {
    ask({.op = Op::touch,
         .order = order,
         .site = site,
         .address = address_of(state) | phantom_lock});
  }
}

std::uint64_t nanoseconds_in(const timespec& time) {
  const __int128_t total = __int128_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  return static_cast<std::uint64_t>(std::clamp<__int128_t>(total, 0, INT64_MAX));
}

void join_queue(const Wait& wait) {
  const bool relocks = (wait.lock & phantom_bits) == 0;
  ask({.op = Op::enqueue,
       .site = wait.site,
       .address = wait.queue,
       .other = relocks ? wait.lock : 0});
}

void unlock_to_wait(const Wait& wait) {
  const auto refused = static_cast<int>(
      ask({.op = Op::unlock, .flags = wait.lock_flags, .site = wait.site, .address = wait.lock}));
  if (refused != 0) fail_thread("misuse", "a thread waits without holding the mutex", wait.site);
}

int park(const Wait& wait) {
  return static_cast<int>(ask({.op = Op::park,
                               .flags = wait.flags,
                               .site = wait.site,
                               .address = wait.queue,
                               .deadline = wait.deadline}));
}

int wait_unlocked(const Wait& wait) {
  join_queue(wait);
  unlock_to_wait(wait);
  return park(wait);
}

}  // namespace lifeguard::checker
