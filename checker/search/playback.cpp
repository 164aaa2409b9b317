#include "checker/search/playback.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace lifeguard::checker {

bool Playback::allows(Move move) {
  if (!is_running() || move.thread < 0 || move.thread >= system_.threads()) return false;
  if (move.option == 0) return system_.readiness(move.thread) >= Readiness::timeout;
  system_.options(move.thread, not_postponed, options_);
  return std::ranges::count(options_, move.option) != 0;
}

void Playback::take(Move move) {
  if (preempts(move.thread)) {
    ++complexity_.preemptions;
    if (on_preemption) on_preemption();
  }
  complexity_.deviations += std::popcount(move.option & (stale_option | spurious_option));
  complexity_.switches += move.thread != pace_.current() ? 1 : 0;
  ++complexity_.steps;
  shape_ = hash_of(shape_, move.thread << 8 | system_.operation(move.thread).kind);
  pace_.note(system_, move.thread);
  campaign_.step(move);
}

bool Playback::take_all(const Schedule& schedule) {
  return std::ranges::all_of(schedule, [&](Move move) {
    const bool possible = allows(move) || system_.takes_distant_deadline(move);
    if (possible) take(move);
    return possible;
  });
}

void Playback::take_silent_steps(int thread) {
  while (allows({thread}) && system_.operation(thread).silent) take({thread});
}

void Playback::take_visible_step(int thread, Option option) {
  take_silent_steps(thread);
  if (allows({thread, option})) take({thread, option});
  take_silent_steps(thread);
}

void Playback::go_on(int steps) {
  for (; steps > 0 && is_running() && !is_stuck(); --steps) take({pace_.next(system_)});
}

void Playback::finish(int patience) {
  constexpr int steps_after_exit = 2000;
  constexpr int longest_watch = 20'000;
  constexpr std::uint64_t longest_probe = 100'000;
  std::unordered_set<Digest, Digest::Hash> visited;
  std::set<int> circled;  // The threads that have only revisited states since the last new one.
  int since_exit = 0;
  for (int steps = -patience; is_running() && !campaign_.is_over(); ++steps) {
    const int thread = pace_.next(system_);
    if (thread < 0 || (system_.may_exit() && ++since_exit > steps_after_exit)) break;
    take({thread});
    if (steps < 0 || steps > longest_watch || !is_running()) continue;
    if (visited.insert(system_.fingerprint(Detail::values)).second) {
      circled.clear();
      continue;
    }
    pace_.give_way();
    circled.insert(thread);
    if (circled.contains(pace_.next(system_))) {
      if (LivelockProbe(campaign_).examine(0, longest_probe) !=
          LivelockProbe::Answer::waits_for_deadline)
        return;
      take({system_.first_distant_deadline()});
      visited.clear();
      circled.clear();
    }
  }
  if (!campaign_.is_over()) system_.conclude();
}

}  // namespace lifeguard::checker
