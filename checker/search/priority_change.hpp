// PCT (Burckhardt et al., ASPLOS 2010). Threads run in a random order of priority, and at a few
// random steps the running one drops to the bottom. It finds bugs that need one thread to get far
// ahead of another, which step-by-step randomness almost never allows.
#pragma once

#include <algorithm>

#include "checker/search/pace.hpp"
#include "checker/search/sampler.hpp"

namespace lifeguard::checker {

class PriorityChange {
 public:
  PriorityChange(Random& random, std::vector<std::uint64_t>& priorities, std::uint32_t usual_picks)
      : random_(random), priorities_(priorities) {
    constexpr int most_changes = 6;
    priorities_.clear();
    odds_ = std::max<std::uint32_t>(2, usual_picks / (1 + random_.below(most_changes)));
  }

  int pick(const System& system, std::span<const int> ready) {
    while (std::ssize(priorities_) < system.threads()) priorities_.push_back(random_.next() | top);
    if (pace_.gives_way(system) || random_.one_in(odds_)) priorities_[pace_.current()] = --bottom_;
    const int chosen = std::ranges::max(ready, {}, [&](int thread) { return priorities_[thread]; });
    pace_.note(system, chosen);
    return chosen;
  }

 private:
  static constexpr std::uint64_t top = std::uint64_t{1} << 63;

  Random& random_;
  std::vector<std::uint64_t>& priorities_;
  std::uint64_t bottom_ = top;
  std::uint32_t odds_;
  Pace pace_;
};

}  // namespace lifeguard::checker
