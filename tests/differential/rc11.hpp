// The axioms of RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, "Repairing sequential consistency
// in C/C++11", section 3), with C++20's release sequences. It shares no code with the checker.
#pragma once

#include <compare>
#include <vector>

namespace lifeguard::conformance {

constexpr int nowhere = -1;     // A fence's location.
constexpr int not_atomic = -1;  // A plain access's order.

// An update is one event that both reads and writes. Writes to a location are ranked from 1 in
// modification order; rank 0 is the initial value, which has no event.
struct Event {
  int thread = 0;
  int location = nowhere;
  int order = not_atomic;
  bool reads = false;
  bool writes = false;
  int read_rank = 0;
  int write_rank = 0;
  int value_written = 0;

  auto operator<=>(const Event&) const = default;
};

// Each thread's events are in program order.
using Execution = std::vector<Event>;

enum class Judgement { inconsistent, consistent, racy };

// Leaves out the axiom against cycles of program order and reads-from: an execution that was built
// one event at a time has none.
Judgement judge(const Execution& execution);

}  // namespace lifeguard::conformance
