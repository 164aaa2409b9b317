#include "checker/runtime/signals.hpp"

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "checker/runtime/hidden_atomics.hpp"
#include "checker/runtime/layout.hpp"
#include "checker/runtime/libc.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

constexpr int ticks_per_second = 50;

struct Watchdog {
  std::uint64_t heartbeat = 0;
  int ticks = 0;
  std::array<std::uint64_t, 8> samples{};
} watchdog;

void abandon_thread(Op op, const char* kind, const char* message) {
  ask({.op = op, .address = address_of(message), .other = address_of(kind)});
}

const char* describe_fault(int signal, std::uintptr_t address) {
  constexpr std::uintptr_t near_null = 65536;
  switch (signal) {
    case SIGFPE:
      return "arithmetic error: an integer is divided by zero, or the division overflows";
    case SIGILL:
    case SIGTRAP:
      return "the program runs into a trap or an illegal instruction";
    default:
      return address < near_null ? "segmentation fault: a null pointer is followed"
                                 : "segmentation fault: an invalid address is accessed";
  }
}

void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  Machine& machine = Machine::instance();
  const std::uintptr_t address = address_of(info->si_addr);
  if (signal == SIGSEGV && machine.world().unprotect(address)) return;
  if (!port.simulating) {
    std::signal(signal, SIG_DFL);
    raise(signal);
    return;
  }
  if (signal == SIGILL && is_hidden_atomic(address)) {
    abandon_thread(Op::unsupported, nullptr,
                   "the program runs an atomic instruction in inline assembly or in a function "
                   "that is not instrumented: use the standard atomics or the __atomic builtins");
  }
  if (signal == SIGABRT) abandon_thread(Op::fail, "abort", "the program aborts");
  if (signal == SIGSEGV && layout::in_stack(address, port.thread)) {
    abandon_thread(Op::fail, "stack-overflow", "a thread overflows its stack");
  }
  abandon_thread(Op::fail, "crash", describe_fault(signal, address));
}

// A hung thread is set aside while the others run: one of them may race with its loop.
void on_tick(int /*signal*/, siginfo_t* /*info*/, void* interrupted) {
  Machine& machine = Machine::instance();
  if (machine.heartbeat() != watchdog.heartbeat) watchdog = {machine.heartbeat()};
  ++watchdog.ticks;
  if (!port.simulating) return;

  // The same registers and frames three times over, with no access logged in between.
  const auto& context = *static_cast<const ucontext_t*>(interrupted);
  const std::uintptr_t depth = arch::stack_pointer(context);
  if (const Span stack = machine.stack_of(port.thread); stack.contains(depth)) {
    const std::span registers = arch::registers(context);
    const std::span vectors = arch::vector_registers(context);
    const std::uint64_t sample = hash_of(
        XXH3_64bits(registers.data(), registers.size()),
        XXH3_64bits(vectors.data(), vectors.size()), address_of(port.cursor),
        XXH3_64bits(pointer_to<void>(depth), std::min<std::size_t>(stack.end - depth, 4096)));
    const bool repeats = std::ranges::count(watchdog.samples, sample) >= 2;
    watchdog.samples[watchdog.ticks % watchdog.samples.size()] = sample;
    if (repeats) abandon_thread(Op::hang, nullptr, nullptr);
  }
  if (watchdog.ticks > limits::seconds_between_steps * ticks_per_second) {
    static_assert(limits::seconds_between_steps == 3);
    abandon_thread(Op::hang, nullptr,
                   "a thread computes or prints for more than 3 seconds with no synchronisation: "
                   "it may be in an endless loop, or its output may be endless");
  }
}

// A system call that blocks uses no processor time, so on_tick() never sees it.
void on_second(int /*signal*/, siginfo_t* /*info*/, void* /*interrupted*/) {
  static std::uint64_t heartbeat = 0;
  static long sleeps = 0;
  static int seconds = 0;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  const std::uint64_t beat = Machine::instance().heartbeat();
  const bool stood_still = std::exchange(heartbeat, beat) == beat;
  const bool slept = std::exchange(sleeps, usage.ru_nvcsw) != usage.ru_nvcsw;
  seconds = stood_still && slept && port.simulating ? seconds + 1 : 0;
  if (seconds == limits::seconds_between_steps) {
    abandon_thread(Op::hang, nullptr, "a thread blocks in a system call that is not modelled");
  }
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  // A handler that abandons its thread never returns to unblock anything.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void watch_checked_threads() {
  constexpr std::size_t stack_bytes = megabyte;
  const stack_t stack{reserve_pages<char>(stack_bytes), 0, stack_bytes};
  sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    handle(signal, on_fault);
  }
  handle(SIGPROF, on_tick);
  constexpr timeval tick{0, 1'000'000 / ticks_per_second};
  constexpr itimerval timer{tick, tick};
  setitimer(ITIMER_PROF, &timer, nullptr);
  handle(SIGALRM, on_second);
  constexpr itimerval each_second{{1, 0}, {1, 0}};
  setitimer(ITIMER_REAL, &each_second, nullptr);
}

}  // namespace lifeguard::checker
