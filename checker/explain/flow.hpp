// How the events of an execution bear on each other: which write each read saw, which locks were
// held, which reads were tests, and which events belong to one call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/explain/code_text.hpp"
#include "checker/explain/story.hpp"

namespace lifeguard::explain {

// An event, seen from one of the calls that it is inside. Level 0 is the innermost.
struct Spot {
  int event = none;
  int level = 0;
  int lines_below = 0;  // For a line of that call which the thread passed without an event.

  explicit operator bool() const { return event != none; }
};

class Flow {
 public:
  Flow(const Story& told, DebugInfo& debug);

  const Story& story;
  const CodeText code;

  int size() const { return static_cast<int>(links_.size()); }
  const Record& operator[](int event) const { return story.records[event]; }

  // Of the same thread, or none.
  int previous(int event) const { return links_[event].previous; }
  int next(int event) const { return links_[event].next; }
  int last_of(int thread) const { return last_events_[thread]; }
  // The nearest one before or after it that is wanted.
  int before(int event, auto&& wanted) const { return walk(event, &Links::previous, wanted); }
  int after(int event, auto&& wanted) const { return walk(event, &Links::next, wanted); }

  // Accesses share a number if they are to one variable. A container is one, whatever its parts.
  int variable(int event) const { return links_[event].variable; }
  // For a read, the write that it saw. For a write, the one that it replaced.
  int source(int event) const { return links_[event].source; }
  // The writes to the event's variable since threads were started.
  const std::vector<int>& writes_to(int event) const { return variables_[variable(event)].writes; }
  // The events that took the locks which the thread holds.
  const std::vector<int>& held(int event) const { return links_[event].held; }
  // Which of those took the lock at this address, or none.
  int holding(int event, std::uintptr_t lock) const;

  // The line that asked for a lock: outside the lock's own code, if the program has made it.
  Spot taking(int lock) const;
  bool is_inside_a_lock(int event) const { return levels_within(event, "lock") > 0; }

  // It is in the program's own code, not in a harness.
  bool is_own(int event) const;
  // The program's own access to a variable that several threads use and one of them changes.
  bool is_shared(int event) const;
  bool changes_shared(int event) const { return (*this)[event].writes() && is_shared(event); }
  // The write goes on from the old value, as `++count` does.
  bool is_counted(int write) const;

  const report::SourceLine& line(Spot spot) const {
    return *(*this)[spot.event].site.path[spot.level];
  }
  History::Function function(Spot spot) const { return story.history.function_of(line(spot)); }
  int depth(int event) const { return static_cast<int>((*this)[event].site.path.size()); }

  // Where the value that the event reads is tested, if it is.
  Spot test_of(int event) const;
  // The thread's last test of shared data, at or before the event.
  Spot last_test(int event) const;

  // How many calls, from the outermost, are open at both events of a thread.
  int calls_in_common(int first, int second) const;
  // The level, at the second event, of the innermost of those.
  int level_shared_with(int first, int second) const {
    return depth(second) - calls_in_common(first, second);
  }
  // Two events of a thread, seen from the innermost call that lasts from the first to the second.
  std::optional<std::pair<Spot, Spot>> common_call(int first, int second) const;
  // The thread's next wanted event, if it comes before the call at this spot has returned.
  int later_in_call(Spot spot, auto&& wanted) const {
    const int found =
        after(spot.event, [&](int event) { return !is_inside(spot, event) || wanted(event); });
    return found != none && is_inside(spot, found) ? found : none;
  }
  int earlier_in_call(Spot spot, auto&& wanted) const {
    const int found =
        before(spot.event, [&](int event) { return !is_inside(spot, event) || wanted(event); });
    return found != none && is_inside(spot, found) ? found : none;
  }

  const std::string& who(int event) const { return story.threads[(*this)[event].thread]; }
  std::string what(int event) const;
  // " at pool.c:12", or nothing.
  std::string at(int event) const;
  // "count is 2" or "queue holds 1 item", as the event left it.
  std::string state(int event) const;
  // False for a library's insides, which mean nothing to a reader.
  bool has_value(int event) const;

 private:
  struct Links {
    int previous = none;
    int next = none;
    int variable = none;
    int source = none;
    std::vector<int> held;
  };
  struct Variable {
    int first_thread = none;
    bool shared = false;
    std::vector<int> writes;
  };

  int walk(int event, int Links::*direction, auto&& wanted) const {
    constexpr int farthest = 3000;
    for (int steps = 0; event != none && steps < farthest; ++steps) {
      event = links_[event].*direction;
      if (event != none && wanted(event)) return event;
    }
    return none;
  }
  bool is_inside(Spot call, int event) const;
  // How many of the innermost calls lie within a function whose name ends in the verb.
  int levels_within(int event, std::string_view verb) const;
  void follow_home_made_lock(int event, std::vector<int>& held) const;
  void link_threads();
  void link_variables();

  std::vector<Links> links_;
  std::vector<Variable> variables_;
  std::vector<int> last_events_;
};

bool same_line(const report::SourceLine& first, const report::SourceLine& second);

// What the event has left in memory.
inline std::uint64_t value_after(const Record& record) {
  return record.action == Action::update ? record.stored : record.value;
}

}  // namespace lifeguard::explain
