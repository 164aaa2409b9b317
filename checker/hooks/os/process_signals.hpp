// What the process keeps about signals. signals.cpp delivers them, signal_calls.cpp models the
// calls, and outside_signals.cpp sends those that come from a user.
#pragma once

#include <csignal>
#include <list>
#include <map>
#include <optional>

#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {

constexpr SignalSet only(int signal) { return SignalSet{1} << (signal - 1); }
constexpr SignalSet unblockable = only(SIGKILL) | only(SIGSTOP);
constexpr SignalSet ignored_by_default =
    only(SIGCHLD) | only(SIGURG) | only(SIGWINCH) | only(SIGCONT);

inline bool is_signal(int signal) { return signal > 0 && signal < NSIG; }

struct Disposition {
  void (*handler)(int, siginfo_t*, void*) = nullptr;
  SignalSet mask = 0;
  int flags = 0;

  bool is(void (*special)(int)) const {
    return address_of(reinterpret_cast<void*>(handler)) ==
           address_of(reinterpret_cast<void*>(special));
  }
};

// One sending of a signal that carries a value, or of a real-time one, of which none is lost.
struct Queued {
  const SignalSet* pending_in;
  int signal;
  std::optional<sigval> value;
};

struct ProcessSignals {
  std::list<Queued> queued;
  std::map<int, Disposition> dispositions;
  SignalSet pending = 0;  // Every thread blocks these.
  SignalSet pending_from_outside = 0;
  SignalSet expected_from_outside = 0;
  bool has_come_from_outside = false;

  Disposition disposition(int signal) const {
    const auto found = dispositions.find(signal);
    return found == dispositions.end() ? Disposition() : found->second;
  }
  bool is_caught(int signal) const {
    return !disposition(signal).is(SIG_DFL) && !disposition(signal).is(SIG_IGN);
  }
  bool is_ignored(int signal) const {
    return disposition(signal).is(SIG_IGN) ||
           (disposition(signal).is(SIG_DFL) && (only(signal) & ignored_by_default) != 0);
  }
};

// What sigaltstack() was given. Handlers do not run on it, but it must be alive for them.
constexpr stack_t no_signal_stack{nullptr, SS_DISABLE, 0};
inline constinit thread_local stack_t signal_stack = no_signal_stack;

// Null until signals() is first called.
extern constinit ProcessSignals* process_signals;
ProcessSignals& signals();

// Installing a handler happens before it runs. So does sending the signal, by way of the set in
// which it is pending.
const void* channel_of(int signal);
// Without "SIG".
const char* signal_name(int signal);
siginfo_t info_about(int signal, std::optional<sigval> value);

// Takes the lowest of these from the thread's pending signals, or else from the process's.
int take_signal(SignalSet wanted, bool& from_outside, std::optional<sigval>& value);

// Any thread that does not block the signal, and can run, may get it. POSIX promises that a sender
// which alone could get it does so at once.
void signal_process(int signal, bool from_outside, std::uintptr_t site,
                    std::optional<sigval> value = {});

// From now on, those of the signals that a user can send may come at any moment.
void expect_from_outside(SignalSet wanted, std::uintptr_t site);

}  // namespace lifeguard::checker
