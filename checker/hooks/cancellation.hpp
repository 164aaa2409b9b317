// Deferred cancellation. None of this costs a step unless the program calls pthread_cancel.
#pragma once

#include <cstdint>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

inline bool may_be_cancelled() { return image().cancels_threads && port.simulating; }

// Ends the calling thread if it has been cancelled.
void cancellation_point(std::uintptr_t site);

// wait_unlocked(), but it answers ECANCELED if the thread is cancelled first. It then calls for
// end_cancelled_thread(). Either way, the lock has been let go.
int wait_cancellably(const Wait& wait);

[[noreturn]] void end_cancelled_thread();

// Brackets a blocking call that cancellation would end, but here cannot.
void set_joining(bool joining, std::uintptr_t site);

}  // namespace lifeguard::checker
