// A thread acts on what it saw earlier, although another thread has changed that since.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "checker/explain/clues.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

constexpr int most_examined = 400;  // Reads and wake-ups, from the end.

bool acts(const Flow& flow, int event) {
  const Record& record = flow[event];
  return flow.changes_shared(event) || record.action == Action::raise ||
         record.action == Action::fail;
}

// The gap matters if the nearest passing schedule closes it.
bool is_closed_by_pass(const Case& found, int look, int act) {
  const Contrast& contrast = found.contrast;
  return contrast.overtaken_thread == found.flow[look].thread && look < contrast.overtaking &&
         contrast.overtaking < act;
}

// The next write to what the event reads, if another thread makes it.
int change_after(const Flow& flow, int look) {
  if (flow[look].action != Action::read || !flow.is_shared(look)) return none;
  const std::vector<int>& writes = flow.writes_to(look);
  const auto next = std::ranges::upper_bound(writes, look);
  return next != writes.end() && flow[*next].thread != flow[look].thread ? *next : none;
}

void examine_look(Case& found, int look, int change) {
  const Flow& flow = found.flow;
  const int act = flow.after(look, [&](int event) {
    // Reading the variable again makes up for it, unless that is only to change it.
    const bool looks_again = flow.variable(event) == flow.variable(look) && flow.test_of(event) &&
                             flow[event].action != Action::update &&
                             (event > change || flow[event].address == flow[look].address);
    return acts(flow, event) || looks_again || flow[event].action == Action::wait;
  });
  if (act == none || !acts(flow, act)) return;
  // Its last chance to see the change is the store that follows from the look.
  const int store = flow.later_in_call({look}, [&](int event) {
    return flow[event].address == flow[look].address || flow[event].action == Action::wait;
  });
  const bool overwrites = store > change && flow[store].writes() && !flow[store].items;
  const int deed = overwrites ? store : act;
  const auto call = flow.common_call(look, deed);
  if (deed < change || !call) return;
  const bool is_swap = flow[deed].action == Action::update &&
                       flow[deed].value == flow[look].value &&
                       flow[deed].address == flow[look].address;
  if (!overwrites && !flow.code.is_test(flow.line(call->first))) return;
  const int sure = is_closed_by_pass(found, look, deed)               ? weight::likely + 8
                   : overwrites && flow[deed].action == Action::write ? weight::likely
                                                                      : weight::involved - 6;
  const std::string meanwhile =
      fmt::format("{} changes it in between{}", flow.who(change), flow.at(change));
  found.add(
      call->first, sure,
      fmt::format("{} sees that {}, and acts on that at {}; {}", flow.who(look), flow.state(look),
                  report::short_location(flow.line(call->second)), meanwhile),
      {change, deed});
  found.add(
      call->second, sure + (overwrites ? 2 : -8),
      fmt::format("{} {}, relying on what it read from {}{}; {}{}", flow.who(look),
                  flow[deed].writes() ? "changes " + flow.what(deed) : "goes on", flow.what(look),
                  flow.at(look), meanwhile, is_swap ? ", and it is changed back" : ""),
      {look, change});
  const int unlock = flow.later_in_call(
      call->first, [&](int event) { return flow[event].action == Action::unlock; });
  if (unlock != none && unlock < change &&
      flow.depth(unlock) == flow.depth(look) - call->first.level &&
      flow[unlock].site.library_call.find('~') == std::string_view::npos) {
    found.add({unlock}, sure + 1,
              fmt::format("{} unlocks {} between reading {} and acting on it; {}", flow.who(look),
                          flow.what(unlock), flow.what(look), meanwhile),
              {look, change, deed});
  }
}

// An update returns what it found. Reading the variable again gives another thread's result.
void examine_update(Case& found, int update) {
  const Flow& flow = found.flow;
  const int again = flow.later_in_call({update}, [&](int event) { return flow.is_shared(event); });
  if (again == none || !flow.is_shared(update) || flow[again].action != Action::read ||
      flow[again].address != flow[update].address || flow.source(again) <= update)
    return;
  const Spot test = flow.test_of(again);
  if (!test || flow.code.is_wait(flow.line(test)) ||
      has_word(flow.code.line(flow.line(test)), "while"))
    return;
  found.add(test, weight::likely + 6,
            fmt::format("{} reads {} again in place of using what its update{} returned; {} "
                        "changes it in between",
                        flow.who(update), flow.what(update), flow.at(update),
                        flow.who(flow.source(again))),
            {update, flow.source(again)});
}

// Other tests may come before the one that guards a wait, and that one may take several lines.
int first_of_last_test(const Flow& flow, const std::vector<int>& looks) {
  for (auto look = looks.rbegin(); look != looks.rend(); ++look) {
    const Spot test = flow.test_of(*look);
    const std::string_view code = test ? flow.code.line(flow.line(test)) : "";
    if (has_word(code, "if") || has_word(code, "while")) return *look;
  }
  return looks.empty() ? none : looks.front();
}

// A wake-up proves nothing: it may be spurious, or another thread may have come first.
void examine_wake_up(Case& found, int woken) {
  const Flow& flow = found.flow;
  const int wait =
      flow.before(woken, [&](int event) { return flow[event].action == Action::wait; });
  if (wait == none || !flow.is_own(wait) || flow.held(wait).empty() || flow[woken].is_abridged)
    return;
  const std::vector<int> looks = last_looks(flow, wait);
  std::set<int> tested;
  for (const int each : looks) tested.insert(flow.variable(each));
  const auto is_retest = [&](int event) {
    const Spot test = flow.test_of(event);
    return test && std::ranges::any_of(looks, [&](int each) {
             // A do-while loop has a test of its own.
             const bool goes_round = flow.variable(each) == flow.variable(event) &&
                                     has_word(flow.code.line(flow.line(test)), "while");
             return goes_round || (flow.test_of(each) &&
                                   same_line(flow.line(flow.test_of(each)), flow.line(test)));
           });
  };
  const int next = flow.after(woken, [&](int event) {
    const bool uses_data = flow[event].writes() && tested.contains(flow.variable(event));
    return is_retest(event) || uses_data || flow[event].action == Action::unlock;
  });
  if (next != none ? is_retest(next) : flow[woken].thread != flow[flow.size() - 1].thread) return;
  if (flow[flow.last_of(flow[woken].thread)].blocked && next == none) return;
  const int look = first_of_last_test(flow, looks);
  const auto call = look == none ? std::nullopt : flow.common_call(look, wait);
  const Spot guard = look == none ? Spot{} : flow.test_of(look);
  const bool timed_out =
      flow[woken].action == Action::timeout ||
      (flow.next(woken) != none && flow[flow.next(woken)].action == Action::note);
  const bool was_overtaken = std::ranges::any_of(looks, [&](int each) {
    return std::ranges::count_if(flow.writes_to(each), [&](int write) {
             return write > each && (next == none || write < next);
           }) > 1;
  });
  // The test itself may be in a helper, which is not at fault.
  const Spot choice =
      call && has_word(flow.code.line(flow.line(call->first)), "if") ? call->first : guard;
  const bool is_guarded_once =
      choice && !timed_out && !has_word(flow.code.line(flow.line(choice)), "while");
  const int sure = flow[woken].spurious || was_overtaken              ? weight::direct + 1
                   : timed_out && flow[woken].action == Action::woken ? weight::direct + 3
                                                                      : weight::involved + 3;
  const std::string why =
      fmt::format("{} {} and goes on without testing {} again", flow.who(woken),
                  timed_out              ? "times out"
                  : flow[woken].spurious ? "wakes spuriously"
                                         : "wakes",
                  tested.size() != 1 ? "its condition" : flow.what(looks.back()));
  if (is_guarded_once)
    found.add(choice, sure, "this is the only test: later " + why, {wait, woken});
  found.add({woken}, is_guarded_once ? sure - 10 : sure, why, {wait});
}

}  // namespace

void find_outdated_looks(Case& found) {
  const Flow& flow = found.flow;
  for (int event = flow.size() - 1, room = most_examined; event >= 0 && room > 0; --event) {
    const Action action = flow[event].action;
    if (const int change = change_after(flow, event); change != none) {
      examine_look(found, event, change);
      --room;
    } else if (action == Action::woken || action == Action::timeout) {
      examine_wake_up(found, event);
      --room;
    } else if (action == Action::update) {
      examine_update(found, event);
    }
  }
}

}  // namespace lifeguard::explain
