#include "tools/gate/budget.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace lifeguard::gate {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double most_stretch = 8;
constexpr double shortest_slice_seconds = 0.01;

// A search is counted when it ends.
double processor_seconds() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  }
  return seconds;
}

}  // namespace

Budget::Budget(double seconds, bool is_patient, std::chrono::steady_clock::duration already_spent)
    : whole_(seconds),
      end_(seconds),
      is_patient_(is_patient),
      start_(std::chrono::steady_clock::now() - already_spent),
      processor_at_start_(processor_seconds()) {}

Budget::Use Budget::use() const {
  return {Seconds(std::chrono::steady_clock::now() - start_).count(),
          processor_seconds() - processor_at_start_};
}

double Budget::charge_for(Use used) const {
  return is_patient_ ? std::clamp(used.processor, used.wall / most_stretch, used.wall) : used.wall;
}

Budget Budget::share_of_rest(double share) const {
  Budget part = *this;
  part.end_ -= (1 - share) * std::max(left(), 0.0);
  return part;
}

Budget Budget::rest_or_at_least(double share_of_whole) const {
  Budget part = *this;
  part.end_ = std::max(end_, spent() + share_of_whole * whole_);
  return part;
}

double Budget::wall_seconds_for(double seconds) const {
  if (!is_limited()) return 0;
  constexpr double too_short_to_tell = 0.5;
  const Use used = use();
  const double stretch = (used.wall + too_short_to_tell) / (charge_for(used) + too_short_to_tell);
  return std::max(shortest_slice_seconds, seconds * stretch);
}

}  // namespace lifeguard::gate
