// Runs a scenario on real threads, with ThreadSanitizer or without.
#pragma once

#include "models/exhibits/exhibit.hpp"

namespace lifeguard::tsan {

// Call it from the main thread. A failure, deadlocks included, prints "BUG kind: sentence" and
// ends the process.
void run_rounds(exhibits::Scenario scenario, exhibits::Workload workload, int rounds);

}  // namespace lifeguard::tsan
