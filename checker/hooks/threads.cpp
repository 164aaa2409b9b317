// Starting, joining and ending threads, and what each thread keeps for itself.
#include <pthread.h>
#include <unwind.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "checker/hooks/cancellation.hpp"
#include "checker/hooks/hook.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

struct Specific {
  Specific* next;
  pthread_key_t key;
  void* value;
};

using Name = std::array<char, 16>;

thread_local Cleanup* thread_destructors = nullptr;
thread_local Specific* specifics = nullptr;
thread_local Name thread_name{};

// std::thread passes an object whose third virtual function is the user's code.
bool is_instrumented(void* (*function)(void*), void* argument) {
  auto entry = reinterpret_cast<std::uintptr_t>(function);
  if (image().standard_library.contains(entry))
    entry = (*static_cast<std::uintptr_t**>(argument))[2];
  return image().program.contains(entry) || image().runtime.contains(entry) || entry == 0;
}

Specific* find_specific(pthread_key_t key) {
  Specific* specific = specifics;
  while (specific != nullptr && specific->key != key) specific = specific->next;
  return specific;
}

void set_specific(pthread_key_t key, void* value) {
  Specific* specific = find_specific(key);
  if (specific == nullptr) specific = specifics = new Specific{specifics, key, nullptr};
  specific->value = value;
}

Cleanup* find_key(pthread_key_t key) {
  Cleanup* entry = process.keys;
  while (entry != nullptr && address_of(entry->argument) != key) entry = entry->next;
  return entry;
}

void run_key_destructors() {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (Specific* specific = specifics; specific != nullptr; specific = specific->next) {
      void* value = std::exchange(specific->value, nullptr);
      const Cleanup* key = find_key(specific->key);
      if (value != nullptr && key != nullptr && key->function != nullptr) key->function(value);
    }
  }
  while (specifics != nullptr) delete std::exchange(specifics, specifics->next);
}

}  // namespace

int thread_number(pthread_t handle, std::uintptr_t site) {
  const int thread = Machine::instance().thread_with(handle);
  if (thread < 0) fail_thread("misuse", "a pthread_t that names no thread is used", site);
  return thread;
}

void after_thread_destructors(void (*function)(void*), void* argument) {
  Cleanup** last = &thread_destructors;
  while (*last != nullptr) last = &(*last)->next;
  prepend(*last, function, argument);
}

void run_thread_destructors() {
  while (Cleanup* first = thread_destructors) {
    const Cleanup cleanup = *first;
    thread_destructors = cleanup.next;
    delete first;
    cleanup.function(cleanup.argument);
  }
}

void end_thread(void* result) {
  run_thread_destructors();
  run_key_destructors();
  ask({.op = Op::finish, .operand = address_of(result)});
  __builtin_unreachable();
}

extern "C" [[gnu::used]] void lifeguard_thread_main() {
  const Value start = port.answer.value;
  const auto function = reinterpret_cast<void* (*)(void*)>(static_cast<std::uintptr_t>(start));
  end_thread(function(pointer_to<void>(static_cast<std::uintptr_t>(start >> 64))));
}

LIFEGUARD_HOOK int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                  void* (*function)(void*), void* argument) noexcept {
  if (!port.simulating) {
    process.started_unchecked_thread = true;
    return LIFEGUARD_LIBC(pthread_create)(handle, attributes, function, argument);
  }
  if (!is_instrumented(function, argument)) {
    refuse(
        "pthread_create in a library that is not instrumented: give its sources to the checker "
        "too");
  }
  int state = PTHREAD_CREATE_JOINABLE;
  std::size_t stack_bytes = 0;
  if (attributes != nullptr) {
    pthread_attr_getdetachstate(attributes, &state);
    pthread_attr_getstacksize(attributes, &stack_bytes);
  }
  log_write(handle, sizeof *handle);
  ask({.op = Op::spawn,
       .flags = state == PTHREAD_CREATE_DETACHED ? flag::detached : std::uint16_t{0},
       .site = LIFEGUARD_SITE,
       .address = probed(handle),
       .other = stack_bytes,
       .operand = reinterpret_cast<std::uintptr_t>(function),
       .expected = address_of(argument)});
  return 0;
}

LIFEGUARD_HOOK int pthread_join(pthread_t handle, void** result) {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_join)(handle, result);
  const std::uintptr_t thread = thread_number(handle, LIFEGUARD_SITE);
  if (handle == pthread_self()) return EDEADLK;
  set_joining(true, LIFEGUARD_SITE);
  const Value returned = ask({.op = Op::join, .site = LIFEGUARD_SITE, .other = thread});
  set_joining(false, LIFEGUARD_SITE);
  if (result != nullptr) {
    log_write(result, sizeof *result);
    *result = pointer_to<void>(static_cast<std::uintptr_t>(returned));
  }
  return 0;
}

LIFEGUARD_HOOK int pthread_detach(pthread_t handle) noexcept {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_detach)(handle);
  ask({.op = Op::detach,
       .other = static_cast<std::uintptr_t>(thread_number(handle, LIFEGUARD_SITE))});
  return 0;
}

// Unwinds as glibc does, so that destructors and cleanup handlers run.
LIFEGUARD_HOOK void pthread_exit(void* result) {
  const auto stop = [](int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*kind*/,
                       _Unwind_Exception* exception, _Unwind_Context* /*context*/, void* returned) {
    if ((actions & _UA_END_OF_STACK) == 0) return _URC_NO_REASON;
    delete exception;
    end_thread(returned);
  };
  auto* exception = new _Unwind_Exception{};
  exception->exception_cleanup = [](_Unwind_Reason_Code /*reason*/, _Unwind_Exception* /*caught*/) {
    fail_thread("abort", "pthread_exit is caught by catch (...) and not rethrown", 0);
  };
  _Unwind_ForcedUnwind(exception, stop, result);
  end_thread(result);
}

LIFEGUARD_HOOK int __cxa_thread_atexit_impl(void (*function)(void*), void* argument,
                                            void* /*module*/) {
  if (port.simulating) prepend(thread_destructors, function, argument);
  return 0;
}

// Keys made before main belong to libc; ours are numbered after its last.
LIFEGUARD_HOOK int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(pthread_key_create)(key, destructor);
  log_write(key, sizeof *key);
  *key = PTHREAD_KEYS_MAX + process.keys_made++;
  prepend(process.keys, destructor, pointer_to<void>(*key));
  return 0;
}

LIFEGUARD_HOOK int pthread_key_delete(pthread_key_t key) noexcept {
  if (Cleanup* entry = find_key(key)) entry->function = nullptr;
  return 0;
}

LIFEGUARD_HOOK void* pthread_getspecific(pthread_key_t key) noexcept {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_getspecific)(key);
  const Specific* specific = find_specific(key);
  return specific == nullptr ? nullptr : specific->value;
}

LIFEGUARD_HOOK int pthread_setspecific(pthread_key_t key, const void* value) noexcept {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_setspecific)(key, value);
  set_specific(key, const_cast<void*>(value));
  return 0;
}

LIFEGUARD_HOOK int __wrap_pthread_setname_np(pthread_t thread, const char* name) {
  if (std::strlen(name) >= sizeof(Name)) return ERANGE;
  std::strncpy(copy_in(thread, thread_name).data(), name, sizeof(Name) - 1);
  if (thread == pthread_self()) describe(Action::name, name);
  return 0;
}

LIFEGUARD_HOOK int __wrap_pthread_getname_np(pthread_t thread, char* name, std::size_t size) {
  if (size < sizeof(Name)) return ERANGE;
  std::memcpy(name, copy_in(thread, thread_name).data(), sizeof(Name));
  return 0;
}

// The search already tries every schedule that these could bring about.
LIFEGUARD_HOOK int __wrap_pthread_setaffinity_np() { return 0; }
LIFEGUARD_HOOK int __wrap_pthread_setschedparam() { return 0; }
LIFEGUARD_HOOK int __wrap_sched_setaffinity() { return 0; }
LIFEGUARD_HOOK int __wrap_setpriority() { return 0; }

}  // namespace lifeguard::checker
