// Starting, joining and ending threads.
#include "checker/hooks/threads/threads.hpp"

#include <unwind.h>

#include <algorithm>
#include <utility>

#include "checker/hooks/imports.hpp"
#include "checker/hooks/os/time.hpp"
#include "checker/hooks/program.hpp"
#include "checker/hooks/scenario.hpp"
#include "checker/hooks/threads/interruptions.hpp"
#include "checker/hooks/threads/locks.hpp"

namespace lifeguard::checker {
namespace {

LIFEGUARD_STATE int thread_count = 1;
bool has_unchecked_thread = false;

thread_local Cleanup* thread_destructors = nullptr;

// std::thread passes an object whose third virtual function is the user's code.
std::uintptr_t entry_of(void* (*function)(void*), void* argument) {
  const auto entry = reinterpret_cast<std::uintptr_t>(function);
  return image().standard_library.contains(entry) ? (*static_cast<std::uintptr_t**>(argument))[2]
                                                  : entry;
}

[[noreturn]] void end_thread(void* result) {
  if (own_interruptions().cancel_at_once) ask(step::pause);
  disable_cancellation();
  run_thread_destructors();
  run_key_destructors();
  abandon_robust_mutexes();
  // A stack that the program provides is in use up to here.
  if (const ThreadAttributes& own = thread_attributes; own.stack_address != 0)
    log_write(pointer_to<void>(own.stack_address + own.stack_bytes - 1), 1);
  exit_if_last_thread();
  end_interruptions();
  ask(step::finish, {.operand = address_of(result)});
  __builtin_unreachable();
}

ThreadAttributes attributes_for_child(const pthread_attr_t* given) {
  ThreadAttributes child{.name = thread_attributes.name,
                         .affinity = thread_attributes.affinity,
                         .policy = thread_attributes.policy,
                         .priority = thread_attributes.priority,
                         .niceness = thread_attributes.niceness};
  if (given == nullptr) return child;
  use_attributes(given);
  log_read(given, sizeof *given);
  int value = 0;
  pthread_attr_getdetachstate(given, &value);
  child.detached = value == PTHREAD_CREATE_DETACHED;
  void* stack = nullptr;
  std::size_t stack_bytes = 0;
  pthread_attr_getstack(given, &stack, &stack_bytes);
  child.stack_address = address_of(stack) + stack_bytes == 0 ? 0 : address_of(stack);
  child.stack_bytes = std::min<std::size_t>(stack_bytes, UINT32_MAX);
  cpu_set_t processors;
  pthread_attr_getaffinity_np(given, sizeof processors, &processors);
  if (CPU_COUNT(&processors) != CPU_SETSIZE) child.affinity = processors.__bits[0];
  if (pthread_attr_getinheritsched(given, &value); value == PTHREAD_EXPLICIT_SCHED) {
    sched_param scheduling{};
    pthread_attr_getschedpolicy(given, &value);
    pthread_attr_getschedparam(given, &scheduling);
    child.policy = value;
    child.priority = scheduling.sched_priority;
  }
  return child;
}

// Answers the thread's number, and its handle in the top half.
Value spawn(void* (*function)(void*), void* argument, Request request) {
  request.operand = reinterpret_cast<std::uintptr_t>(function);
  request.expected = address_of(argument);
  const Value child = ask(step::spawn, request);
  thread_count = std::max(thread_count, static_cast<int>(child) + 1);
  return child;
}

struct FoundThread {
  int number;
  bool is_joined;
  bool is_detached;
};

FoundThread find_thread(pthread_t handle, std::uintptr_t site) {
  const Value answer = ask(service::find_thread, {.other = handle});
  if (static_cast<int>(answer) < 0)
    fail_thread(FailureKind::misuse, "a pthread_t that names no thread is used", site);
  return {static_cast<int>(answer), (answer >> 64 & 1) != 0, answer >> 65 != 0};
}

int join(pthread_t handle, void** result, Deadline deadline, std::uintptr_t site) {
  void* returned = nullptr;
  const int error = join_thread(handle, returned, deadline, site);
  if (error == 0) write_value(result, returned);
  return error;
}

}  // namespace

int join_thread(pthread_t handle, void*& result, Deadline deadline, std::uintptr_t site) {
  const std::uintptr_t thread = find_thread(handle, site).number;
  if (handle == port.handle) return EDEADLK;
  if (deadline.error != 0) return deadline.error;
  end_if_cancelled();
  const Value answer = ask(step::join, {.flags = deadline.flags | flag::cancellable,
                                        .site = site,
                                        .other = thread,
                                        .deadline = deadline.time});
  result = pointer_to<void>(static_cast<std::uintptr_t>(answer >> 64));
  return static_cast<int>(answer);
}

void begin_main_thread() {
  if (has_unchecked_thread)
    refuse("pthread_create in a library that is not instrumented, before main starts");
  begin_interruptions(0);
}

int thread_number(pthread_t handle, std::uintptr_t site) {
  const FoundThread thread = find_thread(handle, site);
  if (thread.is_joined)
    fail_thread(FailureKind::misuse, "a pthread_t is used after its thread was joined", site);
  return identified(thread.number);
}

int fail_if_detached(pthread_t handle, std::uintptr_t site) {
  if (!find_thread(handle, site).is_detached) return 0;
  fail_thread(FailureKind::misuse, "a pthread_t is used after its detached thread has ended", site);
}

int threads_started() { return thread_count; }

void start_daemon(void* (*function)(void*), void* argument, std::uintptr_t site) {
  spawn(function, argument, {.flags = flag::daemon | flag::detached, .site = site});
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

// Apart, because the liveness analysis cannot see that end_thread() never returns. It would keep
// the argument alive, and threads that ignore theirs would not be twins.
[[gnu::noinline]] static void* run_thread_function() {
  const Value start = port.answer.value;
  const auto function = reinterpret_cast<void* (*)(void*)>(static_cast<std::uintptr_t>(start));
  offer_switch(0);
  return function(pointer_to<void>(static_cast<std::uintptr_t>(start >> 64)));
}

extern "C" [[gnu::used]] void lifeguard_thread_main() { end_thread(run_thread_function()); }

LIFEGUARD_HOOK int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                  void* (*function)(void*), void* argument) noexcept {
  if (!port.simulating) {
    has_unchecked_thread |= !image().runtime.contains(reinterpret_cast<std::uintptr_t>(function));
    return LIFEGUARD_LIBC(pthread_create)(handle, attributes, function, argument);
  }
  const std::uintptr_t site = LIFEGUARD_SITE;
  refuse_if_prebuilt(site);
  refuse_if_prebuilt(entry_of(function, argument));
  if (has_fault(Fault::thread_start, site)) return EAGAIN;
  const ThreadAttributes given = attributes_for_child(attributes);
  // glibc stores the handle before the thread starts.
  log_write(handle, sizeof *handle);
  const Value child = spawn(function, argument,
                            {.flags = given.detached ? flag::detached : 0,
                             .site = site,
                             .address = probed(handle),
                             .other = given.stack_bytes});
  *handle = static_cast<pthread_t>(child >> 64);
  note_new_rank(copy_in(static_cast<int>(child), thread_attributes) = given);
  begin_interruptions(static_cast<int>(child));
  offer_switch(site);
  return 0;
}

LIFEGUARD_HOOK int pthread_join(pthread_t handle, void** result) {
  return port.simulating ? join(handle, result, {}, LIFEGUARD_SITE)
                         : LIFEGUARD_LIBC(pthread_join)(handle, result);
}
LIFEGUARD_MODEL(int, pthread_tryjoin_np, (pthread_t handle, void** result)) {
  return join(handle, result, {.flags = flag::attempt}, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, pthread_timedjoin_np,
                (pthread_t handle, void** result, const timespec* time)) {
  return join(handle, result, deadline_at(CLOCK_REALTIME, time), LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, pthread_clockjoin_np,
                (pthread_t handle, void** result, clockid_t clock, const timespec* time)) {
  return join(handle, result, deadline_at(clock, time), LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int pthread_detach(pthread_t handle) noexcept {
  if (!port.simulating) return LIFEGUARD_LIBC(pthread_detach)(handle);
  ask(service::detach,
      {.other = static_cast<std::uintptr_t>(thread_number(handle, LIFEGUARD_SITE))});
  return 0;
}

LIFEGUARD_MODEL(pthread_t, pthread_self, ()) {
  identified(port.thread);
  return port.handle;
}
LIFEGUARD_ALIAS(thrd_current, pthread_self);

// Unwinds as glibc does, so that destructors and cleanup handlers run.
LIFEGUARD_HOOK void pthread_exit(void* result) {
  const auto stop = [](int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*kind*/,
                       _Unwind_Exception* exception, _Unwind_Context* /*context*/, void* returned) {
    if ((actions & _UA_END_OF_STACK) == 0) return _URC_NO_REASON;
    delete exception;
    log_entry(pointer_to<void>(layout::slot(port.thread) + layout::stack_top), 1, LogKind::unwound);
    end_thread(returned);
  };
  disable_cancellation();
  auto* exception = new _Unwind_Exception{};
  exception->exception_cleanup = [](_Unwind_Reason_Code /*reason*/, _Unwind_Exception* /*caught*/) {
    fail_thread(FailureKind::abort, "pthread_exit is caught by catch (...) and not rethrown", 0);
  };
  _Unwind_ForcedUnwind(exception, stop, result);
  end_thread(result);
}

// What pthread_cleanup_push() leaves to run, in C.
struct CleanupFrame {
  void (*function)(void*);
  void* argument;
  int runs;
};
LIFEGUARD_LOGGED(void, __pthread_cleanup_routine, (const CleanupFrame* frame)) {
  if (frame->runs != 0) frame->function(frame->argument);
}

LIFEGUARD_HOOK int __cxa_thread_atexit_impl(void (*function)(void*), void* argument,
                                            void* /*module*/) {
  if (port.simulating) prepend(thread_destructors, function, argument);
  return 0;
}

}  // namespace lifeguard::checker
