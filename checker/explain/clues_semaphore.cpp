// A thread waits on a semaphore for ever. Which change should have been followed by a post?
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

bool makes_a_difference(const Flow& flow, int write) {
  const int old = flow.source(write);
  return flow[write].items || old == none || value_after(flow[old]) != value_after(flow[write]);
}

// What the thread tested or announced since it last began a critical section, the latest first.
std::vector<int> grounds_for(const Flow& flow, int wait) {
  constexpr std::size_t most_grounds = 24;
  std::vector<int> grounds;
  std::set<int> variables;
  flow.before(wait, [&](int event) {
    const bool is_ground = flow.is_shared(event) && !flow.is_inside_a_lock(event) &&
                           (flow[event].writes() ? makes_a_difference(flow, event)
                                                 : static_cast<bool>(flow.test_of(event)));
    if (is_ground && variables.insert(flow.variable(event)).second) grounds.push_back(event);
    return grounds.size() == most_grounds || flow[event].action == Action::sem_wait ||
           (flow[event].locks() && flow.held(event).empty());
  });
  return grounds;
}

// The post belongs to a call in a file that wakes anybody at all, or to the call that holds the
// lock.
void suspect_calls(Case& found, Spot first, int sure, const std::string& why, int ground = none) {
  static constexpr std::array ways_to_wake{"post(",  "Post(",  "wake",
                                           "notify", "signal", "release("};
  const Flow& flow = found.flow;
  const int change = first.event;
  const std::vector<int>& held = flow.held(change);
  const int locking = held.empty() ? 0 : flow.level_shared_with(held.back(), change);
  found.add({change, locking}, sure - 1, why, {ground});
  for (Spot spot = first; spot.level < std::min(locking + 2, flow.depth(change)); ++spot.level) {
    if (!flow.code.file_has(flow.line(spot), ways_to_wake)) continue;
    found.add(spot, sure - (spot.level > locking ? 8 : 0), why, {ground});
    sure -= 4;
  }
}

// The line writes for several callers, so it is they that know what the value means.
bool is_setter(const Flow& flow, int write) {
  return flow.depth(write) > 1 && std::ranges::any_of(flow.story.records, [&](const Record& other) {
           return other.writes() && other.site.path.size() > 1 &&
                  same_line(*other.site.source, flow.line({write})) &&
                  !same_line(*other.site.path[1], flow.line({write, 1}));
         });
}

// A semaphore in a record with no mutex is one thread's own, and so is the rest of that record.
void find_changed_record(Case& found, int wait, int post) {
  const Flow& flow = found.flow;
  const Object* record = flow[wait].place.object;
  const auto locks_it = [&](const Record& each) {
    return each.locks() && each.place.object == record;
  };
  if (record == nullptr || flow.story.last_event(flow.size(), locks_it) != none) return;
  for (int event = flow.size() - 1; event > post; --event) {
    const int old = flow.source(event);
    if (flow[event].place.object != record || !flow[event].writes() || !flow.is_own(event) ||
        flow[event].thread == flow[wait].thread || old == none || flow.held(event).empty() ||
        !makes_a_difference(flow, event) || flow.is_inside_a_lock(event))
      continue;
    // The first change since its construction only sets the record up.
    if (flow.source(old) == none && flow[old].thread != flow[wait].thread) return;
    const std::string why = fmt::format("after this, {}, but {} does not post {}",
                                        flow.state(event), flow.who(event), flow.what(wait));
    suspect_calls(found, {event, is_setter(flow, event) ? 1 : 0}, weight::likely + 13, why);
    return;
  }
}

// Where the sleeper tested nothing that has changed, the last critical sections are the likeliest.
void suspect_last_sections(Case& found, int wait, int post, int handicap) {
  const Flow& flow = found.flow;
  int sure = weight::likely + 4 - handicap / 3;
  for (int lock = flow.size() - 1; lock > post && sure > weight::involved + 9; --lock) {
    if (flow[lock].action != Action::lock || !flow.is_own(lock) || flow[lock].blocked ||
        flow[lock].thread == flow[wait].thread)
      continue;
    const int deed = flow.after(lock, [&](int event) {
      const Object* object = flow[event].place.object;
      const bool is_lasting = flow.is_shared(event) || (object != nullptr && object->owner == none);
      return flow[event].action == Action::unlock ||
             (flow[event].writes() && flow.is_own(event) && is_lasting);
    });
    // A section that only reads has nothing to announce, but one that does nothing lacks something.
    const auto is_use = [&](int event) { return event == deed || flow.is_shared(event); };
    if (deed == none || (!flow[deed].writes() && flow.after(lock, is_use) != deed)) continue;
    const std::string does = flow[deed].writes() ? "changes " + flow.what(deed) : "changes nothing";
    found.add(flow.taking(lock), sure,
              fmt::format("{} takes {} here and {}, and does not post {}, on which {} waits",
                          flow.who(lock), flow.what(lock), does, flow.what(wait), flow.who(wait)));
    sure -= 2;
  }
}

// The thread that made the change has gone on to test the sleeper's own condition.
void find_condition_met(Case& found, int wait, int change, int ground, int sure) {
  const Flow& flow = found.flow;
  const int test = flow.after(change, [&](int event) {
    return flow.variable(event) == flow.variable(ground) && flow.is_own(event) &&
           same_line(flow.line({event}), flow.line({ground})) && flow.depth(event) > 1 &&
           flow.depth(ground) > 1 && flow.function({event, 1}) == flow.function({ground, 1});
  });
  for (int level = 1; test != none && level < std::min(flow.depth(test), flow.depth(ground));
       ++level) {
    if (flow.function({test, level}) == flow.function({ground, level})) continue;
    return found.add({test, level}, sure,
                     fmt::format("{} tests what {} waits for, finds that {}, and does not post {}",
                                 flow.who(test), flow.who(wait), flow.state(test), flow.what(wait)),
                     {ground, change});
  }
}

// Returns whether another thread has changed one of the grounds, with no post to follow.
bool find_changed_grounds(Case& found, int wait, int post, int handicap) {
  const Flow& flow = found.flow;
  std::vector<std::pair<int, int>> changes;
  for (const int ground : grounds_for(flow, wait)) {
    const int change = flow.writes_to(ground).back();
    const bool differs = flow[ground].items
                             ? flow[ground].items != flow[change].items
                             : value_after(flow[ground]) != value_after(flow[change]);
    if (change > std::max(ground, post) && flow[change].thread != flow[wait].thread && differs &&
        flow.is_own(change) && !same_line(flow.line({change}), flow.line({ground})))
      changes.emplace_back(change, ground);
  }
  // The last change is the one that left nothing to wait for.
  std::ranges::sort(changes, std::greater());
  int sure = weight::likely + 9 - handicap / 3;
  for (const auto& [change, ground] : changes) {
    const bool is_announcement = flow[ground].writes() && !flow.is_counted(ground);
    const std::string why =
        fmt::format("{} changes {}, which {} {}{} before it began to wait, and does not post {}",
                    flow.who(change), flow.what(change), flow.who(wait),
                    flow[ground].writes() ? "wrote" : "tested", flow.at(ground), flow.what(wait));
    suspect_calls(found, {change}, sure + (is_announcement ? 3 : 0), why, ground);
    find_condition_met(found, wait, change, ground, sure + 1);
    sure -= 3;
  }
  return !changes.empty();
}

}  // namespace

void find_missing_post(Case& found, int wait, int handicap) {
  const Flow& flow = found.flow;
  const int post = flow.story.last_event(flow.size(), [&](const Record& record) {
    return record.action == Action::sem_post && record.address == flow[wait].address;
  });
  const std::string need =
      fmt::format("{} waits on {}{}", flow.who(wait), flow.what(wait), flow.at(wait));
  found.add({post}, weight::involved + 5 - handicap,
            "this is the last post, and " + need + " for one more");
  const int taker = flow.story.last_event(flow.size(), [&](const Record& record) {
    return record.action == Action::sem_wait && record.address == flow[wait].address;
  });
  if (taker > post && flow[taker].thread != flow[wait].thread) {
    found.add({taker}, weight::involved + 4 - handicap,
              fmt::format("{} takes the last permit and does not pass it on, while {}",
                          flow.who(taker), need));
  }
  find_changed_record(found, wait, post);
  const bool has_grounds = find_changed_grounds(found, wait, post, handicap);
  suspect_last_sections(found, wait, post, handicap);
  if (has_grounds) return;
  for (int event = flow.size() - 1; event > post; --event) {
    if (!flow.changes_shared(event) || flow[event].thread == flow[wait].thread) continue;
    const auto call = post != none && flow[post].thread == flow[event].thread
                          ? flow.common_call(post, event)
                          : std::nullopt;
    if (call && call->first.level <= 1) {
      found.add({post}, weight::likely - handicap,
                fmt::format("{} posts before it changes {}{}, and not after", flow.who(post),
                            flow.what(event), flow.at(event)),
                {event});
    }
    return found.add({event}, weight::involved + 7 - handicap,
                     fmt::format("{} changes {} and does not post, while {}", flow.who(event),
                                 flow.what(event), need));
  }
}

}  // namespace lifeguard::explain
