// What one call of a function does that it should not: it refuses and yet leaves a change, gives up
// on an old look, trusts a test from before its wait, or takes a way that no earlier call took.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

constexpr int last_events_examined = 2000;

// With one thread nothing is shared, and whatever has a name counts.
bool is_lasting(const Flow& flow, int event) {
  if (flow.story.threads.size() > 1) return flow.is_shared(event);
  return flow[event].accesses() && flow.is_own(event) && flow[event].place.object != nullptr;
}

// Another thread's write to what the event reads, made before `until`.
int change_between(const Flow& flow, int look, int until) {
  const std::vector<int>& writes = flow.writes_to(look);
  const auto next = std::ranges::lower_bound(writes, until);
  if (next == writes.begin() || next[-1] < look) return none;
  return flow[next[-1]].thread != flow[look].thread ? next[-1] : none;
}

// The call's last test of each variable before the event, if another thread has changed it since.
std::vector<int> outdated_tests(const Flow& flow, Spot call, int until) {
  std::vector<int> outdated;
  std::set<int> seen;
  const auto visit = [&](int event) {
    if (flow.is_shared(event) && seen.insert(flow.variable(event)).second && flow.test_of(event) &&
        change_between(flow, event, until) != none)
      outdated.push_back(event);
    return false;
  };
  visit(call.event);
  flow.earlier_in_call(call, visit);
  return outdated;
}

// The `return false`, or the like, with which the call ends right after the event's test.
Spot refusal_after(const Flow& flow, int event) {
  Spot test = is_lasting(flow, event) ? flow.test_of(event) : Spot{};
  if (!test || flow.next(event) == none) return {};
  const bool has_swapped =
      flow[event].action == Action::update &&
      flow.code.line(flow.line(test)).find("compare_") != std::string_view::npos;
  if (has_swapped) return {};
  const int more = flow.later_in_call(test, [&](int later) {
    return is_lasting(flow, later) || flow[later].action == Action::wait || flow[later].blocked;
  });
  test.lines_below = more == none ? flow.code.offset_of_refusal(flow.line(test)) : none;
  return test.lines_below != none ? test : Spot{};
}

bool is_read_later(const Flow& flow, int write) {
  return flow.story.last_event(flow.size(), [&](const Record& record) {
    return record.reads() && record.address == flow[write].address;
  }) > write;
}

void find_change_left_behind(Case& found, Spot refusal) {
  const Flow& flow = found.flow;
  std::map<int, std::vector<int>> writes;  // By variable.
  bool ran_a_task = false;
  const auto visit = [&](int event) {
    if (flow[event].writes() && is_lasting(flow, event))
      writes[flow.variable(event)].push_back(event);
    ran_a_task |= !flow.is_own(event);
    return false;
  };
  visit(refusal.event);
  flow.earlier_in_call(refusal, visit);
  if (writes.size() != 1 || writes.begin()->second.size() != 1 || ran_a_task) return;
  const int write = writes.begin()->second.front();
  if (!is_read_later(flow, write)) return;
  const std::string why = fmt::format("{} gives up, but does not undo its change of {}{}",
                                      flow.who(write), flow.what(write), flow.at(write));
  found.add(refusal, weight::likely + 3, why, {write});
  found.add({write, refusal.level + flow.depth(write) - flow.depth(refusal.event)}, weight::likely,
            fmt::format("{} changes {}, and then gives up without undoing that", flow.who(write),
                        flow.what(write)),
            {refusal.event});
}

void find_hasty_refusal(Case& found, Spot refusal) {
  const Flow& flow = found.flow;
  for (const int look : outdated_tests(flow, refusal, refusal.event)) {
    const int change = change_between(flow, look, refusal.event);
    found.add(refusal, weight::likely + 2,
              fmt::format("{} gives up as {}, although {} has changed {} since it last looked{}",
                          flow.who(look), flow.state(refusal.event), flow.who(change),
                          flow.what(look), flow.at(look)),
              {look, change});
  }
}

bool is_used_before_unlock(const Flow& flow, int look, int since) {
  const int next = flow.after(since, [&](int event) {
    return flow.variable(event) == flow.variable(look) || flow[event].action == Action::unlock;
  });
  return next != none && flow[next].action != Action::unlock;
}

// Anything may change during a wait, and not just what is waited for.
void find_test_before_wait(Case& found, int woken) {
  const Flow& flow = found.flow;
  const int act = flow.after(woken, [&](int event) {
    return flow.changes_shared(event) || flow[event].action == Action::wait;
  });
  if (act == none || flow[act].action == Action::wait) return;
  const auto call = flow.common_call(woken, act);
  if (!call) return;
  for (const int look : outdated_tests(flow, call->second, act)) {
    const auto span = flow.common_call(look, woken);
    const int change = change_between(flow, look, act);
    const bool is_same_round =
        flow.before(woken, [&](int event) { return flow[event].action == Action::lock; }) < look;
    if (look > woken || !span || !is_same_round || is_used_before_unlock(flow, look, woken) ||
        same_line(flow.line(span->first), flow.line(span->second)))
      continue;
    const std::string why = fmt::format(
        "{} tests {}{} and not again after its wait{}, during which {} changes it", flow.who(look),
        flow.what(look), flow.at(look), flow.at(woken), flow.who(change));
    const std::string guarded = flow.code.statement(flow.line(span->first));
    const bool guards_wait = guarded.find(flow.code.line(flow.line(span->second))) != guarded.npos;
    found.add(span->first, weight::likely + (guards_wait ? 4 : 1), why, {change, woken, act});
    found.add(span->second, weight::likely + 2, why, {look, change, act});
  }
}

// The outermost of the program's own calls that the event is in, if a harness made it.
Spot operation_of(const Flow& flow, int event) {
  const Site& site = flow[event].site;
  const bool is_operation = flow.is_own(event) && site.under_harness && !site.in_task;
  return is_operation ? Spot{event, flow.depth(event) - 1} : Spot{};
}

const std::string& name_of_operation(const Flow& flow, int event) {
  return flow.line(operation_of(flow, event)).function;
}

// The earlier calls of an operation went well, so what sets a later one apart is the likeliest.
void find_new_way(Case& found) {
  const Flow& flow = found.flow;
  std::set<std::pair<std::string, int>> lines_run;
  std::map<std::string, int> first_call_ends;
  std::vector<int> latest;
  for (int event = 0; event < flow.size(); ++event) {
    const Spot call = operation_of(flow, event);
    if (!call) continue;
    const auto [first_end, is_first] = first_call_ends.try_emplace(flow.line(call).function, event);
    if (is_first) {
      flow.later_in_call(call, [&](int later) { return (first_end->second = later) == none; });
    }
    const report::SourceLine& line = flow.line({event});
    const bool changes = flow[event].action == Action::free ||
                         (flow[event].writes() && flow[event].place.object != nullptr &&
                          !flow.story.object_of(flow[event]).internal);
    if (!changes || !lines_run.emplace(line.file, line.line).second || event <= first_end->second)
      continue;
    if (!latest.empty() &&
        flow.earlier_in_call(call, [&](int each) { return each == latest[0]; }) == none)
      latest.clear();
    latest.push_back(event);
  }
  int sure = weight::involved + 10;
  for (const int event : std::span(latest).first(std::min<std::size_t>(latest.size(), 2))) {
    found.add({event}, std::exchange(sure, weight::involved + 1),
              fmt::format("{} changes {} here, in a way that no earlier call of {}() took",
                          flow.who(event), flow.what(event), name_of_operation(flow, event)));
  }
}

// The operation's write that the read would have seen, had another operation not replaced it.
int undone_setting(const Flow& flow, int read) {
  const int write = flow.test_of(read) && !flow[read].items ? flow.source(read) : none;
  if (write == none || !operation_of(flow, write) || flow.is_counted(write)) return none;
  const std::vector<int>& writes = flow.writes_to(read);
  const auto after = std::ranges::lower_bound(writes, write);
  const int undone = after != writes.begin() ? after[-1] : none;
  const bool differs = undone != none && operation_of(flow, undone) &&
                       name_of_operation(flow, undone) != name_of_operation(flow, write) &&
                       value_after(flow[undone]) != flow[read].value;
  return differs ? undone : none;
}

// An operation that does nothing else, as resume() does, is meant to undo a setting.
void find_undone_setting(Case& found, int fatal) {
  constexpr int nearest_tests = 12;
  const Flow& flow = found.flow;
  const auto does_more = [&](int write) {
    const auto acts = [&](int event) {
      return flow[event].action == Action::spawn || flow.changes_shared(event);
    };
    const Spot call = operation_of(flow, write);
    return flow.earlier_in_call(call, acts) != none || flow.later_in_call(call, acts) != none;
  };
  int left = nearest_tests;
  flow.before(fatal, [&](int read) {
    const int undone = undone_setting(flow, read);
    const int write = flow.source(read);
    if (undone != none && does_more(write)) {
      found.add({write}, weight::likely - 3,
                fmt::format("{}() undoes what {}() wrote{}, and so {} finds that {}",
                            name_of_operation(flow, write), name_of_operation(flow, undone),
                            flow.at(undone), flow.who(read), flow.state(read)),
                {undone, read});
    }
    return flow.test_of(read) && --left == 0;
  });
}

}  // namespace

void find_odd_calls(Case& found) {
  const Flow& flow = found.flow;
  for (int event = flow.size() - 1; event >= std::max(0, flow.size() - last_events_examined);
       --event) {
    if (const Spot refusal = refusal_after(flow, event)) {
      find_change_left_behind(found, refusal);
      find_hasty_refusal(found, refusal);
    } else if (flow[event].action == Action::woken && flow.is_own(event)) {
      find_test_before_wait(found, event);
    }
  }
  if (found.ending.event == none || found.ending.earlier != none) return;
  find_new_way(found);
  find_undone_setting(found, found.ending.event);
}

}  // namespace lifeguard::explain
