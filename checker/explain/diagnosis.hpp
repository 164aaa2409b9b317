// What is to be said about a failure, before it has rows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "checker/explain/sleeper.hpp"

namespace lifeguard::explain {

struct Highlight {
  std::string remark{};
  bool fatal = false;
  bool shown = true;  // In the short table.
};

struct Diagnosis {
  std::string details;  // To follow the machine's own message, if it has one.
  std::string sentence;
  std::string library;                  // Set if the defect is in one.
  std::map<int, Highlight> highlights;  // By event. Each gets a row of its own.
  std::vector<report::Wait> waits;      // early_notification is an event, not yet a step.
};

// A thread that cannot go on, and the event at which it stands.
struct Stuck {
  int event = none;
  int holder = none;
  bool library_lost_wake_up = false;
  std::vector<int> other_holders{};
  std::optional<Sleeper> sleeper{};  // If it waits to be notified.
};

// "reads", "locks".
const char* verb_for(const Record& record);

// A race, a use after free, a failed assertion: a failure at one event.
Diagnosis diagnose_event(const Story& story, const checker::Ending& ending);

// A deadlock or a livelock.
Diagnosis diagnose_stuck(const Story& story, const std::string& kind,
                         const std::vector<Stuck>& stuck);

}  // namespace lifeguard::explain
