// What every hook uses.
//
// A hook replaces a function in one of two ways. LIFEGUARD_MODEL takes the place of an import, so
// it never replaces a function that the program defines. LIFEGUARD_HOOK is exported under the name
// itself: that is for what libc does not have, and for what libraries call before main() starts.
#pragma once

#include <pthread.h>
#include <sys/epoll.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string_view>
#include <type_traits>

#include "checker/base/event.hpp"
#include "checker/port/image.hpp"
#include "checker/port/libc.hpp"
#include "checker/port/port.hpp"

#define LIFEGUARD_HOOK extern "C" [[gnu::visibility("default")]]

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a parameter list.
#define LIFEGUARD_MODEL_FOR(callers, Result, name, parameters)                 \
  static Result model_##name parameters;                                       \
  static const Model registered_##name(#name, model_##name, Callers::callers); \
  static Result model_##name parameters
// NOLINTEND(bugprone-macro-parentheses)
#define LIFEGUARD_MODEL(Result, name, parameters) LIFEGUARD_MODEL_FOR(all, Result, name, parameters)
// For a model that only adds what the function reads and writes, which libstdc++'s calls do
// without.
#define LIFEGUARD_LOGGED(Result, name, parameters) \
  LIFEGUARD_MODEL_FOR(program, Result, name, parameters)
#define LIFEGUARD_ALIAS(alias, name) \
  static const Model registered_##alias(#alias, model_##name, registered_##name.callers)

// Marks a variable that is hashed and rolled back with the program's own memory.
#define LIFEGUARD_STATE [[gnu::section("lifeguard_state")]] constinit

// Inside the call that reached this hook.
#define LIFEGUARD_SITE (::lifeguard::checker::address_of(__builtin_return_address(0)) - 1)

namespace lifeguard::checker {

enum class Callers : bool { program, all };

struct Model {
  template <class Function>
  Model(std::string_view of_name, Function* its_function, Callers for_callers)
      : name(of_name),
        function(reinterpret_cast<void*>(its_function)),
        callers(for_callers),
        next(first) {
    first = this;
  }

  static inline const Model* first = nullptr;
  std::string_view name;
  void* function;
  Callers callers;
  const Model* next;
};

// False outside the checked threads, and for libc's and the unwinder's calls on their own behalf.
inline bool is_checked(std::uintptr_t site) { return port.simulating && !image().in_system(site); }

// Runs the handler or ends the thread, and then takes the step after all or answers EINTR.
Value resume_after_interruption();

[[gnu::always_inline]] inline Value ask(const Handler& handler, const Request& request = {}) {
  if (!port.simulating) [[unlikely]] {
    return 0;
  }
  enter_machine(handler, request);
  return port.answer.interrupted ? resume_after_interruption() : port.answer.value;
}

// The log is full, or closed. `site` is given if the program's own code makes the access.
void log_slowly(std::uintptr_t address, std::size_t size, LogKind kind, std::uintptr_t site = 0);

[[gnu::always_inline]] inline void log_entry(const volatile void* pointer, std::size_t size,
                                             LogKind kind) {
  if (port.cursor == port.limit || size - 1 >= largest_log_entry) [[unlikely]] {
    return log_slowly(address_of(pointer), size, kind);
  }
  *port.cursor++ = {address_of(pointer), size, kind};
}

// The last few that the hooks have made for the program. They are no part of any state.
struct RecentWrites {
  struct Write {
    Span bytes;
    std::uint64_t step = 0;
  };
  std::array<Write, 8> all{};
  std::size_t count = 0;
};
inline constinit RecentWrites recent_writes;

// Log a write after making it, so that a schedule shows the new value.
inline void log_read(const volatile void* pointer, std::size_t size) {
  log_entry(pointer, size, LogKind::read);
}
inline void log_write(const volatile void* pointer, std::size_t size) {
  recent_writes.all[recent_writes.count++ % recent_writes.all.size()] = {
      {address_of(pointer), address_of(pointer) + size}, port.steps};
  log_entry(pointer, size, LogKind::write);
}

// Call when the program computes with an address, or with bytes that may be those of one.
inline void note_number(std::uintptr_t address) {
  if (layout::in_slots(address)) log_entry(pointer_to<void>(address), 1, LogKind::as_number);
}
void note_numbers(const volatile void* data, std::size_t size);

// Fails if a part of the data, in units of this many bytes, is uninitialised or destroyed.
void use_data(const volatile void* data, std::size_t size, std::size_t unit);
// The same for a word of which only some bits were written, as by `events |= POLLIN`.
LIFEGUARD_HOOK void __lifeguard_bits_used(const void* at, std::uint64_t value, std::uint64_t used);

// Those of a thread, a lock or the like, which may be null. Initialising any sets its first int.
inline void use_attributes(const void* attributes) {
  if (attributes == nullptr) return;
  log_read(attributes, sizeof(int));
  use_data(attributes, sizeof(int), sizeof(int));
}

void fill_as_destroyed(void* bytes, std::size_t size);

// Logs a read of the string, and returns its length.
std::size_t read_text(const char* text, std::size_t limit = SIZE_MAX);

// Fails the thread if a call's target shares a byte with its source.
void forbid_overlap(const void* to, std::size_t written, const void* from, std::size_t read);

template <class T>
T read_value(const T* from) {
  const T value = *from;
  log_read(from, sizeof(T));
  // Padding, and the rest of a union, may be left as it is.
  if constexpr (std::has_unique_object_representations_v<T> && !std::is_same_v<T, epoll_event>) {
    use_data(from, sizeof(T), std::min(sizeof(T), sizeof(int)));
  }
  if constexpr (std::is_integral_v<T>) __lifeguard_bits_used(from, value, UINT64_MAX);
  return value;
}

// Does nothing if the caller does not want the value.
template <class T>
void write_value(T* to, const std::remove_volatile_t<T>& value) {
  if (to == nullptr) return;
  *to = value;
  log_write(to, sizeof value);  // NOLINT(bugprone-sizeof-expression): it may be a pointer.
}

// A bad pointer must fault in the thread that uses it, not in the machine.
inline std::uintptr_t probed(const volatile void* pointer) {
  static_cast<void>(*static_cast<const volatile char*>(pointer) != 0);
  return address_of(pointer);
}

[[noreturn]] void fail_thread(FailureKind kind, const char* message, std::uintptr_t site,
                              const char* label = nullptr);

// Call before writing that many bytes: a length that has wrapped below zero would wipe the checker.
inline void check_length(std::size_t size, std::uintptr_t site = 0) {
  if (size > INT32_MAX) [[unlikely]] {
    fail_thread(FailureKind::out_of_bounds, "a length is negative, or far beyond any object", site);
  }
}
[[noreturn]] void refuse(const char* what);
void spoil_proof(const char* why);
// Formats like printf, into a buffer that is no part of any state and lasts until the next call.
[[gnu::format(printf, 1, 2)]] const char* formatted(const char* format, ...);
void describe(Action action, const char* text);

inline bool has_feature(Features feature) { return (port.features & feature) != 0; }
inline void require(Features needed) {
  if ((port.features & needed) != needed) ask(service::require, {.operand = needed});
}
// Returns a number below count. The search tries each.
int choose(int count, std::uintptr_t site);
// The search tries both answers, and true counts as a spurious event.
inline bool happens_spuriously(std::uintptr_t site) {
  return ask(step::choose, {.flags = flag::hidden | flag::spurious, .site = site, .operand = 1}) !=
         0;
}

// The steps that share some hidden state. After either, the hook may use it until its next step.
void touch(const void* state, Order order, std::uintptr_t site);

struct Await {
  const char* call;  // Names it in a deadlock.
  const void* state;
  std::uintptr_t site;
  std::uint32_t flags = 0;  // flag::attempt, flag::timed and those about interruptions.
  std::uint64_t deadline = 0;
};

// Waits until may_go_on() holds, and orders nothing. Answers 0, EAGAIN, ETIMEDOUT or EINTR. The
// test runs outside every thread, so it must only read, and not from thread-local variables.
template <class Test>
int await(const Await& wait, const Test& may_go_on) {
  const Guard guard = [](const void* test) {
    const auto answer = (*static_cast<const Test*>(test))();
    if constexpr (std::is_same_v<decltype(answer), const bool>) {
      return answer ? Readiness::ready : Readiness::blocked;
    } else {
      return answer;
    }
  };
  return static_cast<int>(ask(step::await, {.flags = wait.flags,
                                            .order = Order::relaxed,
                                            .site = wait.site,
                                            .address = address_of(wait.state) | phantom_lock,
                                            .other = reinterpret_cast<std::uintptr_t>(guard),
                                            .deadline = wait.deadline,
                                            .operand = address_of(&may_go_on),
                                            .expected = address_of(wait.call)}));
}

// What the thread has done so far happens before what follows a later acquire() of the same state.
inline void release(const void* state) {
  ask(service::release, {.address = address_of(state) | phantom_bits});
}
inline void acquire(const void* state) {
  ask(service::acquire, {.address = address_of(state) | phantom_bits});
}

// Locks or unlocks the lock that belongs to an address but occupies no memory.
inline void step_on_phantom(const Handler& lock_or_unlock, std::uintptr_t address,
                            std::uintptr_t site) {
  ask(lock_or_unlock, {.flags = flag::hidden, .site = site, .address = address | phantom_lock});
}

// As a system call answers.
inline int fail_with(int error) {
  errno = error;
  return -1;
}
inline int with_errno(int error) { return error == 0 ? 0 : fail_with(error); }

// State that most programs never need is made on first use, in the checked heap.
template <class T>
T& made_on_demand(T*& pointer) {
  if (pointer == nullptr) pointer = new T();
  return *pointer;
}

// Thread-local variables lie at the same place in every thread's slot.
template <class T>
T& copy_in(int thread, T& thread_local_variable) {
  return *pointer_to<T>(layout::slot(thread) +
                        address_of(&thread_local_variable) % layout::slot_bytes);
}

// Functions to call later, newest first. The nodes live in the checked heap.
struct Cleanup {
  Cleanup* next;
  void (*function)(void*);
  void* argument;
};

inline void prepend(Cleanup*& list, void (*function)(void*), void* argument) {
  list = new Cleanup{list, function, argument};
}

// Call when the program learns or uses who a thread is, which tells it apart from its twins.
inline int identified(int thread) {
  note_number(layout::slot(thread));
  return thread;
}

constexpr int pretended_process_id = 4000;
inline int pretended_thread_id() { return pretended_process_id + identified(port.thread); }

}  // namespace lifeguard::checker
