#include "checker/search/bounded.hpp"

#include <algorithm>
#include <bit>

namespace lifeguard::checker {
namespace {

int deviations_of(Option option) {
  return std::popcount(option & (stale_option | spurious_option));
}

}  // namespace

// In reverse order of trying.
Schedule BoundedSearch::moves_from(const Position& position) {
  const int first = position.pace.next(system_);
  Schedule moves;
  if (first < 0) return moves;
  // Preempting a step that commutes with everything changes nothing.
  const bool keeps_running =
      position.pace.insists(system_) &&
      (position.left.preemptions == 0 || system_.operation(first).object == 0);
  for (int offset = 0; offset < (keeps_running ? 1 : system_.threads()); ++offset) {
    const int thread = (first + offset) % system_.threads();
    system_.options(thread, not_postponed, options_);
    for (const Option option : options_) {
      if (deviations_of(option) <= position.left.deviations) moves.push_back({thread, option});
    }
  }
  std::ranges::reverse(moves);
  return moves;
}

void BoundedSearch::take(Position& position, Move move) {
  if (move.thread != position.pace.current() && position.pace.insists(system_)) {
    --position.left.preemptions;
  }
  position.left.deviations -= deviations_of(move.option);
  position.pace.note(system_, move.thread);
  campaign_.step(move);
}

BoundedSearch::Result BoundedSearch::run(Complexity bound, std::uint64_t last_step) {
  constexpr std::size_t deepest = 2000;
  std::unordered_set<Digest, Digest::Hash> visited;
  std::vector<Fork> forks;
  Position position{Pace(), bound};
  while (campaign_.steps < last_step && !campaign_.is_over()) {
    Schedule moves;
    if (system_.status() == Status::running) {
      moves = moves_from(position);
      if (moves.empty()) system_.conclude();
    }
    if (system_.status() != Status::running && wanted_()) return Result::found;

    if (moves.size() == 1) {
      take(position, moves[0]);
      continue;
    }
    if (!moves.empty() && forks.size() < deepest) {
      Digest key = system_.fingerprint(Detail::exact);
      const int running = position.pace.insists(system_) ? position.pace.current() : -1;
      key += digest_of(running, position.left.preemptions, position.left.deviations);
      if (visited.insert(key).second) {
        system_.save(forks.size());
        forks.push_back({position, std::move(moves)});
      }
    }
    while (!forks.empty() && forks.back().untried.empty()) forks.pop_back();
    if (forks.empty()) return Result::none;
    system_.restore(forks.size() - 1);
    position = forks.back().position;
    take(position, forks.back().untried.back());
    forks.back().untried.pop_back();
  }
  return Result::out_of_steps;
}

}  // namespace lifeguard::checker
