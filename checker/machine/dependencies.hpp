// What each thread can do next, and which other steps its next one commutes with.
#pragma once

#include "checker/machine/step.hpp"

namespace lifeguard::checker {

Readiness readiness_of_waiter(const Execution& execution, const Thread& thread);

inline Readiness readiness_of(const Execution& execution, const Thread& thread) {
  return thread.never_blocks && !execution.model.has(feature::priorities)
             ? Readiness::ready
             : readiness_of_waiter(execution, thread);
}

// Whether it could move if no other thread had its processor.
bool wants_processor(const Execution& execution, const Thread& thread);

// The thread whose distant deadline is the earliest, or -1.
int first_distant_deadline(const Execution& execution);

// Whether a signal or a cancellation comes in place of the thread's next step.
bool is_interrupted(const Execution& execution, const Thread& thread);

// Whether nothing that the thread's step conflicts with has happened since it was put off.
bool is_still_postponed(const Execution& execution, const Thread& thread, Postponement since);

void list_options(Execution& execution, const Thread& thread, Postponement since,
                  std::vector<Option>& options);

// Notes what the thread's step has just done, and returns its footprint.
Footprint record_step(Execution& execution, const Thread& thread);

}  // namespace lifeguard::checker
