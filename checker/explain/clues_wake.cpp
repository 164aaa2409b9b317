// A thread sleeps although it could go on: the notification was early, left out, or not enough.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

// The lock that the wait gives up.
int mutex_of(const Flow& flow, int wait) {
  const int next = flow.next(wait);
  return next != none && flow[next].action == Action::unlock
             ? flow.holding(wait, flow[next].address)
             : none;
}

// The change fell between the look and the wait, which the mutex should prevent.
void find_gap_before_wait(Case& found, const Sleeper& sleeper) {
  const Flow& flow = found.flow;
  const int wait = sleeper.wait;
  const int mutex = mutex_of(flow, wait);
  const std::vector<int> story{sleeper.look, sleeper.change, sleeper.notification, wait};
  const std::string gap =
      fmt::format("between {}'s test of {} and its wait", flow.who(wait), flow.what(sleeper.look));
  if (mutex != none && mutex < sleeper.look) {
    const std::string why =
        fmt::format("{} changes {} without holding {}, so that can happen {}",
                    flow.who(sleeper.change), flow.what(sleeper.change), flow.what(mutex), gap);
    found.add({sleeper.change}, weight::direct + 4, why, story);
    if (sleeper.came_early) {
      found.add(
          {sleeper.notification}, weight::direct - 4,
          fmt::format("{} notifies {} without having taken {}, {}", flow.who(sleeper.notification),
                      flow.what(wait), flow.what(mutex), gap));
    }
    return;
  }
  const auto call = flow.common_call(sleeper.look, wait);
  const std::string why =
      fmt::format("{} tests {} here and waits later{}; {} changes it in between", flow.who(wait),
                  flow.what(sleeper.look),
                  mutex != none ? ", not holding " + flow.what(mutex) + " throughout" : "",
                  flow.who(sleeper.change));
  found.add(call ? call->first : Spot{sleeper.look}, weight::direct + 4, why, story);
  found.add(
      call ? call->second : Spot{wait}, weight::direct - 4,
      fmt::format("{} waits without testing {} again", flow.who(wait), flow.what(sleeper.look)));
}

// The event, seen from the call that took the lock which its thread holds.
Spot locking_call(const Flow& flow, int event) {
  const auto call =
      flow.held(event).empty() ? std::nullopt : flow.common_call(flow.held(event).back(), event);
  return call && call->first.level == 0 ? call->second : Spot{event};
}

bool notifies_in_helpers(const Flow& flow) {
  for (int event = 0; event < flow.size(); ++event) {
    // A function that does nothing else only wraps the notification.
    if (flow[event].notifies() && flow.is_own(event) && locking_call(flow, event).level > 0 &&
        flow.earlier_in_call({event}, [&](int each) { return flow.changes_shared(each); }) != none)
      return true;
  }
  return false;
}

// The one thread that was woken has left by an exception, and taken the wake-up with it.
void find_dropped_wake_up(Case& found, const Sleeper& sleeper) {
  const Flow& flow = found.flow;
  const int raise = flow.story.last_event(flow.size(), [&](const Record& record) {
    return record.action == Action::raise && record.thread == flow[sleeper.notification].other;
  });
  for (Spot spot{raise}; raise > sleeper.notification && spot.level < flow.depth(raise);
       ++spot.level) {
    if (flow.line(spot).file != flow.line({sleeper.wait}).file) continue;
    return found.add(
        spot, weight::direct + 3,
        fmt::format("an exception leaves this call in {}, which was woken and does not "
                    "pass that on to {}",
                    flow.who(raise), flow.who(sleeper.wait)),
        {sleeper.notification});
  }
}

// The one thread that was woken has ended, and left the work that it was woken for.
void find_wake_up_taken_away(Case& found, const Sleeper& sleeper) {
  const Flow& flow = found.flow;
  const int last = flow.last_of(flow[sleeper.notification].other);
  if (sleeper.change == none || flow[last].action != Action::exit) return;
  const Record& change = flow[sleeper.change];
  const Spot test = flow.last_test(last);
  if (!test || test.event < sleeper.notification ||
      (change.items.value_or(0) == 0 && change.value_target.object == nullptr))
    return;
  found.add_test(test, weight::direct + 3,
                 "ends without passing its wake-up on to " + flow.who(sleeper.wait));
}

// Each is in a call that takes a lock for itself, so neither is a helper of their common caller.
bool are_operations(const Flow& flow, int first, int second) {
  return std::ranges::all_of(std::array{first, second}, [&](int event) {
    return flow.earlier_in_call({event}, [&](int each) { return flow[each].locks(); }) != none;
  });
}

void find_missing_notification(Case& found, const Sleeper& sleeper) {
  const Flow& flow = found.flow;
  const int change = sleeper.change;
  const int wait = sleeper.wait;
  const std::string waiter =
      fmt::format("{}, which waits for that{}", flow.who(wait), flow.at(wait));
  const Spot outermost{change, std::min(1, flow.depth(change) - 1)};
  if (sleeper.notification != none && flow[sleeper.notification].thread == flow[change].thread) {
    const auto call = flow.common_call(sleeper.notification, change);
    if (call && flow.line(call->first).line < flow.line(call->second).line &&
        std::max(call->first.level, call->second.level) <= 1 &&
        (call->second.level == 0 ||
         (flow.line({change}).function != flow.line({sleeper.notification}).function &&
          !are_operations(flow, sleeper.notification, change)))) {
      found.add(call->first, weight::direct + 2,
                fmt::format("{} notifies {} before it changes {}{}, and not after",
                            flow.who(change), flow.what(wait), flow.what(change), flow.at(change)),
                {change, sleeper.look});
    }
  }
  const std::string why = fmt::format("{} changes {} and does not notify {}", flow.who(change),
                                      flow.what(change), waiter);
  // The notification belongs to the call that takes the lock, unless the code's habit is otherwise.
  const Spot locking = locking_call(flow, change);
  const Spot spot = notifies_in_helpers(flow) ? Spot{change} : locking;
  found.add(spot, weight::direct, why, {sleeper.look});
  found.add({change, spot.level == 0 ? 1 : 0},
            spot.level == 0 ? weight::involved + 5 : weight::likely + 5, why);
  found.add({change, spot.level + 1}, weight::involved + 4, why);
  const int other = flow.later_in_call(
      outermost, [&](int event) { return flow[event].notifies() || flow[event].locks(); });
  if (other != none && flow[other].notifies() &&
      flow.common_call(change, other)->first.level <= spot.level) {
    const std::string notifies = fmt::format("{} notifies {} after it changes {}", flow.who(change),
                                             flow.what(other), flow.what(change));
    const std::string waits = fmt::format("{} waits on {}", flow.who(wait), flow.what(wait));
    // If that queue serves another line's wait, this one may be in the wrong queue.
    const bool is_borrowed = std::ranges::any_of(flow.story.records, [&](const Record& record) {
      return record.action == Action::wait && record.address == flow[wait].address &&
             record.site.source != nullptr && !same_line(*record.site.source, flow.line({wait}));
    });
    found.add({other}, weight::direct + 1, notifies + ", but " + waits, {change});
    found.add({wait}, weight::direct + (is_borrowed ? 2 : -1), waits + ", but " + notifies,
              {other});
  }
}

void find_lost_wake_up(Case& found, const Sleeper& sleeper) {
  const Flow& flow = found.flow;
  const int wait = sleeper.wait;
  const int notification = sleeper.notification;
  const bool in_gap = sleeper.change != none && sleeper.change < wait;
  if (sleeper.skipped) {
    const int test = sleeper.skipped.event;
    found.add(sleeper.skipped, weight::direct + (in_gap && sleeper.came_early ? -4 : 3),
              fmt::format(
                  "{} skips the notification{}, although {} needs it", flow.who(test),
                  flow[test].accesses() && flow.has_value(test) ? " when " + flow.state(test) : "",
                  flow.who(wait)),
              {sleeper.change, sleeper.look});
    // The waiter's own code speaks of the flag, but has not touched it on the way to this wait.
    const bool is_unannounced =
        flow[test].reads() && flow[test].value == 0 && !flow[test].items &&
        flow.writes_to(test).empty() &&
        changes(flow.code.rest_of_block(flow.line({wait})), last_name(flow.what(test)));
    if (is_unannounced) {
      found.add({wait}, weight::direct + 4,
                fmt::format("{} waits without changing {}, which {} tests before it notifies{}",
                            flow.who(wait), flow.what(test), flow.who(test), flow.at(test)),
                {test});
    }
    if (const int source = flow.source(test);
        source != none && flow[test].reads() && flow.is_shared(source)) {
      // The sleeper had announced itself there, and another thread has wiped that out.
      const bool is_wiped = flow[source].thread != flow[wait].thread && !flow.is_counted(source) &&
                            flow.before(wait, [&](int event) {
                              return flow[event].writes() &&
                                     flow[event].address == flow[source].address && event < source;
                            }) != none;
      found.add({source}, is_wiped ? weight::direct + 4 : weight::involved + 6,
                fmt::format("after this, {}, and so {} notifies nobody", flow.state(source),
                            flow.who(test)));
    }
  }
  if (sleeper.woke_too_few) {
    find_dropped_wake_up(found, sleeper);
    find_wake_up_taken_away(found, sleeper);
    found.add(
        {notification}, weight::direct + 2,
        fmt::format("{} wakes only {}, and {} sleeps on; waking all of them cures this schedule",
                    flow.who(notification), flow.story.threads.at(flow[notification].other),
                    flow.who(wait)),
        {sleeper.change});
  }
  if (sleeper.change == none) {
    found.add({wait}, sleeper.came_early ? weight::direct + 2 : weight::likely,
              fmt::format("{} waits without first testing whether it still has to", flow.who(wait)),
              {notification});
    return;
  }
  if (in_gap && !flow[sleeper.look].stale) find_gap_before_wait(found, sleeper);
  if (sleeper.change > notification && flow.is_own(sleeper.change)) {
    find_missing_notification(found, sleeper);
  }
  found.add({wait}, weight::involved,
            fmt::format("{} sleeps here, and would go on if it were woken", flow.who(wait)));
}

}  // namespace

void find_lost_wake_ups(Case& found) {
  for (const Stuck& stuck : found.stuck) {
    if (stuck.sleeper && stuck.sleeper->would_go_on && found.flow.is_own(stuck.event))
      find_lost_wake_up(found, *stuck.sleeper);
  }
}

}  // namespace lifeguard::explain
