// Gives each place in the code a random priority, so that all the threads that get to a low one
// pile up there. It finds bugs that need many threads to be at the same point, such as a deadlock
// of a hundred philosophers, which a priority for each thread makes vanishingly rare.
#pragma once

#include "checker/search/pace.hpp"
#include "checker/search/sampler.hpp"

namespace lifeguard::checker {

class SitePriority {
 public:
  SitePriority(Random& random, std::uint32_t usual_picks)
      : random_(random), salt_(random.next()), round_(1 + random.below(2 * usual_picks + 16)) {}

  int pick(const System& system, std::span<const int> ready) {
    // New priorities now and then, and whenever a spin might starve the rest.
    if (++picks_ % round_ == 0 || pace_.gives_way(system)) salt_ = random_.next();
    int chosen = 0;
    std::uint64_t highest = 0;
    for (const int thread : ready) {
      const Operation& pending = system.operation(thread);
      const std::uint64_t of_site = Random(salt_ + pending.site * 64 + pending.kind).next() << 32;
      const std::uint64_t priority = of_site | random_.next() >> 32;
      if (priority >= highest) chosen = thread;
      highest = std::max(highest, priority);
    }
    pace_.note(system, chosen);
    return chosen;
  }

 private:
  Random& random_;
  std::uint64_t salt_;
  std::uint32_t round_;
  std::uint32_t picks_ = 0;
  Pace pace_;
};

}  // namespace lifeguard::checker
