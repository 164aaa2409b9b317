#include "checker/explain/thread_names.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace lifeguard::explain {
namespace {

struct ThreadClues {
  std::string given;
  std::string_view variable;
  std::set<std::string_view> entries;
  bool under_lambda = false;
};

std::vector<ThreadClues> gather_clues(const History& history) {
  std::vector<ThreadClues> clues(history.thread_count());
  for (const Record& record : history.records()) {
    ThreadClues& own = clues[record.thread];
    if (record.action == Action::name) own.given = record.text;
    if (!record.site.entry.empty() && !record.site.entry.starts_with('~')) {
      own.entries.insert(record.site.entry);
      own.under_lambda |= record.site.under_lambda;
    }
    const Object* handle = record.place.object;
    if (record.action == Action::spawn && handle != nullptr && !handle->standard &&
        handle->naming == Naming::variable && handle->type->standard &&
        handle->type->name != "array") {
      clues[record.other].variable = handle->name;
    }
  }
  return clues;
}

}  // namespace

std::vector<std::string> name_threads(const History& history) {
  const std::vector<ThreadClues> clues = gather_clues(history);
  std::map<std::string_view, int> threads_running;
  for (const ThreadClues& thread : clues) {
    if (thread.entries.size() == 1) ++threads_running[*thread.entries.begin()];
  }
  const auto stem = [&](const ThreadClues& thread) -> std::string {
    if (!thread.given.empty()) return thread.given;
    if (&thread == clues.data()) return "main";
    const std::string_view entry = thread.entries.size() == 1 ? *thread.entries.begin() : "";
    if (entry.size() > 1 && !thread.under_lambda) return std::string(entry);
    if (thread.variable.size() > 1) return std::string(thread.variable);
    return std::string(entry.size() > 1 && threads_running[entry] > 1 ? entry : "thread");
  };

  std::vector<std::string> names;
  std::map<std::string, int> uses{{"thread", 1}};
  for (const ThreadClues& thread : clues) ++uses[names.emplace_back(stem(thread))];
  std::map<std::string, int> numbered;
  for (std::string& name : names) {
    if (uses[name] > 1) name = fmt::format("{} {}", name, ++numbered[name]);
  }
  return names;
}

}  // namespace lifeguard::explain
