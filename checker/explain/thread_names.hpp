#pragma once

#include <string>
#include <vector>

#include "checker/explain/history.hpp"
#include "checker/explain/names.hpp"

namespace lifeguard::explain {

// A distinct name for each thread: the one it gave itself, or else its function's or its
// variable's.
std::vector<std::string> name_threads(const History& history, const Names& names);

}  // namespace lifeguard::explain
