// Programs with hundreds of items, for faults that need that many. A proof of them all would take
// too long, so each is sampled, and one that fails takes the place of `sequential`'s programs.
#pragma once

#include <string>

#include "tools/gate/queue_usage.hpp"

namespace lifeguard::gate {

// Empty if none fails.
std::string find_failing_run(const BuiltQueue& queue, const QueueUsage& usage);

}  // namespace lifeguard::gate
