#include "checker/search/livelock.hpp"

namespace lifeguard::checker {

// In reverse order of trying: the threads take turns, which usually ends a program at once.
Schedule LivelockProbe::ordinary_moves(int last_thread) {
  System& system = campaign_.system;
  Schedule moves;
  for (const Readiness wanted : {Readiness::timeout, Readiness::ready}) {
    for (int offset = system.threads(); offset > 0; --offset) {
      const int thread = (last_thread + offset) % system.threads();
      if (system.readiness(thread) != wanted) continue;
      options_.assign(1, 0);
      if (system.operation(thread).branches) system.options(thread, not_postponed, options_);
      for (const Option option : options_) moves.push_back({thread, option});
    }
  }
  return moves;
}

LivelockProbe::Answer LivelockProbe::examine(std::size_t first_slot, std::uint64_t steps_allowed) {
  constexpr std::size_t most_remembered = 1 << 21;
  constexpr std::size_t most_bytes = std::size_t{128} << 20;
  System& system = campaign_.system;
  if (system.may_exit()) return Answer::can_end;
  if (can_end_.size() > most_remembered) can_end_.clear();
  const std::uint64_t last_step = campaign_.steps + steps_allowed;
  std::unordered_set<Digest, Digest::Hash> visited;
  std::vector<Frame> path;
  const auto leave = [&](Answer answer) {
    if (!path.empty()) system.restore(first_slot);
    return answer;
  };

  for (int last_thread = 0; system.status() == Status::running;) {
    const Digest key = system.fingerprint(Detail::values);
    if (system.may_exit() || can_end_.contains(key)) {
      for (const Frame& frame : path) can_end_.insert(frame.key);
      return leave(Answer::can_end);
    }
    if (campaign_.steps >= last_step || campaign_.is_over() ||
        path.size() * system.snapshot_bytes() > most_bytes) {
      return leave(Answer::unknown);
    }
    if (visited.insert(key).second) {
      system.save(first_slot + path.size());
      path.push_back({key, ordinary_moves(last_thread)});
      if (path.back().untried.empty()) break;
    } else {
      while (path.size() > 1 && path.back().untried.empty()) path.pop_back();
      system.restore(first_slot + path.size() - 1);
      if (path.back().untried.empty()) break;
    }
    const Move move = path.back().untried.back();
    path.back().untried.pop_back();
    campaign_.step(move);
    last_thread = move.thread;
  }
  system.conclude();
  return Answer::ended;
}

}  // namespace lifeguard::checker
