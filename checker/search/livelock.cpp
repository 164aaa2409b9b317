#include "checker/search/livelock.hpp"

namespace lifeguard::checker {
namespace {

// The probe asks what can still happen, so it overlooks time that has been wasted.
Readiness readiness_without_waste(const System& system, int thread) {
  const Readiness readiness = system.readiness(thread);
  return readiness == Readiness::timeout && system.is_due_by_waste(thread) ? Readiness::blocked
                                                                           : readiness;
}

// The thread with the first distant deadline, unless that is due already. Or -1.
int awaited_deadline(const System& system) {
  const int waiter = system.first_distant_deadline();
  return waiter >= 0 && system.readiness(waiter) < Readiness::timeout ? waiter : -1;
}

// After so many moves in a row that offer no choice, it is enough to look for a cycle now and then.
bool is_passed_over(int forced_moves) {
  constexpr int long_run = 256;
  constexpr int one_in = 64;
  return forced_moves > long_run && forced_moves % one_in != 0;
}

}  // namespace

// In reverse order of trying: the threads take turns, which usually ends a program at once.
Schedule LivelockProbe::ordinary_moves(int last_thread, Deadlines deadlines) {
  System& system = campaign_.system;
  Schedule moves;
  if (const int waiter = system.first_distant_deadline(); waiter >= 0) {
    saw_deadline_ = true;
    if (deadlines == Deadlines::may_come) moves.push_back({waiter});
  }
  for (const Readiness wanted : {Readiness::timeout, Readiness::ready}) {
    for (int offset = system.threads(); offset > 0; --offset) {
      const int thread = (last_thread + offset) % system.threads();
      if (readiness_without_waste(system, thread) != wanted) continue;
      options_.assign(1, 0);
      if (system.operation(thread).branches) system.options(thread, not_postponed, options_);
      for (const Option option : options_) moves.push_back({thread, option});
    }
  }
  return moves;
}

LivelockProbe::Answer LivelockProbe::examine(std::size_t first_slot, std::uint64_t steps_allowed) {
  constexpr std::size_t most_remembered = 1 << 21;
  System& system = campaign_.system;
  if (system.may_exit()) return Answer::can_end;
  if (can_end_.size() > most_remembered) can_end_.clear();
  const std::uint64_t last_step = campaign_.steps + steps_allowed;
  const bool has_deadline = awaited_deadline(system) >= 0;
  saw_deadline_ = false;
  Answer answer = look_for_end(first_slot, last_step, Deadlines::never_come);
  if (answer == Answer::ended && system.status() == Status::running && saw_deadline_) {
    system.restore(first_slot);
    answer = look_for_end(first_slot, last_step, Deadlines::may_come);
    if (answer == Answer::can_end && has_deadline) answer = Answer::waits_for_deadline;
  }
  if (answer == Answer::ended) system.conclude();
  return answer;
}

LivelockProbe::Answer LivelockProbe::look_for_end(std::size_t first_slot, std::uint64_t last_step,
                                                  Deadlines deadlines) {
  constexpr std::size_t most_bytes = std::size_t{128} << 20;
  System& system = campaign_.system;
  // Deadlines that may come at once allow more than is legal, so what they show is not kept.
  const bool is_exact = deadlines == Deadlines::never_come;
  const int waiter = is_exact ? awaited_deadline(system) : -1;
  std::unordered_set<Digest, Digest::Hash> visited;
  std::vector<Frame> path;
  const auto leave = [&](Answer answer) {
    if (!path.empty()) system.restore(first_slot);
    return answer;
  };

  int forced = 0;
  for (int last_thread = 0; system.status() == Status::running;) {
    if (waiter >= 0 && readiness_without_waste(system, waiter) >= Readiness::timeout &&
        !path.empty()) {
      return leave(system.readiness(waiter) == Readiness::ready ? Answer::can_end
                                                                : Answer::waits_for_deadline);
    }
    Schedule moves = ordinary_moves(last_thread, deadlines);
    forced = moves.size() == 1 ? forced + 1 : 0;
    if (is_passed_over(forced) && !system.may_exit()) {
      campaign_.step(moves.front());
      last_thread = moves.front().thread;
      continue;
    }
    const Digest key = system.fingerprint(Detail::values);
    if (system.may_exit() || can_end_.contains(key)) {
      for (const Frame& frame : std::span(path).first(is_exact ? path.size() : 0))
        can_end_.insert(frame.key);
      return leave(Answer::can_end);
    }
    if (campaign_.steps >= last_step || campaign_.is_over() ||
        path.size() * system.snapshot_bytes() > most_bytes) {
      return leave(Answer::unknown);
    }
    if (visited.insert(key).second) {
      system.save(first_slot + path.size());
      path.push_back({key, std::move(moves)});
      if (path.back().untried.empty()) return is_exact ? Answer::ended : leave(Answer::can_end);
    } else {
      forced = 0;
      while (path.size() > 1 && path.back().untried.empty()) path.pop_back();
      system.restore(first_slot + path.size() - 1);
      if (path.back().untried.empty()) return Answer::ended;
    }
    const Move move = path.back().untried.back();
    path.back().untried.pop_back();
    campaign_.step(move);
    last_thread = move.thread;
  }
  return is_exact ? Answer::ended : leave(Answer::can_end);
}

}  // namespace lifeguard::checker
