// Turns a checked thread's crash into a failure, and its endless loop into a hang.
#pragma once

namespace lifeguard::checker {

// Call in each process that runs the machine: the watchdog's timer does not survive fork().
void watch_checked_threads();

}  // namespace lifeguard::checker
