// The schedule with no preemptions: a thread runs until it blocks, yields or is seen to spin.
#pragma once

#include <algorithm>
#include <array>

#include "checker/search/system.hpp"

namespace lifeguard::checker {

class Pace {
 public:
  // Call before each step.
  void note(const System& system, int thread) {
    if (thread != current_) *this = Pace(thread);
    const Operation& operation = system.operation(thread);
    const std::uint64_t key = key_of(operation);
    repeats_ = key == last_ ? repeats_ + 1 : 0;
    last_ = key;
    yielded_ = operation.yields;
    if (operation.read_only) {
      polled_[streak_ % polled_.size()] = key;
    } else {
      polled_ = {};
    }
    ++streak_;
  }

  int current() const { return current_; }
  void give_way() { yielded_ = true; }

  // Whether running another thread now would be a preemption.
  bool insists(const System& system) const {
    return system.readiness(current_) == Readiness::ready && !gives_way(system);
  }

  bool gives_way(const System& system) const {
    constexpr int longest_repeat = 8;
    constexpr int longest_streak = 400;
    const Operation& operation = system.operation(current_);
    if (operation.silent) return false;
    // A long run offers the others a turn now and then, and not at every later step.
    const bool is_due = streak_ >= longest_streak && streak_ % longest_streak < longest_repeat;
    return yielded_ || repeats_ >= longest_repeat || is_due ||
           (operation.object != 0 && std::ranges::count(polled_, key_of(operation)) > 0);
  }

  // The thread to run next, or -1 if none can.
  int next(const System& system) const {
    if (insists(system)) return current_;
    // A timeout comes last, unless the current thread may be polling for it.
    const bool polls = system.readiness(current_) == Readiness::ready;
    int timed = -1;
    for (int offset = 1; offset <= system.threads(); ++offset) {
      const int thread = (current_ + offset) % system.threads();
      const Readiness readiness = system.readiness(thread);
      if (readiness == Readiness::ready || (readiness == Readiness::timeout && polls))
        return thread;
      if (readiness == Readiness::timeout && timed < 0) timed = thread;
    }
    return timed;
  }

  explicit Pace(int current = 0) : current_(current) {}

 private:
  static std::uint64_t key_of(const Operation& operation) {
    return (operation.site * 31 + operation.object) * 64 + operation.kind + 1;
  }

  int current_;
  int streak_ = 0;
  int repeats_ = 0;
  bool yielded_ = false;
  std::uint64_t last_ = 0;
  std::array<std::uint64_t, 8> polled_{};  // Its reads since it last changed anything.
};

}  // namespace lifeguard::checker
