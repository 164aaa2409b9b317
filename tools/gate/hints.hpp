// What a subject's source text says of its limits, and of what is worth trying.
#pragma once

#include "tools/gate/backlog.hpp"
#include "tools/gate/check_pool.hpp"
#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

struct Hints {
  Reach reach{};
  int most_workers = 0;  // If they state a limit.
  int most_items = 0;
  bool has_short_counters = false;  // It is worth passing 65,536 items through.
  bool needs_power_of_two = false;
  bool needs_plain_items = false;  // They mention trivial types.
};

// The subject's own files, without their comments.
std::string own_code(const Declarations& declarations);

// A long backlog takes most of a second. So a check that is timed, and of everything, tries up to
// `limit`. Any other goes only past a number that the files or the flags spell out.
Hints hints_in(const Declarations& declarations, const PoolCheck& check, int limit);

}  // namespace lifeguard::gate
