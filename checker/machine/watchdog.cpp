#include "checker/machine/watchdog.hpp"

#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

namespace lifeguard::checker {
namespace {

constexpr int ticks_per_second = 50;

struct Progress {
  std::uint64_t heartbeat = 0;
  int ticks = 0;
  std::array<std::uint64_t, 8> samples{};
};

// A signal handler has no other way to the machine.
struct {
  Machine* machine = nullptr;
  bool (*is_out_of_budget)() = nullptr;
  Progress progress;
} watchdog;

void fail_running_thread(FailureKind kind, const char* message) {
  enter_machine(service::fail,
                {.address = address_of(message), .operand = static_cast<Value>(kind)});
}

// Junk is no valid address, and the processor does not say which address it refused.
bool holds_junk_pointer(const ucontext_t& context) {
  const std::span bytes = arch::registers(context);
  const std::span words(reinterpret_cast<const std::uint64_t*>(bytes.data()), bytes.size() / 8);
  constexpr std::uint64_t either_kind = destroyed_bit * 0x0101010101010101;
  return std::ranges::any_of(words, [](std::uint64_t word) {
    return ((word ^ __lifeguard_junk) & ~either_kind) >> 32 == 0;
  });
}

const char* describe_fault(int signal, const siginfo_t& info, const ucontext_t& context) {
  constexpr std::uintptr_t near_null = 65536;
  const std::uintptr_t address = address_of(info.si_addr);
  if (signal == SIGFPE)
    return "arithmetic error: an integer is divided by zero, or the division overflows";
  if (signal == SIGILL || signal == SIGTRAP)
    return "the program runs into a trap or an illegal instruction";
  const bool is_null = address < near_null && info.si_code != SI_KERNEL;
  if (is_null) return "segmentation fault: a null pointer is followed";
  return holds_junk_pointer(context) ? "segmentation fault: a pointer is followed that was never "
                                       "initialised, or whose object has been destroyed"
                                     : "segmentation fault: an invalid address is accessed";
}

void on_fault(int signal, siginfo_t* info, void* interrupted) {
  Execution& execution = watchdog.machine->execution();
  auto& context = *static_cast<ucontext_t*>(interrupted);
  const std::uintptr_t address = address_of(info->si_addr);
  if (signal == SIGSEGV && execution.world.unprotect(address)) return;
  if (!port.simulating) {
    std::signal(signal, SIG_DFL);
    raise(signal);
    return;
  }
  if (const auto refusal = execution.program.refusal_at(address))
    return arch::go_on_at(context, refusal);
  if (signal == SIGABRT) fail_running_thread(FailureKind::abort, "the program aborts");
  if (signal == SIGSEGV && layout::in_stack(address, port.thread)) {
    fail_running_thread(FailureKind::stack_overflow, "a thread overflows its stack");
  }
  fail_running_thread(FailureKind::crash, describe_fault(signal, *info, context));
}

// A hung thread is set aside while the others run: one of them may race with its loop.
void on_tick(int /*signal*/, siginfo_t* /*info*/, void* interrupted) {
  Machine& machine = *watchdog.machine;
  Progress& progress = watchdog.progress;
  if (machine.heartbeat() != progress.heartbeat) progress = {machine.heartbeat()};
  ++progress.ticks;
  const bool is_out_of_budget = watchdog.is_out_of_budget();
  if (!port.simulating) return;
  if (is_out_of_budget && progress.ticks > ticks_per_second / 10)
    enter_machine(service::out_of_budget, {});

  // The same registers and frames three times over, with no access logged in between.
  const auto& context = *static_cast<const ucontext_t*>(interrupted);
  const std::uintptr_t depth = arch::stack_pointer(context);
  if (const Span stack = machine.execution().slots.stack_of(port.thread); stack.contains(depth)) {
    const std::span registers = arch::registers(context);
    const std::span vectors = arch::vector_registers(context);
    const std::uint64_t sample = hash_of(
        XXH3_64bits(registers.data(), registers.size()),
        XXH3_64bits(vectors.data(), vectors.size()), address_of(port.cursor),
        XXH3_64bits(pointer_to<void>(depth), std::min<std::size_t>(stack.end - depth, 4096)));
    const bool repeats = std::ranges::count(progress.samples, sample) >= 2;
    progress.samples[progress.ticks % progress.samples.size()] = sample;
    if (repeats) hang_thread();
  }
  if (progress.ticks > limits::seconds_between_steps * ticks_per_second) {
    static_assert(limits::seconds_between_steps == 3);
    hang_thread(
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
  const std::uint64_t beat = watchdog.machine->heartbeat();
  const bool stood_still = std::exchange(heartbeat, beat) == beat;
  const bool slept = std::exchange(sleeps, usage.ru_nvcsw) != usage.ru_nvcsw;
  seconds = stood_still && slept && port.simulating ? seconds + 1 : 0;
  if (seconds == limits::seconds_between_steps) {
    hang_thread("a thread blocks in a system call that is not modelled");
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

void watch_checked_threads(Machine& machine, bool (*is_out_of_budget)()) {
  watchdog.machine = &machine;
  watchdog.is_out_of_budget = is_out_of_budget;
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
