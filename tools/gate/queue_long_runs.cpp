#include "tools/gate/queue_long_runs.hpp"

#include <algorithm>
#include <initializer_list>

#include "models/queues/programs.hpp"

namespace lifeguard::gate {
namespace {

using queues::Plan;
using Kinds = std::initializer_list<const char*>;

// A constructor may insist on a power of two without saying so.
constexpr int larger_capacity = 512;

class LongRuns {
 public:
  LongRuns(const BuiltQueue& queue, const QueueUsage& usage) : queue_(queue), usage_(usage) {}

  std::string find_one_that_fails() {
    const int room = offer_.sizes[0].room;
    const int held = room == 0 ? past_a_byte : room;
    if (room == 0) find_overflow();
    const int laps = queue_.hints.has_short_counters ? UINT16_MAX + past_a_byte : past_a_byte;
    try_run({.prefill = std::min(held, 2), .cycles = laps});
    // A counter that wraps around keeps its place only in a ring whose size divides its range.
    for (const queues::Variation& variation : usage_.variations) {
      const queues::Size& size = variation.offer.sizes[0];
      if (size.asked != odd_capacity || size.room < 2) continue;
      offer_.sizes.push_back(size);
      try_run({.size = static_cast<int>(offer_.sizes.size()) - 1, .prefill = 2, .cycles = laps});
    }
    try_run({.laps = past_a_byte, .empties_each_lap = true});
    if (room == 0) try_run({.prefill = held, .refills = true});
    // Its destructor may assert that it is empty.
    try_run({.prefill = held, .is_abandoned = true}, {"use-after-free", "double-free"});
    if (room != 0 && !usage_.constructor.empty() && !offer_.push_needs_room) try_larger_capacity();
    return failing_;
  }

 private:
  // A ring that does not notice when it is full takes any number of items.
  void find_overflow() {
    const auto holds = [this](int count) { return !fails(program_for({.prefill = count}), {}); };
    Reach reach = queue_.hints.reach;
    if (const std::optional count = least_that_fails(1, reach, holds))
      failing_ = program_for({.prefill = *count});
  }

  // It may refuse that capacity in any way, but must not mix up its items.
  void try_larger_capacity() {
    offer_.sizes.push_back({.asked = larger_capacity});
    const int size = static_cast<int>(offer_.sizes.size()) - 1;
    try_run({.size = size, .prefill = past_a_byte, .cycles = larger_capacity},
            {"lost-item", "duplicate-item", "wrong-order"});
  }

  void try_run(const Plan& plan, Kinds only = {}) {
    if (!failing_.empty()) return;
    const std::string program = program_for(plan);
    if (fails(program, only)) failing_ = program;
  }

  [[nodiscard]] std::string program_for(const Plan& plan) const {
    return queues::write_plan(offer_, plan).value_or("");
  }

  // With no kinds named, any counts.
  [[nodiscard]] bool fails(const std::string& program, Kinds only) const {
    if (program.empty()) return false;
    const std::set<std::string> failures = probe(usage_.executable, {program}, 1).failures;
    return only.size() == 0 ? !failures.empty() : std::ranges::any_of(only, [&](const char* kind) {
      return failures.contains(kind);
    });
  }

  const BuiltQueue& queue_;
  const QueueUsage& usage_;
  queues::Offer offer_ = usage_.offer;
  std::string failing_;
};

}  // namespace

std::string find_failing_run(const BuiltQueue& queue, const QueueUsage& usage) {
  // A queue that fails a short program is better explained by that.
  const Programs short_runs = queues::queue_scenario("sequential", usage.offer).programs;
  if (!probe(usage.executable, short_runs, static_cast<int>(short_runs.size())).none_failed())
    return "";
  return LongRuns(queue, usage).find_one_that_fails();
}

}  // namespace lifeguard::gate
