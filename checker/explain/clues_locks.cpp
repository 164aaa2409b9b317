// A thread waits for a lock or a thread that waits in turn, or for a lock that was never released.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

// The number of lines that take the second lock while the first is held.
int lines_that_nest(const Flow& flow, std::uintptr_t first, std::uintptr_t second) {
  std::set<int> lines;
  for (int event = 0; event < flow.size(); ++event) {
    if (flow[event].locks() && flow[event].address == second && flow.is_own(event) &&
        flow.holding(event, first) != none)
      lines.insert(flow.line({event}).line);
  }
  return static_cast<int>(lines.size());
}

void find_forgotten_unlock(Case& found, int taken, int blocked) {
  const Flow& flow = found.flow;
  const int last = flow.last_of(flow[taken].thread);
  Spot test;
  flow.later_in_call({taken}, [&](int event) {
    if (const Spot each = flow.test_of(event); each && event < last) test = each;
    return false;
  });
  const std::string why = fmt::format("{} leaves {}() with {} still locked", flow.who(taken),
                                      flow.line({taken}).function, flow.what(taken));
  found.add({taken}, weight::direct, why, {blocked});
  found.add({taken, 1}, weight::involved, why);
  if (test) {
    const bool leaves = has_word(flow.code.statement(flow.line(test)), "return");
    found.add(test, weight::direct + (leaves ? 1 : -8),
              fmt::format("as {}, {}", flow.state(test.event), why));
  }
}

bool only_locks(const Flow& flow, Spot call) {
  return is_named_like_a_guard(flow.line(call).function) ||
         flow.later_in_call(call, [](int) { return true; }) == none;
}

void find_holder(Case& found, const Stuck& waiter, int holder) {
  const Flow& flow = found.flow;
  const int blocked = waiter.event;
  const auto stuck = std::ranges::find(found.stuck, holder,
                                       [&](const Stuck& each) { return flow[each.event].thread; });
  const int last = stuck != found.stuck.end() ? stuck->event : flow.last_of(holder);
  const int taken = last != none ? flow.holding(last, flow[blocked].address) : none;
  if (taken == none || flow.depth(taken) == 0) return;
  const auto call = flow.common_call(taken, last);
  // A wrapper that only takes the lock has returned too, but that is its purpose.
  const bool is_wrapper =
      call && call->first.level > 0 && only_locks(flow, {taken, call->first.level - 1});
  if (!call || (call->first.level > 0 && !is_wrapper) || stuck == found.stuck.end()) {
    return find_forgotten_unlock(found, taken, blocked);
  }
  const Record& record = flow[last];
  int sure = weight::direct;
  std::string deed = "waits";
  if (record.locks()) {
    deed = "locks " + flow.what(last);
    // Of two orders, the rarer is likelier to be the mistake.
    sure += lines_that_nest(flow, record.address, flow[taken].address) -
            lines_that_nest(flow, flow[taken].address, record.address) - 3;
  } else if (record.action == Action::join) {
    deed = "joins " + flow.story.threads[record.other];
  }
  const std::string why =
      last == blocked
          ? fmt::format("{} locks {} again, which it has held since{}", flow.who(last),
                        flow.what(last), flow.at(taken).substr(flow.is_own(taken) ? 3 : 0))
          : fmt::format("{} {} while it holds {}, which {} needs{}", flow.who(last), deed,
                        flow.what(taken), flow.who(blocked), flow.at(blocked));
  found.add(call->second, sure, why, {taken, blocked});
  if (call->second.level > 0) found.add({last, call->second.level - 1}, sure - 7, why);
  if (flow.is_own(last)) found.add({last}, sure - 12, why);
  // If one line takes the locks in both orders, the fault is in how it chooses them.
  if (record.locks() && last != blocked && flow.is_own(last) && flow.is_own(blocked) &&
      same_line(flow.line({last}), flow.line({blocked}))) {
    Spot choice = call->first;
    choice.lines_below = flow.code.offset_of_choice(flow.line(choice));
    if (choice.lines_below != 0) {
      found.add(choice, sure + 1,
                fmt::format("this has {} take {} before {}, and the threads' orders form a cycle",
                            flow.who(last), flow.what(taken), flow.what(last)),
                {last, blocked});
    }
  }
  found.add(call->first, sure - 8,
            fmt::format("{} takes {} here, and still holds it when it {}{}", flow.who(last),
                        flow.what(taken), deed, flow.at(last)));
}

// A thread that waits for work ends only if it is told to.
void find_untold_join(Case& found, const Stuck& joiner) {
  const Flow& flow = found.flow;
  const auto joined = std::ranges::find(found.stuck, joiner.holder,
                                        [&](const Stuck& each) { return flow[each.event].thread; });
  if (joined == found.stuck.end() || !joined->sleeper || joined->sleeper->would_go_on) return;
  if (std::ranges::any_of(
          found.stuck, [](const Stuck& each) { return each.sleeper && each.sleeper->would_go_on; }))
    return;
  const int told =
      flow.earlier_in_call({joiner.event, std::min(1, flow.depth(joiner.event) - 1)},
                           [&](int event) { return flow[event].action == Action::notify_all; });
  const int last = joined->sleeper->notification;
  const bool has_unset_flag = std::ranges::any_of(joined->sleeper->conditions, [&](int look) {
    return flow.writes_to(look).empty() && flow[look].value == 0;
  });
  if (!has_unset_flag || told != none || (last != none && flow[last].action == Action::notify_all))
    return;
  for (const int level : {0, 1}) {
    found.add({joiner.event, level}, weight::likely + 3 - level,
              fmt::format("{} joins {} without having told it to stop", flow.who(joiner.event),
                          flow.who(joined->event)),
              {joined->event});
  }
}

}  // namespace

void find_held_locks(Case& found) {
  const Flow& flow = found.flow;
  for (const Stuck& stuck : found.stuck) {
    const Record& record = flow[stuck.event];
    if (stuck.holder == none) continue;
    if (record.locks()) {
      find_holder(found, stuck, stuck.holder);
    } else if (flow.is_own(stuck.event)) {
      find_untold_join(found, stuck);
      const std::string& other = flow.story.threads[stuck.holder];
      found.add({stuck.event}, stuck.holder == record.thread ? weight::direct : weight::nearby + 5,
                fmt::format("{} joins {}, which never ends", flow.who(stuck.event), other));
    }
  }
}

}  // namespace lifeguard::explain
