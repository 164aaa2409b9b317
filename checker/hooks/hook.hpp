// What every hook uses.
//
// A function marked LIFEGUARD_HOOK hides libc's for the program and all its libraries. One named
// __wrap_x replaces x in the program's own code only; the build lists those in link.flags.
#pragma once

#include <pthread.h>

#include <array>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <ctime>

#include "checker/runtime/image.hpp"
#include "checker/runtime/layout.hpp"
#include "checker/runtime/libc.hpp"
#include "checker/runtime/port.hpp"

#define LIFEGUARD_HOOK extern "C" [[gnu::visibility("default")]]
// Inside the call that reached this hook.
#define LIFEGUARD_SITE (::lifeguard::checker::address_of(__builtin_return_address(0)) - 1)

namespace lifeguard::checker {

// False outside the checked threads, and for libc's and the unwinder's calls on their own behalf.
inline bool is_checked(std::uintptr_t site) { return port.simulating && !image().in_system(site); }

// The log is full, or closed.
void log_slowly(std::uintptr_t address, std::size_t size, bool writes);

[[gnu::always_inline]] inline void log_access(const volatile void* pointer, std::size_t size,
                                              bool writes) {
  const std::uintptr_t address = address_of(pointer);
  if (port.cursor == port.limit || size - 1 >= largest_logged_access) [[unlikely]] {
    return log_slowly(address, size, writes);
  }
  *port.cursor++ = logged_access(address, size, writes);
}

inline void log_read(const volatile void* pointer, std::size_t size) {
  log_access(pointer, size, false);
}
inline void log_write(const volatile void* pointer, std::size_t size) {
  log_access(pointer, size, true);
}

// A bad pointer must fault in the thread that uses it, not in the machine.
inline std::uintptr_t probed(const volatile void* pointer) {
  static_cast<void>(*static_cast<const volatile char*>(pointer) != 0);
  return address_of(pointer);
}

// Logs a read of the string, and returns its length.
std::size_t read_text(const char* text, std::size_t limit = SIZE_MAX);

[[noreturn]] void fail_thread(const char* kind, const char* message, std::uintptr_t site);
[[noreturn]] void refuse(const char* what);
void describe(Action action, const char* text);
// Makes the calls that share some hidden state count as conflicting.
void touch(const void* state, Order order, std::uintptr_t site);

std::uint64_t nanoseconds_in(const timespec& time);

// Locks or unlocks the lock that belongs to an address but occupies no memory.
inline void step_on_phantom(Op op, std::uintptr_t address, std::uintptr_t site) {
  ask({.op = op, .flags = flag::hidden, .site = site, .address = address | phantom_lock});
}

// One wait on a queue, from joining it to waking: unlocks `lock` in between. Answers as Op::park.
struct Wait {
  std::uintptr_t queue = 0;
  std::uintptr_t lock = 0;
  std::uintptr_t site = 0;
  std::uint16_t flags = 0;       // For Op::park.
  std::uint16_t lock_flags = 0;  // For Op::unlock.
  std::uint64_t deadline = 0;
};
int wait_unlocked(const Wait& wait);
// Its three parts.
void join_queue(const Wait& wait);
void unlock_to_wait(const Wait& wait);
int park(const Wait& wait);

// Functions to call later, newest first. The nodes live in the checked heap.
struct Cleanup {
  Cleanup* next;
  void (*function)(void*);
  void* argument;
};

inline void prepend(Cleanup*& list, void (*function)(void*), void* argument) {
  list = new Cleanup{list, function, argument};
}

struct File;

// What libc would keep for the process. It is rolled back with the program's own memory.
struct ProcessState {
  Cleanup* at_exit = nullptr;
  Cleanup* keys = nullptr;  // The argument is the key.
  unsigned keys_made = 0;
  int processors = 2;
  bool started_unchecked_thread = false;
  bool adopts_allocations = false;  // For a moment, libc allocates from the checked heap.
  void* random = nullptr;
  File* files = nullptr;
  char* strtok_position = nullptr;
  tm calendar_time{};
  std::array<char, 32> time_text{};
  void (*explain)(void*, const char*) = nullptr;
  void* explain_context = nullptr;
};
inline constinit ProcessState process;

// Where lifeguard_fail() goes when it is called to explain a failure, as it never returns.
inline std::jmp_buf after_explaining;

constexpr int pretended_process_id = 4000;
inline int pretended_thread_id() { return pretended_process_id + port.thread; }

// Thread-local variables lie at the same distance from every thread's handle.
template <class T>
T& copy_in(pthread_t thread, T& thread_local_variable) {
  return *pointer_to<T>(address_of(&thread_local_variable) - pthread_self() + thread);
}

// Fails the calling thread if the handle names none.
int thread_number(pthread_t handle, std::uintptr_t site);

void after_thread_destructors(void (*function)(void*), void* argument);
void run_thread_destructors();
[[noreturn]] void end_thread(void* result);

}  // namespace lifeguard::checker
