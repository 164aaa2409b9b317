#include "checker/explain/suspects.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lifeguard::explain {
namespace {

constexpr std::size_t most_suspects = 3;
constexpr int widest_spread = 28;  // A clue this much weaker than the best only distracts.

// Lifeguard's own harnesses and library, and the system's headers.
bool is_installed(std::string_view file) {
  const std::size_t at = file.find("/share/lifeguard/");
  return is_our_scenario(file) || file.starts_with("/usr/include/") ||
         (at != std::string_view::npos && file.find("/include/", at) != std::string_view::npos);
}

// A clue inside an installed header stands, a little weaker, at the user's call.
std::vector<Clue> in_users_code(const Flow& flow, const std::vector<Clue>& clues) {
  std::vector<Clue> kept;
  for (Clue clue : clues) {
    const int level = clue.spot.level;
    const int depth = flow.depth(clue.spot.event);
    while (clue.spot.level < depth && is_installed(flow.line(clue.spot).file)) ++clue.spot.level;
    if (clue.spot.level != level) clue.spot.lines_below = 0;
    if (clue.spot.level != level && flow.is_own(clue.spot.event)) clue.weight -= 8;
    if (clue.spot.level < depth) kept.push_back(std::move(clue));
  }
  return kept;
}

std::vector<Suspicion> cured_lines(const Flow& flow, const report::OrderAdvice& cure) {
  std::vector<Suspicion> suspicions;
  for (const report::OrderChange& change : cure.changes) {
    const int event = flow.story.last_event(flow.size(), [&](const Record& record) {
      return record.order != Order::plain && record.site.source != nullptr &&
             same_line(*record.site.source, change.source);
    });
    suspicions.push_back(
        {{change.source.file, change.source.line,
          fmt::format("this {} is {}, and has to be {}", change.operation, change.from, change.to)},
         event != none ? std::vector{event} : std::vector<int>()});
  }
  return suspicions;
}

}  // namespace

std::vector<Suspicion> choose_suspects(Case found, const checker::Evidence& evidence) {
  const Flow& flow = found.flow;
  for (const auto find :
       {find_unordered_accesses, find_unwritten_memory, find_lost_wake_ups, find_held_locks,
        find_false_conditions, find_outdated_looks, find_odd_calls, find_causes}) {
    find(found);
  }
  std::vector<Clue> clues = in_users_code(flow, found.clues);
  // If no clue leads through the user's code, the defect is in what is installed.
  if (clues.empty()) {
    std::ranges::copy_if(found.clues, std::back_inserter(clues), [&](const Clue& clue) {
      return clue.weight >= weight::likely && !is_our_scenario(flow.line(clue.spot).file);
    });
  }
  std::ranges::stable_sort(clues, std::greater(), &Clue::weight);

  std::vector<Suspicion> suspicions;
  const auto add = [&](Suspicion suspicion) {
    const bool is_known = std::ranges::any_of(suspicions, [&](const Suspicion& known) {
      return known.suspect.line == suspicion.suspect.line &&
             known.suspect.file == suspicion.suspect.file;
    });
    if (!is_known && suspicions.size() < most_suspects) suspicions.push_back(std::move(suspicion));
  };
  if (evidence.cure) std::ranges::for_each(cured_lines(flow, *evidence.cure), add);
  for (Clue& clue : clues) {
    if (clue.weight < (evidence.cure ? weight::direct : clues.front().weight - widest_spread))
      break;
    const report::SourceLine& line = flow.line(clue.spot);
    clue.support.insert(clue.support.begin(), clue.spot.event);
    add({{line.file, line.line + clue.spot.lines_below, clue.why}, clue.support});
  }
  return suspicions;
}

}  // namespace lifeguard::explain
