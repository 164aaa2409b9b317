// What may come in place of a thread's next step: a cancellation, or a signal's handler.
// Neither costs anything until the program first sends one: see feature::interruptions.
#pragma once

#include <cstdint>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

using SignalSet = std::uint64_t;

// Other threads read and change this, so a change needs announce_interruption() first.
struct Interruptions {
  SignalSet pending = 0;
  SignalSet blocked = 0;
  SignalSet awaited = 0;       // By sigwait().
  SignalSet from_outside = 0;  // Of those pending.
  bool is_live = false;
  bool cancel_requested = false;
  bool cancel_disabled = false;
  bool cancel_at_once = false;

  bool is_cancelled() const { return cancel_requested && !cancel_disabled; }
};

Interruptions& interruptions_of(int thread);
inline Interruptions& own_interruptions() { return interruptions_of(port.thread); }

// The step before sending a signal or a cancellation.
void announce_interruption(std::uintptr_t site);
// The step before a thread changes what may interrupt it, if anything can.
void announce_own_change(std::uintptr_t site);

// Call in the parent.
void begin_interruptions(int child);
void end_interruptions();

// For CheckedProgram::is_interrupted.
bool is_interruption_due(int thread, const Request& next);

// A handler that runs just before a blocking call does not end it. Call as such a call begins.
void allow_early_signal(std::uintptr_t site);

void disable_cancellation();
[[noreturn]] void end_cancelled_thread();
// Call before a step with flag::cancellable, for a thread that has cancelled itself.
void end_if_cancelled();
// For a call that takes no step of its own.
void cancellation_point(std::uintptr_t site);
// For one that POSIX allows, but does not require, to be a cancellation point.
void optional_cancellation_point(std::uintptr_t site);
// The same, but leaves it to the caller to end the thread.
bool chooses_cancellation(std::uintptr_t site);

}  // namespace lifeguard::checker
