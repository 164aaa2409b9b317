// The program's start and end. Its constructors and destructors are part of every execution.
#include <err.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cassert>
#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <ranges>
#include <string>

#include "checker/driver/supervise.hpp"
#include "checker/hooks/exceptions.hpp"
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

struct {
  int (*main)(int, char**, char**) = nullptr;
  int count = 0;
  char** arguments = nullptr;
} program;

[[noreturn]] void exit_at_once(int status) {
  if (!port.simulating) _exit(status);
  ask({.op = Op::exit, .operand = static_cast<std::uint8_t>(status)});
  __builtin_unreachable();
}

[[noreturn]] void exit_in_order(int status) {
  run_thread_destructors();
  while (const Cleanup* cleanup = process.at_exit) {
    process.at_exit = cleanup->next;
    cleanup->function(cleanup->argument);
  }
  const std::span finalisers = image().finalisers;
  for (std::size_t index = finalisers.size(); index > 0; --index) finalisers[index - 1]();
  exit_at_once(status);
}

void* run_program(void* /*unused*/) {
  if (process.started_unchecked_thread) {
    refuse("pthread_create in a library that is not instrumented, before main starts");
  }
  intercept_terminate();
  for (const Image::Initialiser initialise : image().initialisers) {
    initialise(program.count, program.arguments, environ);
  }
  exit_in_order(program.main(program.count, program.arguments, environ));
}

void explain_failure(const char* kind) {
  if (process.explain != nullptr && setjmp(after_explaining) == 0)
    process.explain(process.explain_context, kind);
}

}  // namespace

LIFEGUARD_HOOK int __libc_start_main(int (*main)(int, char**, char**), int count,
                                     char** arguments) {
  program = {main, count, arguments};
  _exit(
      supervise({run_program, {address_of(&process), address_of(&process + 1)}, explain_failure}));
}

LIFEGUARD_HOOK int __cxa_atexit(void (*function)(void*), void* argument,
                                void* /*module*/) noexcept {
  if (!is_checked(LIFEGUARD_SITE) || image().runtime.contains(address_of(argument))) return 0;
  // The order of registration is the order of destruction.
  if (!port.alone) touch(&process.at_exit, Order::acq_rel, LIFEGUARD_SITE);
  prepend(process.at_exit, function, argument);
  return 0;
}

LIFEGUARD_HOOK void __wrap_exit(int status) { exit_in_order(status); }
LIFEGUARD_HOOK void __wrap__exit(int status) { exit_at_once(status); }
LIFEGUARD_HOOK [[gnu::alias("__wrap__exit")]] decltype(__wrap__exit) __wrap__Exit,
    __wrap_quick_exit;

// libc's own would exit behind the checker's back.
#define LIFEGUARD_WARN_AND_EXIT(name, warn)                                \
  LIFEGUARD_HOOK void __wrap_##name(int status, const char* format, ...) { \
    va_list values;                                                        \
    va_start(values, format);                                              \
    warn(format, values);                                                  \
    va_end(values);                                                        \
    exit_in_order(status);                                                 \
  }
LIFEGUARD_WARN_AND_EXIT(err, vwarn)
LIFEGUARD_WARN_AND_EXIT(errx, vwarnx)

LIFEGUARD_HOOK void abort() noexcept {
  fail_thread("abort", "the program calls abort()", LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __wrap___assert_fail(const char* condition, const char* /*file*/,
                                         unsigned /*line*/, const char* /*function*/) {
  static std::string message;
  {
    const Unchecked unchecked;
    message = fmt::format("assert({}) fails", condition);
  }
  fail_thread("assertion", message.c_str(), LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
