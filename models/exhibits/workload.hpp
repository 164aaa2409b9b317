// The size of a scenario.
#pragma once

#include <compare>

namespace lifeguard::exhibits {

struct Workload {
  // A scenario must suit every size up to this: the property tests try them all.
  static constexpr int largest = 3;

  int workers;
  int tasks;

  auto operator<=>(const Workload&) const = default;
};

}  // namespace lifeguard::exhibits
