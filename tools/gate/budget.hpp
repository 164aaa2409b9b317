// The time that a check has, and the parts into which it is divided.
#pragma once

#include <chrono>

namespace lifeguard::gate {

class Budget {
 public:
  // What has been used up since the start, in seconds.
  struct Use {
    double wall = 0;
    double processor = 0;
  };

  // 0 seconds is no limit. A patient budget runs only as fast as the check gets one processor, so a
  // busy machine makes the check slower, and not weaker.
  Budget(double seconds, bool is_patient, std::chrono::steady_clock::duration already_spent);

  [[nodiscard]] bool is_limited() const { return whole_ > 0; }
  [[nodiscard]] double spent() const { return charge_for(use()); }
  [[nodiscard]] double left() const { return end_ - spent(); }

  // From now, each on the same clock.
  [[nodiscard]] Budget share_of_rest(double share) const;
  [[nodiscard]] Budget rest_or_at_least(double share_of_whole) const;

  // How long so many seconds of the budget are likely to take. It is 0 if there is no limit.
  [[nodiscard]] double wall_seconds_for(double seconds) const;

  [[nodiscard]] double charge_for(Use used) const;

 private:
  [[nodiscard]] Use use() const;

  double whole_;
  double end_;
  bool is_patient_;
  std::chrono::steady_clock::time_point start_;
  double processor_at_start_;
};

}  // namespace lifeguard::gate
