// Tries every schedule with at most so many preemptions (Musuvathi and Qadeer, PLDI 2007).
// Most bugs need few, and the first schedule found at the lowest bound is the simplest.
#pragma once

#include <unordered_set>

#include "checker/search/playback.hpp"

namespace lifeguard::checker {

class BoundedSearch {
 public:
  enum class Result { found, none, out_of_steps };

  // `wanted` is asked about each execution that fails; the search stops where it says yes.
  BoundedSearch(Campaign& campaign, std::function<bool()> wanted)
      : campaign_(campaign), system_(campaign.system), wanted_(std::move(wanted)) {}

  // The system must be at its first choice. Only the bound's preemptions and deviations count.
  Result run(Complexity bound, std::uint64_t last_step);

 private:
  struct Position {
    Pace pace;
    Complexity left;
  };
  struct Fork {
    Position position;
    Schedule untried;
  };

  Schedule moves_from(const Position& position);
  void take(Position& position, Move move);

  Campaign& campaign_;
  System& system_;
  std::function<bool()> wanted_;
  std::vector<Option> options_;
};

}  // namespace lifeguard::checker
