// A queue's tours: other capacities, other items, and the calls that have no scenario.
#pragma once

#include <string>
#include <vector>

#include "models/contract/tour.hpp"
#include "models/queues/plan.hpp"

namespace lifeguard::queues {

// The scenarios again, with one thing changed.
struct Variation {
  std::string use{};
  std::string call{};  // The function that stands in for the usual one, if that is the change.
  Offer offer{};
};

// A call that neither pushes nor pops one item.
struct OtherCall {
  std::string role{};  // As in subject.h.
  std::string name{};
  int number = 0;
};

std::vector<contract::Tour> queue_tours(const Offer& offer,
                                        const std::vector<Variation>& variations,
                                        const std::vector<OtherCall>& calls);

}  // namespace lifeguard::queues
