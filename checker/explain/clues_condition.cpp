// A thread waits or spins for a condition that never comes true. Which write is wrong or missing?
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

class FalseCondition {
 public:
  FalseCondition(Case& found, int wait, std::vector<int> looks, std::vector<int> conditions,
                 int handicap)
      : found_(found),
        flow_(found.flow),
        wait_(wait),
        looks_(std::move(looks)),
        conditions_(std::move(conditions)),
        handicap_(handicap) {}

  void examine(int notification) {
    std::set<int> variables;
    for (const int look : conditions_) {
      if (flow_[look].value_target.object != nullptr && !flow_[look].items &&
          !flow_.is_shared(look))
        continue;
      if (!variables.insert(flow_.variable(look)).second) continue;
      if (flow_.has_value(look)) states_.push_back(flow_.state(look));
      find_undone_write(look);
      find_unbalanced_count(look);
      find_skipped_write(look);
    }
    if (notification != none && flow_.is_own(notification)) find_unheeded(notification, variables);
    const bool in_task = flow_[wait_].site.in_task;
    const std::string why = fmt::format(
        "{} keeps waiting{}{}", flow_.who(wait_), in_task ? " in the middle of a task" : "",
        states_.empty() ? "" : fmt::format(", as {}", fmt::join(states_, " and ")));
    add(guard(), in_task ? weight::likely + 9 : weight::involved + 5, why);
    for (int level = 1; in_task && level <= 2; ++level)
      add({wait_, level}, weight::likely + 8 - level, why);
  }

 private:
  void add(Spot spot, int weight, std::string why, std::vector<int> support = {}) {
    // The waiter's own test belongs to whatever is said of its condition.
    support.insert(support.end(), looks_.begin(), looks_.end());
    support.push_back(wait_);
    found_.add(spot, weight - handicap_, std::move(why), std::move(support));
  }

  Spot guard() const {
    const Spot test = looks_.empty() ? Spot{} : flow_.test_of(looks_.front());
    return test ? test : Spot{wait_};
  }

  std::string waiter() const {
    return fmt::format("{} tests it{}", flow_.who(wait_), flow_.at(guard().event));
  }

  void find_undone_write(int look) {
    const int write = flow_[look].writes() ? look : flow_.source(look);
    const int undone = write != none ? flow_.source(write) : none;
    if (undone == none || !flow_.is_shared(write) || flow_[write].items ||
        flow_.is_counted(write) || flow_[undone].thread == flow_[write].thread ||
        flow_[write].value_target.object != nullptr ||
        value_after(flow_[undone]) == value_after(flow_[write]) ||
        undone < flow_.writes_to(look).front())
      return;
    const int seen = flow_.before(
        write, [&](int event) { return flow_[event].address == flow_[write].address; });
    if (seen > undone) return;
    add({write}, weight::likely + 8,
        fmt::format("{} overwrites what {} wrote to {}{}, before {}", flow_.who(write),
                    flow_.who(undone), flow_.what(write), flow_.at(undone), waiter()),
        {undone, look});
  }

  // A position in a ring only ever rises. It is compared with another that does.
  bool is_position(int look) const {
    const std::string code = flow_.code.statement(flow_.line(guard()));
    return std::ranges::any_of(conditions_, [&](int other) {
      return flow_.variable(other) != flow_.variable(look) && flow_.is_shared(other) &&
             are_compared(code.substr(0, code.find_first_of(";{")), last_name(flow_.what(look)),
                          last_name(flow_.what(other)));
    });
  }

  void find_unbalanced_count(int look) {
    const Record& record = flow_[look];
    if (record.items || record.value_target.object != nullptr || value_after(record) == 0 ||
        !flow_.has_value(look) || is_position(look))
      return;
    int rise = none;
    int fall = none;
    for (const int write : flow_.writes_to(look)) {
      if (!flow_.is_own(write) || !flow_.is_counted(write)) continue;
      const int source = flow_.source(write);
      const std::uint64_t old = source != none ? value_after(flow_[source]) : 0;
      // The low bits tell the direction, whatever the width and the sign.
      (static_cast<std::int8_t>(value_after(flow_[write]) - old) > 0 ? rise : fall) = write;
    }
    const std::string stays = fmt::format("{} when {}", flow_.state(look), waiter());
    if (rise != none && fall == none) {
      add({rise}, weight::likely - 2,
          fmt::format("{} raises {} and nothing lowers it: {}", flow_.who(rise), flow_.what(rise),
                      stays),
          {look});
      find_place_to_lower(look, rise);
      return;
    }
    for (const int write : {rise, fall}) {
      if (write == none) continue;
      add({write}, weight::involved + 7,
          fmt::format("{} is not lowered as often as it is raised: {}", flow_.what(write), stays),
          {look});
    }
  }

  // Another thread's test of the count, or else the last thing that it did.
  void find_place_to_lower(int look, int rise) {
    for (int event = flow_.size() - 1; event > rise; --event) {
      if (flow_.variable(event) != flow_.variable(look) || !flow_.test_of(event) ||
          flow_[event].thread == flow_[wait_].thread ||
          same_line(flow_.line({event}), flow_.line(guard())))
        continue;
      return add(flow_.test_of(event), weight::likely - 1,
                 fmt::format("{} finds that {}: it was raised{} and never lowered",
                             flow_.who(event), flow_.state(event), flow_.at(rise)),
                 {rise});
    }
    for (int event = flow_.size() - 1; event > rise; --event) {
      if (flow_.is_own(event) || flow_.depth(event) == 0 ||
          flow_[event].thread == flow_[wait_].thread)
        continue;
      return add(
          {event}, weight::likely - (flow_[event].thread == flow_[rise].thread ? 3 : 1),
          fmt::format("{} does not lower {} after this call", flow_.who(event), flow_.what(look)));
    }
  }

  void find_skipped_write(int look) {
    const std::string path = flow_.story.object_of(flow_[look]).text;
    const std::vector<int>& writes = flow_.writes_to(look);
    const int since = writes.empty() ? 0 : writes.back();
    for (int event = flow_.size() - 1; event > since; --event) {
      const Spot test = flow_.test_of(event);
      if (!test || flow_.variable(event) == flow_.variable(look) ||
          !has_word(flow_.code.line(flow_.line(test)), "if"))
        continue;
      std::string code = flow_.code.statement(flow_.line(test));
      if (has_word(code, "return") || has_word(code, "continue"))
        code = flow_.code.rest_of_block(flow_.line(test));
      if (!changes(code, last_name(path))) continue;
      return add(
          test, weight::involved + 9,
          fmt::format("as {}, {} skips a change of {}, for which {} waits", flow_.state(event),
                      flow_.who(event), flow_.what(look), flow_.who(wait_)));
    }
  }

  // A notification that changes nothing for the waiter is wrong on one side or the other.
  void find_unheeded(int notification, const std::set<int>& tested) {
    int written = none;
    bool is_tested = false;
    const int level = flow_.depth(notification) > 1 && flow_.held(notification).empty() ? 1 : 0;
    for (const Spot call : {Spot{notification}, Spot{notification, level}}) {
      const auto note = [&](int event) {
        if (flow_[event].locks() && written != none) return true;
        if (!flow_[event].writes() || !flow_.is_own(event) || flow_[event].place.object == nullptr)
          return false;
        // The same member of another object is what another waiter tests.
        is_tested |= tested.contains(flow_.variable(event)) ||
                     std::ranges::any_of(conditions_, [&](int look) {
                       return last_name(flow_.what(look)) == last_name(flow_.what(event));
                     });
        if (written == none && !flow_.story.object_of(flow_[event]).internal) written = event;
        return false;
      };
      if (written != none || is_tested) break;
      flow_.earlier_in_call(call, note);
      flow_.later_in_call({notification}, note);
    }
    if (is_tested) return;
    if (written != none) {
      add(guard(), weight::likely + 4,
          fmt::format("{} does not test {}, which {} sets{} before it notifies", flow_.who(wait_),
                      flow_.what(written), flow_.who(written), flow_.at(written)),
          {written, notification});
    }
    add({notification}, weight::likely + (written == none ? 4 : -6),
        fmt::format("{} notifies {} without changing anything that {} tests{}",
                    flow_.who(notification), flow_.what(wait_), flow_.who(wait_),
                    flow_.at(guard().event)));
  }

  Case& found_;
  const Flow& flow_;
  int wait_;
  std::vector<int> looks_;
  std::vector<int> conditions_;  // The last access to each variable that it tests.
  int handicap_;
  std::vector<std::string> states_;
};

// The reads of a spinning thread's last rounds.
std::vector<int> looks_of_spin(const Flow& flow, int spin) {
  constexpr int events_searched = 24;
  std::vector<int> looks;
  std::set<std::uintptr_t> seen;
  int left = events_searched;
  for (int event = flow.last_of(flow[spin].thread); event != none && left-- > 0;
       event = flow.previous(event)) {
    if (flow[event].reads() && flow.is_own(event) && (flow.test_of(event) || event == spin) &&
        seen.insert(flow[event].address).second)
      looks.insert(looks.begin(), event);
  }
  return looks;
}

// Which wait keeps the program from ending: one inside a task, or else main's, or that of the
// thread which main joins.
int thread_in_the_way(const Case& found) {
  for (const Stuck& stuck : found.stuck) {
    if (found.flow.is_own(stuck.event) && found.flow[stuck.event].site.in_task &&
        stuck.holder == none)
      return found.flow[stuck.event].thread;
  }
  int thread = 0;
  for (std::size_t steps = 0; steps < found.stuck.size(); ++steps) {
    for (const Stuck& stuck : found.stuck) {
      if (found.flow[stuck.event].thread != thread) continue;
      if (stuck.holder == none) return found.flow.is_own(stuck.event) ? thread : none;
      thread = stuck.holder;
    }
  }
  return none;
}

}  // namespace

void find_false_conditions(Case& found) {
  constexpr std::size_t most_examined = 8;
  const Flow& flow = found.flow;
  const int in_the_way = thread_in_the_way(found);
  // A thread that cannot get a lock cannot post either.
  const bool is_lock_stuck =
      std::ranges::any_of(found.stuck, [&](const Stuck& each) { return flow[each.event].locks(); });
  for (const Stuck& stuck :
       std::span(found.stuck).first(std::min(found.stuck.size(), most_examined))) {
    const Record& record = flow[stuck.event];
    if (!flow.is_own(stuck.event) || stuck.holder != none) continue;
    const int handicap = in_the_way == none || in_the_way == record.thread ? 0 : 12;
    if (stuck.sleeper && !stuck.sleeper->would_go_on) {
      FalseCondition(found, stuck.event, stuck.sleeper->looks, stuck.sleeper->conditions, handicap)
          .examine(stuck.sleeper->notification);
    } else if (record.accesses()) {
      const std::vector<int> looks = looks_of_spin(flow, stuck.event);
      FalseCondition(found, stuck.event, looks, looks, handicap).examine(none);
    } else if (!stuck.sleeper) {
      if (record.action == Action::sem_wait && !is_lock_stuck)
        find_missing_post(found, stuck.event, handicap);
      found.add({stuck.event}, weight::involved - handicap,
                flow.who(stuck.event) + " waits here for ever");
    }
  }
}

}  // namespace lifeguard::explain
