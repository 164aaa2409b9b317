// Reasons to suspect a line. Each finder looks for one family of defects, and suspects.cpp ranks
// what they find.
#pragma once

#include <string>
#include <vector>

#include "checker/explain/contrast.hpp"
#include "checker/explain/diagnosis.hpp"

namespace lifeguard::explain {

// How directly a clue explains the failure. A finder adds a few points to order its own clues.
namespace weight {

constexpr int direct = 85;    // The line breaks a rule, and the failure is that breach.
constexpr int likely = 70;    // It breaks a rule on the way to the failure.
constexpr int involved = 55;  // It decided or did something that the failure depends on.
constexpr int nearby = 40;
}  // namespace weight

struct Clue {
  Spot spot;
  int weight = 0;
  std::string why;
  std::vector<int> support{};  // The other events that the sentence speaks of.
};

struct Case {
  const Flow& flow;
  const checker::Ending& ending;
  const std::vector<Stuck>& stuck;
  const Contrast& contrast;
  std::vector<Clue> clues{};

  void add(Spot spot, int weight, std::string why, std::vector<int> support = {}) {
    if (!spot || spot.level >= flow.depth(spot.event)) return;
    std::erase(support, none);
    clues.push_back({spot, weight, std::move(why), std::move(support)});
  }
  // "worker 1 goes on, as queue is empty". `outcome` is what the thread did next.
  void add_test(Spot test, int weight, std::string_view outcome);
};

// Races, and uses of what has ended.
void find_unordered_accesses(Case& found);
void find_missing_guards(Case& found, int earlier, int later);
void find_early_end(Case& found, int end, int use);
void find_thread_not_awaited(Case& found, int access, int rival);
void find_unwritten_memory(Case& found);
// Deadlocks and livelocks.
void find_lost_wake_ups(Case& found);
void find_false_conditions(Case& found);
void find_missing_post(Case& found, int wait, int handicap);
void find_held_locks(Case& found);
// Any failure: decisions on values that no longer hold, and the values that led to it.
void find_outdated_looks(Case& found);
void find_odd_calls(Case& found);
void find_causes(Case& found);

}  // namespace lifeguard::explain
