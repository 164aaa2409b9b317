// Two accesses with nothing to order them: a lock is missing, something was published too early, or
// an object ended too soon.
#include <fmt/core.h>

#include <algorithm>

#include "checker/explain/clues.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

bool ends_object(const Record& record) {
  return record.action == Action::free || record.action == Action::end_life || record.destroys ||
         (record.writes() && record.site.library_call.starts_with('~'));
}

// For each lock, the accesses to the event's variable under it, if the event is not one of them.
// Returns an access under the commonest, and the event that took that lock.
std::pair<int, int> usual_guard(const Flow& flow, int access, int rival) {
  std::map<std::uintptr_t, std::vector<std::pair<int, int>>> guarded;
  for (int event = 0; event < flow.size(); ++event) {
    const bool is_alike = event == rival || (flow.variable(access) != none &&
                                             flow.variable(event) == flow.variable(access));
    if (!is_alike || !flow.is_own(event)) continue;
    for (const int lock : flow.held(event)) {
      if (flow.is_own(lock)) guarded[flow[lock].address].emplace_back(event, lock);
    }
  }
  const auto commonest =
      std::ranges::max_element(guarded, {}, [](const auto& entry) { return entry.second.size(); });
  if (commonest == guarded.end()) return {none, none};
  const int own = flow.holding(access, commonest->first);
  if (own != none && (flow[own].action == Action::lock || !flow[access].writes()))
    return {none, none};
  const auto& uses = commonest->second;
  const auto by_rival = std::ranges::find(uses, rival, &std::pair<int, int>::first);
  return by_rival != uses.end() ? *by_rival : uses.back();
}

// The call that should have taken the lock: the innermost that does not rely on its caller's.
Spot unlocked_call(const Flow& flow, int access, int lock) {
  const auto relies_on_caller = [&](const report::SourceLine& function) {
    for (int event = 0; event < flow.size(); ++event) {
      const int taken = flow.holding(event, flow[lock].address);
      for (int level = 0; taken != none && level < flow.depth(event) - flow.depth(taken); ++level) {
        const report::SourceLine& callee = flow.line({event, level});
        if (callee.function == function.function && callee.file == function.file) return true;
      }
    }
    return false;
  };
  for (Spot spot{access}; spot.level < flow.depth(access); ++spot.level) {
    const report::SourceLine& line = flow.line(spot);
    if (line.file == flow.line({lock}).file && !relies_on_caller(line)) return spot;
  }
  return {access};
}

// The level of the call by which another file entered the event's. Failing that, its caller's.
int entry_from_another_file(const Flow& flow, int event) {
  for (int level = 2; level < flow.depth(event); ++level) {
    if (flow.line({event, level}).file != flow.line({event}).file) return level - 1;
  }
  return 1;
}

void find_missing_lock(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  if (!flow.is_own(access) || ends_object(flow[access])) return;
  const auto [guarded, lock] = usual_guard(flow, access, rival);
  if (lock == none) return;
  const std::uintptr_t address = flow[lock].address;
  const int shared = flow.holding(access, address);
  const int sure = ends_object(flow[rival]) ? weight::involved : weight::direct;
  const std::string why = fmt::format(
      "{} {} {} {} {}, which guards it{}", flow.who(access), verb_for(flow[access]),
      flow.what(access), shared != none ? "with only a read lock on" : "without holding",
      flow.what(lock), flow.at(guarded));
  Spot call = unlocked_call(flow, access, lock);
  // Where the guarded access is in a helper of the call that locks, this one likely is too.
  if (flow.depth(guarded) > flow.depth(lock) && call.level == 0 && flow.depth(access) > 1 &&
      flow.line({access, 1}).file == flow.line({lock}).file &&
      flow.line({access, 1}).function != "main")
    call.level = entry_from_another_file(flow, access);
  found.add({shared}, sure + 5, why, {access, guarded});
  found.add(call, sure + 4, why, {guarded, lock});
  found.add({access, call.level == 0 ? 1 : 0}, call.level == 0 ? sure - 22 : sure, why);
  if (call.level > 0) found.add({access, call.level + 1}, sure - 14, why);
  const auto is_on_lock = [&](int event) { return flow[event].address == address; };
  const int release = flow.earlier_in_call(call, is_on_lock);
  if (release != none && flow[release].action == Action::unlock) {
    found.add({release}, sure - 2,
              fmt::format("{} unlocks {} before it {} {}{}", flow.who(access), flow.what(lock),
                          verb_for(flow[access]), flow.what(access), flow.at(access)));
  }
}

// The last thing that `access`'s thread did before it, which `rival`'s thread saw before its own.
void find_early_publication(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  const int thread = flow[access].thread;
  int publication = none;
  int seen = none;
  flow.before(rival, [&](int event) {
    // A count that is only added to lets nobody go on.
    const bool is_heeded = flow[event].action != Action::update || flow.test_of(event) ||
                           flow[event].value_target.object != nullptr;
    const int source =
        flow[event].reads() && flow.is_own(event) && is_heeded ? flow.source(event) : none;
    if (source != none && source < access && source > publication &&
        flow[source].thread == thread && flow.is_own(source) && flow.is_shared(source) &&
        flow.variable(source) != flow.variable(access)) {
      publication = source;
      seen = event;
    }
    return false;
  });
  const int start = flow.before(access, [&](int event) {
    return flow[event].action == Action::spawn && flow[event].other == flow[rival].thread;
  });
  if (start > publication) {
    publication = start;
    seen = none;
  }
  const auto call = publication != none ? flow.common_call(publication, access) : std::nullopt;
  if (!call || ends_object(flow[access])) return;
  const std::string deed =
      flow.is_own(access)
          ? fmt::format("it {} {}{}", verb_for(flow[access]), flow.what(access), flow.at(access))
          : "the call at " + report::short_location(flow.line(call->second)) + " has ended";
  // A task is always taken from its queue before it runs, and a thread that is started may be meant
  // to run beside what follows.
  const bool is_taking =
      seen != none &&
      (flow[publication].items || flow[publication].value_target.object != nullptr ||
       flow.before(publication, [&](int event) {
         return flow.variable(event) == flow.variable(publication) && flow.test_of(event) &&
                !same_line(flow.line({event}), flow.line({publication}));
       }) != none);
  const bool is_set_up =
      flow[access].writes() && flow[rival].reads() && flow.line(call->first).function != "main";
  // One call takes the work, and the next does it.
  const bool are_two_calls = call->first.level > 0 && call->second.level > 0;
  const bool is_natural =
      seen == none ? !is_set_up : (!flow.is_own(access) || are_two_calls) && is_taking;
  const bool hands_out_object = flow[publication].order != Order::plain && is_set_up &&
                                flow[access].place.object != nullptr &&
                                flow[publication].value_target.object == flow[access].place.object;
  const int sure = is_natural                                ? weight::nearby
                   : hands_out_object                        ? weight::direct + 6
                   : flow[publication].order != Order::plain ? weight::direct - 4
                   : seen == none || !flow.is_own(access)    ? weight::likely
                                                             : weight::involved;

  found.add(call->first, sure,
            seen == none
                ? fmt::format("{} starts {} before {}", flow.who(access), flow.who(rival), deed)
                : fmt::format("{} changes {}, which lets {} go on, before {}", flow.who(access),
                              flow.what(publication), flow.who(rival), deed),
            {seen, access});
}

// The thread has just waited for something that its rival changes, but not for long enough.
void find_short_wait(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  if (!flow.is_own(access) || !flow.is_own(rival) || !flow.held(access).empty() ||
      flow.line({access}).function == flow.line({rival}).function)
    return;
  const int look = flow.before(access, [&](int event) {
    return flow.is_shared(event) && flow.test_of(event) && flow.has_value(event) &&
           flow.variable(event) != flow.variable(access);
  });
  const Spot guard = look != none ? flow.test_of(look) : Spot{};
  if (!guard || !flow.code.is_wait(flow.line(guard))) return;
  const int source = flow.source(look);
  const std::string_view rivals_code = flow[rival].site.entry;
  if (source == none || flow[source].site.entry != rivals_code) return;
  found.add_test(
      guard, weight::likely + 2,
      fmt::format("stops waiting before {} is done with {}", flow.who(rival), flow.what(rival)));
  // A count that ran out before the rival's turn may have begun too low.
  int first = source;
  while (flow.source(first) != none) first = flow.source(first);
  if (flow[source].thread == flow[rival].thread || first == source || !flow.is_own(first) ||
      flow[first].value == 0)
    return;
  const std::string why = fmt::format("after this, {}, and {}'s wait ends without {}",
                                      flow.state(first), flow.who(access), flow.who(rival));
  found.add({first, flow.line({first}).function == "main" ? 0 : 1}, weight::likely + 1, why,
            {look});
}

// A local that holds a lock is meant to be shared. Any other may have been lent by mistake.
void find_loan(Case& found, int end, int use) {
  const Flow& flow = found.flow;
  const Object* local = flow[use].place.object;
  const auto locks_it = [&](const Record& each) {
    return each.locks() && each.place.object == local;
  };
  if (local == nullptr || local->owner != flow[end].thread ||
      flow.story.last_event(flow.size(), locks_it) != none)
    return;
  const int loan = flow.before(end, [&](int event) {
    const Record& record = flow[event];
    if (event > use || !flow.is_own(event)) return false;
    if (record.action == Action::spawn && record.other == flow[use].thread)
      return has_word(flow.code.line(flow.line({event})), local->name);
    return record.writes() && record.value_target.object == local && record.place.object != local;
  });
  found.add({loan}, weight::likely + 1,
            fmt::format("{} lends its local {} to {}, and does not wait for it before the scope "
                        "ends{}",
                        flow.who(end), local->name, flow.who(use), flow.at(end)),
            {end, use});
}

// The lock kept the object alive.
void find_use_after_unlock(Case& found, int end, int use) {
  const Flow& flow = found.flow;
  const int last = flow.earlier_in_call({use}, [&](int event) {
    return flow[event].action == Action::unlock || flow[event].locks();
  });
  if (last == none || flow[last].action != Action::unlock || !flow.is_own(use)) return;
  const int next_holder = flow.before(end, [&](int event) {
    return flow[event].locks() && flow[event].address == flow[last].address;
  });
  if (next_holder < last) return;
  found.add({use}, weight::likely + 5,
            fmt::format("{} {} {} after it has unlocked {}, and from then on {} may end it{}",
                        flow.who(use), verb_for(flow[use]), flow.what(use), flow.what(last),
                        flow.who(end), flow.at(end)),
            {last, next_holder});
}

void find_early_end(Case& found, int end, int use) {
  const Flow& flow = found.flow;
  const std::string object = flow.what(flow[end].action == Action::end_life ? use : end);
  const bool is_alone = flow[end].thread == flow[use].thread;
  if (flow.is_own(end)) {
    found.add({end}, weight::likely,
              fmt::format("{} {} {} {} {} is done with it{}", flow.who(end), verb_for(flow[end]),
                          object, is_alone ? "before" : "without waiting until",
                          is_alone ? "it" : flow.who(use), flow.at(use)),
              {use});
    if (!is_alone) found.add({end, 1}, weight::involved - 4, found.clues.back().why);
  }
  if (is_alone) return;
  find_loan(found, end, use);
  find_use_after_unlock(found, end, use);
  const auto concerns_user = [&](Action action) {
    return flow.before(end, [&](int event) {
      return flow[event].action == action && flow[event].other == flow[use].thread;
    });
  };
  if (const int detach = concerns_user(Action::detach); detach != none) {
    found.add({detach}, weight::likely + 8,
              fmt::format("{} detaches {}, so nothing waits for it before {} ends", flow.who(end),
                          flow.who(use), object));
  }
  const int join = flow.before(end, [&](int event) { return flow[event].action == Action::join; });
  if (join != none && concerns_user(Action::join) == none && flow.is_own(join)) {
    found.add({join}, weight::likely + 2,
              fmt::format("{} joins {} but not {}", flow.who(end),
                          flow.story.threads[flow[join].other], flow.who(use)));
  }
  const int last = flow.before(end, [&](int event) {
    return flow.is_own(event) && (flow[event].notifies() || flow.changes_shared(event)) &&
           !ends_object(flow[event]);
  });
  if (last != none) {
    found.add(
        {last}, weight::involved + 2,
        fmt::format("after this, {} does not wait for {} to end", flow.who(end), flow.who(use)));
  }
}

}  // namespace

void find_unordered_accesses(Case& found) {
  const Flow& flow = found.flow;
  const int earlier = found.ending.earlier;
  const int later = found.ending.event;
  if (earlier == none || later == none) return;
  const bool is_race = found.ending.failure->kind == checker::FailureKind::data_race;
  for (const auto& [access, rival] : {std::pair(later, earlier), std::pair(earlier, later)}) {
    if (is_race) find_missing_lock(found, access, rival);
    if (is_race) find_short_wait(found, access, rival);
    if (flow[access].thread != flow[rival].thread) find_early_publication(found, access, rival);
    if (ends_object(flow[access])) {
      find_early_end(found, access, rival);
    } else if (flow.is_own(access)) {
      found.add(
          {access}, weight::likely - (flow[access].writes() ? 2 : 3),
          fmt::format("{} {} {} {} {} {} it{}", flow.who(access), verb_for(flow[access]),
                      flow.what(access),
                      is_race ? "with nothing to order that against the step in which" : "after",
                      flow.who(rival), verb_for(flow[rival]), flow.at(rival)),
          {rival});
    }
    // A thread that has left the code under test was let out by its last test there.
    const bool has_left = flow[access].site.source == nullptr;
    found.add_test(flow.last_test(access), has_left ? weight::likely - 4 : weight::nearby + 8,
                   fmt::format("goes on without waiting for {}", flow.who(rival)));
  }
}

}  // namespace lifeguard::explain
