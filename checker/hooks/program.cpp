// The program's start and end. Its constructors and destructors are part of every execution.
#include "checker/hooks/program.hpp"

#include <err.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "checker/hooks/cpp/exceptions.hpp"
#include "checker/hooks/imports.hpp"
#include "checker/hooks/judged_output.hpp"
#include "checker/hooks/libc/streams.hpp"
#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/scenario.hpp"
#include "checker/hooks/threads/interruptions.hpp"
#include "checker/hooks/threads/threads.hpp"
#include "checker/port/arch.hpp"

// The linker's bounds of the section that LIFEGUARD_STATE names.
extern "C" [[gnu::visibility("hidden")]] char __start_lifeguard_state[], __stop_lifeguard_state[];

namespace lifeguard::checker {
namespace {

struct {
  int (*main)(int, char**, char**) = nullptr;
  int count = 0;
  char** arguments = nullptr;
} program;

LIFEGUARD_STATE Cleanup* exit_handlers = nullptr;
LIFEGUARD_STATE Cleanup* quick_exit_handlers = nullptr;

[[noreturn]] void exit_at_once(int status) {
  if (!port.simulating) _exit(status);
  const bool excused = is_handling_outside_signal();
  if (!excused) note_program_ends();
  if (!excused) status = status_after_judging_output(status);
  ask(step::exit,
      {.flags = excused ? flag::excused : 0, .operand = static_cast<std::uint8_t>(status)});
  __builtin_unreachable();
}

// A thread that is still running may add one at any time.
const Cleanup* newest_of(Cleanup*& handlers, std::uintptr_t site) {
  if (!port.alone) touch(&handlers, Order::acq_rel, site);
  return handlers;
}

void run_handlers(Cleanup*& handlers) {
  while (const Cleanup* cleanup = newest_of(handlers, 0)) {
    const Cleanup next = *cleanup;
    handlers = next.next;
    delete cleanup;
    next.function(next.argument);
  }
}

[[noreturn]] void exit_in_order(int status) {
  if (is_handling_outside_signal()) exit_at_once(status);
  run_thread_destructors();
  run_handlers(exit_handlers);
  const std::span finalisers = image().finalisers;
  for (std::size_t index = finalisers.size(); index > 0; --index) finalisers[index - 1]();
  use_buffers_at_exit();
  exit_at_once(status);
}

// The program may change its arguments, so it gets a copy on pages that can be rolled back.
char** copy_of_arguments() {
  constexpr std::size_t page = 4096;
  alignas(page) static std::array<char*, 2 * megabyte / sizeof(char*)> room;
  char* next = reinterpret_cast<char*>(room.data() + program.count + 1);
  for (int index = 0; index < program.count; ++index) {
    const std::size_t size = std::strlen(program.arguments[index]) + 1;
    if (address_of(next) + size > address_of(&room + 1))
      refuse("the program's arguments take more than 2 MB");
    room[index] = static_cast<char*>(std::memcpy(next, program.arguments[index], size));
    next += size;
  }
  port.arguments = {address_of(&room), (address_of(next) + page - 1) & -page};
  return room.data();
}

void* run_program(void* /*unused*/) {
  char** const arguments = copy_of_arguments();
  begin_main_thread();
  intercept_terminate();
  open_standard_input();
  const bool sees_main =
      image().is_instrumented(arch::main_behind(reinterpret_cast<std::uintptr_t>(program.main)));
  if (!sees_main || image().bounds.prebuilt[0] != '\0') {
    log_entry(__builtin_dwarf_cfa(), 1, LogKind::enter_library);
  }
  for (const Image::Initialiser initialise : image().initialisers)
    initialise(program.count, arguments, environ);
  if (sees_main) log_entry(__builtin_dwarf_cfa(), 1, LogKind::unwound);
  exit_in_order(program.main(program.count, arguments, environ));
}

int add_handler(Cleanup*& handlers, void (*function)(void*), void* argument, std::uintptr_t site) {
  // The order of registration is the order of destruction.
  newest_of(handlers, site);
  if (!interruptions_of(0).is_live) require(feature::last_thread_exits);
  prepend(handlers, function, argument);
  return 0;
}

}  // namespace

CheckedProgram hook_program(int (*main)(int, char**, char**), int count, char** arguments) {
  program = {main, count, arguments};
  replace_imports();
  // A struct tm points at its zone's name, which must be at one address in every process of a job.
  tzset();
  return {run_program,
          {address_of(__start_lifeguard_state), address_of(__stop_lifeguard_state)},
          is_interruption_due,
          rank_of,
          reword_failure,
          refusal_at};
}

void exit_if_last_thread() {
  const auto is_programs = [](Image::Finaliser finalise) {
    return image().is_instrumented(reinterpret_cast<std::uintptr_t>(finalise));
  };
  if (port.thread == 0 &&
      (exit_handlers != nullptr || std::ranges::any_of(image().finalisers, is_programs))) {
    if (port.alone) exit_in_order(0);
    require(feature::last_thread_exits);
  }
  if (!has_feature(feature::last_thread_exits)) return;
  touch(&program, Order::relaxed, 0);
  thread_attributes.has_ended = true;
  for (int thread = 0; thread < threads_started(); ++thread) {
    if (interruptions_of(thread).is_live && !copy_in(thread, thread_attributes).has_ended)
      return release(&program);
  }
  acquire(&program);
  exit_in_order(0);
}

void set_program_arguments(int count, char** arguments) {
  program = {program.main, count, arguments};
}

LIFEGUARD_HOOK int __cxa_atexit(void (*function)(void*), void* argument,
                                void* /*module*/) noexcept {
  if (!is_checked(LIFEGUARD_SITE) || image().runtime.contains(address_of(argument))) return 0;
  return add_handler(exit_handlers, function, argument, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, __cxa_at_quick_exit, (void (*function)(void*))) {
  return add_handler(quick_exit_handlers, function, nullptr, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(void, exit, (int status)) { exit_in_order(status); }
LIFEGUARD_MODEL(void, _exit, (int status)) { exit_at_once(status); }
LIFEGUARD_ALIAS(_Exit, _exit);
LIFEGUARD_MODEL(void, quick_exit, (int status)) {
  run_handlers(quick_exit_handlers);
  exit_at_once(status);
}

// The process never forks, so the handlers never run.
LIFEGUARD_MODEL(int, __register_atfork, ()) { return 0; }

// libc's own would exit behind the checker's back.
#define LIFEGUARD_WARN_AND_EXIT(name, warn)                            \
  LIFEGUARD_MODEL(void, name, (int status, const char* format, ...)) { \
    va_list values;                                                    \
    va_start(values, format);                                          \
    warn(format, values);                                              \
    va_end(values);                                                    \
    exit_in_order(status);                                             \
  }
LIFEGUARD_WARN_AND_EXIT(err, vwarn)
LIFEGUARD_WARN_AND_EXIT(errx, vwarnx)

LIFEGUARD_HOOK void abort() noexcept {
  if (port.simulating && is_handling_outside_signal()) exit_at_once(0);
  fail_thread(FailureKind::abort, "the program calls abort()", LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(void, __assert_fail, (const char* condition)) {
  fail_thread(FailureKind::assertion, formatted("assert(%s) fails", condition), LIFEGUARD_SITE);
}

// std::__glibcxx_assert_fail().
LIFEGUARD_MODEL(void, _ZSt21__glibcxx_assert_failPKciS0_S0_,
                (const char* /*file*/, int /*line*/, const char* /*function*/,
                 const char* condition)) {
  fail_thread(FailureKind::crash,
              formatted("a precondition of the standard library does not hold: %s", condition),
              LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
