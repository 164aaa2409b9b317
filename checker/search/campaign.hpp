// What all of one process's strategies share: the budget, the counts, and what they have found.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "checker/search/system.hpp"

namespace lifeguard::checker {

struct Budget {
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  std::uint64_t executions = ~std::uint64_t{0};
  const std::atomic<bool>* stop = nullptr;  // Set by another process, or a signal.
  std::uint64_t steps = ~std::uint64_t{0};
};

class Campaign {
 public:
  Campaign(System& checked, Budget budget) : system(checked), budget_(budget) {}

  System& system;
  bool keep_going = false;
  std::function<void()> on_first_failure;  // Called with the system as it failed.
  std::function<bool()> is_known;          // Likewise. A known failure only ends its execution.

  std::function<void()> on_new_pass;  // An exhaustive search is starting, or starting again.

  std::uint64_t executions = 0;
  std::uint64_t steps = 0;
  std::uint64_t excused = 0;  // Executions that have ended as Status::excused.
  std::map<std::string, std::uint64_t> failures;
  std::string unsupported;
  bool was_cut_short = false;  // In the middle of a step, so the search has a hole.

  Effects step(Move move) {
    const Effects effects = system.step(move);
    count_step();
    return effects;
  }
  void count_step() { steps += 1 + std::exchange(system.extra_effort, 0); }

  // Counts the execution that has just ended or been cut short.
  void count_execution() {
    ++executions;
    ++steps;  // Even an execution with no steps is work.
    if (system.status() == Status::excused) {
      ++excused;
    } else if (system.status() == Status::unsupported) {
      unsupported = system.refusal();
      over_ = true;
    } else if (system.status() == Status::cut_short) {
      over_ = was_cut_short = true;
    } else if (system.status() == Status::failed && !(is_known && is_known())) {
      if (failures.empty() && on_first_failure) on_first_failure();
      ++failures[system.failure().name()];
      over_ |= !keep_going;
    }
  }

  void forget_failures() {
    failures.clear();
    over_ = false;
  }

  bool has_found_enough() const {
    return !unsupported.empty() || (!failures.empty() && !keep_going);
  }

  std::chrono::steady_clock::duration time_left() const {
    return budget_.deadline - std::chrono::steady_clock::now();
  }

  std::uint64_t executions_left() const { return budget_.executions - executions; }

  bool is_over() {
    // A step may take seconds, so the clock is read more often while steps are few.
    if (steps >= next_look_) {
      next_look_ = steps + std::min<std::uint64_t>(1 + steps / 64, 512);
      over_ |= steps >= budget_.steps || (budget_.stop != nullptr && *budget_.stop) ||
               std::chrono::steady_clock::now() >= budget_.deadline;
    }
    return over_ || executions >= budget_.executions;
  }

 private:
  Budget budget_;
  std::uint64_t next_look_ = 0;
  bool over_ = false;
};

}  // namespace lifeguard::checker
