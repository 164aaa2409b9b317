// One of two racing accesses lacks the lock that guards the variable, or holds the wrong one.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

// A lock that is held at some accesses to a variable.
struct Guard {
  int access = none;  // One of them: the rival's, if that is.
  int lock = none;    // The event that took it then.
  int uses = 0;
  bool is_beside_variable = false;  // They are parts of one object.

  auto claim() const { return std::pair(is_beside_variable, uses); }
};

std::map<std::uintptr_t, Guard> guards_of(const Flow& flow, int access, int rival) {
  std::map<std::uintptr_t, Guard> guards;
  for (int event = 0; event < flow.size(); ++event) {
    const bool is_alike = event == rival || (flow.variable(access) != none &&
                                             flow.variable(event) == flow.variable(access));
    if (!is_alike || !flow.is_own(event)) continue;
    for (const int lock : flow.held(event)) {
      if (!flow.is_own(lock)) continue;
      Guard& guard = guards[flow[lock].address];
      if (guard.access != rival) std::tie(guard.access, guard.lock) = std::pair(event, lock);
      ++guard.uses;
      guard.is_beside_variable = flow[lock].place.object == flow[access].place.object;
    }
  }
  return guards;
}

// The best of the guards that the access lacks, and whether it has a better one.
std::pair<Guard, bool> missing_guard(const Flow& flow, int access, int rival) {
  Guard lacked;
  Guard had;
  for (const auto& [address, guard] : guards_of(flow, access, rival)) {
    const int own = flow.holding(access, address);
    const bool has_it =
        own != none && (flow[own].action != Action::lock_shared || !flow[access].writes());
    Guard& best = has_it ? had : lacked;
    const auto rank = [&](const Guard& each) {
      return std::tuple(each.access == rival, each.claim(), each.lock);
    };
    if (rank(guard) > rank(best)) best = guard;
  }
  if (had.uses >= lacked.uses && lacked.access != rival) return {};
  return {lacked, had.lock != none && had.claim() > lacked.claim()};
}

// The functions that ran while a caller of theirs held the lock.
std::set<History::Function> run_under(const Flow& flow, int lock) {
  std::set<History::Function> helpers;
  for (int event = 0; event < flow.size(); ++event) {
    const int taken = flow.holding(event, flow[lock].address);
    const int levels = taken == none ? 0 : flow.level_shared_with(taken, event);
    for (int level = 0; level < levels; ++level) helpers.insert(flow.function({event, level}));
  }
  return helpers;
}

// The first call, from this one outwards, in a file that takes locks at all.
Spot in_a_file_that_locks(const Flow& flow, Spot first) {
  static constexpr std::array ways_to_lock{"lock_guard", "unique_lock", "scoped_lock", "lock(",
                                           "locks(",     "Lock(",       "Lock ",       "LOCK("};
  for (Spot spot = first; spot.level < flow.depth(first.event); ++spot.level) {
    if (flow.code.file_has(flow.line(spot), ways_to_lock)) return spot;
    // A pool need not lock for the tasks that it runs.
    if (flow[first.event].site.in_task && flow.line(spot).function == "operator()") break;
  }
  return first;
}

// The call that should have taken the lock: the innermost that does not rely on its caller's.
Spot unlocked_call(const Flow& flow, int access, int lock) {
  const auto helpers = run_under(flow, lock);
  Spot first{access};
  for (Spot spot{access}; spot.level + 1 < flow.depth(access); ++spot.level) {
    if (helpers.contains(flow.function(spot))) first.level = spot.level + 1;
  }
  return in_a_file_that_locks(flow, first);
}

// The level of the call by which another file entered the event's. Failing that, its caller's.
int entry_from_another_file(const Flow& flow, int event) {
  for (int level = 2; level < flow.depth(event); ++level) {
    if (flow.line({event, level}).file != flow.line({event}).file) return level - 1;
  }
  return 1;
}

// "lock" from "accounts[1].lock", and "tail_lock" from "tail_lock.lock", which only wraps it.
std::string_view member_named(std::string_view path) {
  const std::string_view last = last_name(path);
  const std::string_view wrapper =
      last_name(path.substr(0, path.size() - std::min(path.size(), last.size() + 1)));
  return !wrapper.empty() && wrapper.ends_with(last) ? wrapper : last;
}

// Each holds the same lock of a different object. The right one's name begins as the variable's.
bool find_wrong_lock(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  const auto kinship = [&](int lock) {
    const std::string name = flow.what(lock);
    return std::ranges::mismatch(name, flow.what(access)).in1 - name.begin();
  };
  for (const int taken : flow.held(access)) {
    const auto call = flow.common_call(taken, access);
    for (const int right : flow.held(rival)) {
      if (!call || member_named(flow.what(taken)) != member_named(flow.what(right)) ||
          kinship(taken) >= kinship(right))
        continue;
      Spot choice = call->first;
      choice.lines_below = flow.code.offset_of_choice(flow.line(choice));
      found.add(choice, weight::direct + 6,
                fmt::format("{} locks {}, but it is {} that guards {}", flow.who(access),
                            flow.what(taken), flow.what(right), flow.what(access)),
                {access});
      return true;
    }
  }
  return false;
}

// The call that makes the access has let go of the lock itself.
void find_early_unlock(Case& found, int access, Spot call, int lock, int sure) {
  const Flow& flow = found.flow;
  const int release = flow.earlier_in_call(
      call, [&](int event) { return flow[event].address == flow[lock].address; });
  if (release == none || flow[release].action != Action::unlock) return;
  const int taken = flow.holding(release, flow[lock].address);
  const bool guards_nothing = taken != none && flow.is_own(taken) && flow.is_own(release) &&
                              same_line(flow.line({release}), flow.line({taken}));
  const std::string why =
      fmt::format("{} unlocks {} before it {} {}{}", flow.who(access), flow.what(lock),
                  verb_for(flow[access]), flow.what(access), flow.at(access));
  const int calls = flow.calls_in_common(release, access);
  const Spot unlocking{release, flow.depth(release) - calls};
  const Spot using_it{access, flow.depth(access) - calls};
  const bool is_in_helper = calls > 0 && using_it.level < call.level;
  found.add(is_in_helper ? unlocking : Spot{release}, sure + (guards_nothing ? 6 : -2), why);
  if (is_in_helper) found.add(using_it, sure + 5, why, {release});
}

// Code that races with itself may count on its caller for a lock.
void find_unguarded_helper(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  if (!flow.is_own(rival) || flow.line({access}).file != flow.line({rival}).file ||
      !flow.held(access).empty() || flow.line({access}).function == "operator()" ||
      flow.line({rival}).function == "operator()")
    return;
  const Spot call = in_a_file_that_locks(flow, {access});
  found.add({access, std::max(1, call.level)}, weight::likely + (call.level > 0 ? 0 : -5),
            fmt::format("{} holds no lock in this call, in which it {} {}{}", flow.who(access),
                        verb_for(flow[access]), flow.what(access), flow.at(access)));
}

void find_missing_lock(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  if (!flow.is_own(access) || flow[access].ends_object()) return;
  const auto [guard, has_better] = missing_guard(flow, access, rival);
  const int lock = guard.lock;
  if (lock == none) return find_unguarded_helper(found, access, rival);
  const int shared = flow.holding(access, flow[lock].address);
  const int sure = flow[rival].ends_object() ? weight::involved
                   : has_better              ? weight::likely + 6
                                             : weight::direct;
  const std::string why = fmt::format(
      "{} {} {} {} {}, which guards it{}", flow.who(access), verb_for(flow[access]),
      flow.what(access), shared != none ? "with only a read lock on" : "without holding",
      flow.what(lock), flow.at(guard.access));
  Spot call = unlocked_call(flow, access, lock);
  // Where the guarded access is in a helper of the call that locks, this one likely is too.
  if (flow.level_shared_with(lock, guard.access) > 0 && call.level == 0 && flow.depth(access) > 1 &&
      flow.line({access, 1}).file == flow.line(flow.taking(lock)).file &&
      flow.line({access, 1}).function != "main")
    call.level = entry_from_another_file(flow, access);
  found.add({shared}, sure + 5, why, {access, guard.access});
  found.add(call, sure + 4, why, {guard.access, lock});
  if (call.level == 1)
    found.add({access}, sure - (flow.line({access}).file == flow.line(call).file ? 0 : 6), why);
  found.add({access, call.level + 1}, sure - (call.level == 0 ? 14 : 3), why);
  found.add({access, call.level + 2}, sure - (call.level == 0 ? 19 : 4), why);
  if (call.level > 1) found.add({access, call.level - 1}, sure - 5, why);
  find_early_unlock(found, access, call, lock, sure);
}

}  // namespace

void find_missing_guards(Case& found, int earlier, int later) {
  if (find_wrong_lock(found, later, earlier) || find_wrong_lock(found, earlier, later)) return;
  find_missing_lock(found, later, earlier);
  find_missing_lock(found, earlier, later);
}

}  // namespace lifeguard::explain
