#pragma once

#include <string>
#include <vector>

#include "checker/explain/history.hpp"

namespace lifeguard::explain {

// A distinct name for each thread: the one it gave itself, or else its function's or its
// variable's.
std::vector<std::string> name_threads(const History& history);

}  // namespace lifeguard::explain
