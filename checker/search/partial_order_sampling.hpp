// Partial-order sampling (Yuan, Yang and Gu, CAV 2018). Each pending operation has a random
// priority, drawn again when a conflicting one runs, so the orders that differ get even chances.
#pragma once

#include <algorithm>

#include "checker/search/sampler.hpp"

namespace lifeguard::checker {

class PartialOrderSampling {
 public:
  PartialOrderSampling(Random& random, std::vector<std::uint64_t>& priorities)
      : random_(random), priorities_(priorities) {
    priorities_.clear();
  }

  int pick(const System& system, std::span<const int> ready) {
    // An unlucky thread must not starve behind a spin for ever.
    constexpr int longest_round = 256;
    if (++picks_ % longest_round == 0) priorities_.clear();
    while (std::ssize(priorities_) < system.threads()) priorities_.push_back(random_.next());

    const int chosen = std::ranges::max(ready, {}, [&](int thread) { return priorities_[thread]; });
    const Operation& done = system.operation(chosen);
    for (const int thread : ready) {
      const Operation& pending = system.operation(thread);
      const bool conflicts = pending.object == done.object && done.object != 0 &&
                             !(pending.read_only && done.read_only);
      if (thread == chosen || conflicts) priorities_[thread] = random_.next();
    }
    return chosen;
  }

 private:
  Random& random_;
  std::vector<std::uint64_t>& priorities_;
  int picks_ = 0;
};

}  // namespace lifeguard::checker
