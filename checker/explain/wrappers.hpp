// Finds the functions that only pass a lock, a wait or a wake-up on, such as a portable Mutex's
// Lock(). Their line is the same for every use, so it is their callers that a reader needs.
#pragma once

#include <set>

#include "checker/explain/history.hpp"

namespace lifeguard::explain {

// Goes by each function's name, and by what it did in this execution.
std::set<History::Function> find_wrappers(const History& history);

}  // namespace lifeguard::explain
