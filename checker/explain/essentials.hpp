// Chooses the few rows that explain a failure, and points out the surprising ones.
#pragma once

#include <vector>

#include "checker/explain/rows.hpp"

namespace lifeguard::explain {

// Sets Step::essential on the rows that lead most directly to the given ones. With none given, the
// execution passed, and everything that is not noise is essential.
void choose_essentials(Schedule& schedule, const std::vector<int>& key_rows, bool stuck);

// Remarks on stale reads, spurious events, lost updates and preemptions.
void add_remarks(Schedule& schedule, const Story& story);

}  // namespace lifeguard::explain
