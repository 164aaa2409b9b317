// An execution's events, and the words for them.
#pragma once

#include <string>
#include <vector>

#include "checker/explain/history.hpp"
#include "checker/explain/names.hpp"
#include "checker/explain/short_names.hpp"
#include "tools/report/result.hpp"

namespace lifeguard::explain {

inline constexpr std::string_view library_state = "library state";

struct Story {
  explicit Story(const History& history);

  // What an event acts on: "pool.mutex_".
  Spelling object_of(const Record& record) const;

  report::Step step_for(const Record& record) const;

  // The last event before the given one that is wanted, or none.
  int last_event(std::size_t before, auto&& wanted) const {
    for (int event = static_cast<int>(before) - 1; event >= 0; --event) {
      if (!records[event].blocked && wanted(records[event])) return event;
    }
    return none;
  }

  const History& history;
  const std::vector<Record>& records;
  Names names;
  ShortNames short_names;
  std::vector<std::string> threads;
};

}  // namespace lifeguard::explain
