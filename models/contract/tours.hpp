// A pool's tours: wide pools, odd capacities, unusual tasks, and the calls that have no scenario.
#pragma once

#include <string>
#include <vector>

#include "models/contract/offer.hpp"
#include "models/contract/tour.hpp"

namespace lifeguard::contract {

// A public function beside those that the scenarios use, with arguments for it.
struct OtherUse {
  enum class Kind { submit, batch, timed_wait, query, clear };

  Kind kind = Kind::submit;
  std::string name{};
  std::string arguments{};  // In terms of `given`: see other_calls.hpp.
  std::string words{};      // For a reader: "submit(a task of 200 bytes)".
  int number = 0;           // Subject::other_call() knows it by this.
  bool is_usual = false;    // The scenarios submit with it too, so its name does not mislead.
  bool may_say_no = false;  // It only tries, or has a timeout, and returns a bool.
};

std::vector<Tour> pool_tours(const Offer& offer, const std::vector<OtherUse>& uses);

}  // namespace lifeguard::contract
