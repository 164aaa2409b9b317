#include "checker/explain/wrappers.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "checker/explain/code_text.hpp"

namespace lifeguard::explain {
namespace {

struct Deeds {
  std::map<Action, std::set<int>> lines;  // Of its own synchronising steps.
  bool does_work = false;

  // One that takes two locks, or takes one in order to wait or notify, makes choices of its own.
  bool passes_one_on() const {
    if (does_work || lines.empty()) return false;
    if (lines.size() == 1) return lines.begin()->second.size() == 1;
    const auto waits = lines.find(Action::wait);
    return waits != lines.end() && std::ranges::all_of(lines, [&](const auto& entry) {
             return std::ranges::includes(waits->second, entry.second);
           });
  }
};

bool is_named_like_a_wrapper(std::string_view function) {
  constexpr std::array verbs{"lock",      "post",      "wait",      "waitfor",
                             "waituntil", "signal",    "signalall", "broadcast",
                             "notifyone", "notifyall", "acquire",   "release"};
  return std::ranges::any_of(verbs, [&](auto verb) { return name_ends_in(function, verb); });
}

bool synchronises(const Record& record) {
  return record.locks() || record.notifies() || record.action == Action::unlock ||
         record.action == Action::wait || record.action == Action::sem_post ||
         record.action == Action::sem_wait;
}

// The objects that one thread changes and another uses.
std::set<const Object*> shared_objects(const History& history) {
  std::map<const Object*, int> first_users;
  std::set<const Object*> met;
  for (const Record& record : history.records()) {
    if (!record.accesses() || record.place.object == nullptr) continue;
    if (first_users.try_emplace(record.place.object, record.thread).first->second != record.thread)
      met.insert(record.place.object);
  }
  std::set<const Object*> shared;
  for (const Record& record : history.records()) {
    if (record.writes() && met.contains(record.place.object)) shared.insert(record.place.object);
  }
  return shared;
}

// Following a pointer to the real lock is part of passing a call on.
bool follows_pointer(const Record& record) {
  return record.action == Action::read && record.order == Order::plain &&
         record.value_target.object != nullptr && !record.items;
}

}  // namespace

std::set<History::Function> find_wrappers(const History& history) {
  const std::set<const Object*> shared = shared_objects(history);
  std::map<History::Function, Deeds> functions;
  for (const Record& record : history.records()) {
    if (record.site.in_scaffolding) continue;
    const bool is_work = record.accesses() && !follows_pointer(record) &&
                         (record.order != Order::plain || shared.contains(record.place.object));
    for (const report::SourceLine* line : record.site.path) {
      if (!is_named_like_a_wrapper(line->function)) continue;
      Deeds& deeds = functions[history.function_of(*line)];
      const bool is_innermost = line == record.site.source;
      deeds.does_work |= is_work || (synchronises(record) && !is_innermost);
      if (synchronises(record)) deeds.lines[record.action].insert(line->line);
    }
  }
  std::set<History::Function> wrappers;
  for (const auto& [function, deeds] : functions) {
    if (deeds.passes_one_on()) wrappers.insert(function);
  }
  return wrappers;
}

}  // namespace lifeguard::explain
