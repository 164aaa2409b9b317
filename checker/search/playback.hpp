// Runs one execution along given moves, and on to its end.
#pragma once

#include <compare>

#include "checker/search/livelock.hpp"
#include "checker/search/pace.hpp"

namespace lifeguard::checker {

// How hard a schedule is to read, worst first.
struct Complexity {
  int preemptions = 0;
  int deviations = 0;  // Stale reads and spurious events.
  int switches = 0;
  int steps = 0;
  auto operator<=>(const Complexity&) const = default;
};

class Playback {
 public:
  // The system must be at its first choice.
  explicit Playback(Campaign& campaign) : campaign_(campaign), system_(campaign.system) {}

  bool is_running() const { return system_.status() == Status::running; }
  bool is_stuck() const { return pace_.next(system_) < 0; }
  bool allows(Move move);
  bool preempts(int thread) const { return thread != pace_.current() && pace_.insists(system_); }
  void take(Move move);

  // Stops at the first move that is not possible, and says whether it got to the end.
  bool take_all(const Schedule& schedule);
  // Takes the thread's next step that a reader would count, and the silent ones around it.
  void take_visible_step(int thread, Option option = 0);
  // Takes up to this many steps without preempting.
  void go_on(int steps);
  // The same, to the end. After `patience` steps it starts to watch for a livelock.
  void finish(int patience);

  const Complexity& complexity() const { return complexity_; }
  // Hashes the kinds of operation taken, to notice a schedule that belongs to other code.
  std::uint64_t shape() const { return shape_; }

  std::function<void()> on_preemption;

 private:
  void take_silent_steps(int thread);

  Campaign& campaign_;
  System& system_;
  Pace pace_;
  Complexity complexity_;
  std::uint64_t shape_ = 0;
  std::vector<Option> options_;
};

}  // namespace lifeguard::checker
