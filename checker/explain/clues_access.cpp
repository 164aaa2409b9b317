// Two accesses with nothing to order them: something was published too early, or a wait was too
// short.
#include <fmt/core.h>

#include <algorithm>

#include "checker/explain/clues.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

// `seen` is the rival's read of the publication, or none if that is the start of its thread.
int weight_of_publication(const Flow& flow, int publication, int seen, int access, int rival,
                          const std::pair<Spot, Spot>& call) {
  const bool is_set_up =
      flow[access].writes() && flow[rival].reads() && flow.line(call.first).function != "main";
  // A thread that is started may be meant to run beside what follows.
  if (seen == none) return is_set_up ? weight::likely : weight::nearby;
  const bool is_atomic = flow[publication].order != Order::plain;
  const int notification = flow.after(publication, [&](int each) { return flow[each].notifies(); });
  if (is_set_up && !is_atomic && notification != none && notification < access &&
      flow.is_own(access) && flow[access].site.entry == flow[rival].site.entry)
    return weight::likely - 1;
  // A task is always taken from its queue before it runs: one call takes it, and the next does it.
  const bool is_taking =
      flow[publication].items || flow[publication].value_target.object != nullptr ||
      flow.before(publication, [&](int event) {
        return flow.variable(event) == flow.variable(publication) && flow.test_of(event) &&
               !same_line(flow.line({event}), flow.line({publication}));
      }) != none;
  const bool are_two_calls = call.first.level > 0 && call.second.level > 0;
  const bool is_next_round =
      are_two_calls && flow.line({publication}).function == flow.line({access}).function;
  if (is_next_round || ((!flow.is_own(access) || are_two_calls) && is_taking))
    return weight::nearby;
  if (!is_atomic) return flow.is_own(access) ? weight::involved : weight::likely;
  const Object* object = flow[access].place.object;
  const bool hands_it_out = object != nullptr && flow[publication].value_target.object == object;
  return is_set_up && hands_it_out ? weight::direct + 6 : weight::direct - 4;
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
  if (!call || flow[access].ends_object()) return;
  const std::string deed =
      flow.is_own(access)
          ? fmt::format("it {} {}{}", verb_for(flow[access]), flow.what(access), flow.at(access))
          : "the call at " + report::short_location(flow.line(call->second)) + " has ended";
  found.add(call->first, weight_of_publication(flow, publication, seen, access, rival, *call),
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
      flow[access].ends_object() || flow.line({access}).function == flow.line({rival}).function)
    return;
  const int look = flow.before(access, [&](int event) {
    return flow.is_shared(event) && flow.test_of(event) && flow.has_value(event) &&
           flow.code.is_wait(flow.line(flow.test_of(event)));
  });
  if (look == none || flow.variable(look) == flow.variable(access)) return;
  const Spot guard = flow.test_of(look);
  const int source = flow.source(look);
  const auto is_rivals_code = [&](int write) {
    return write < look && flow[write].site.entry == flow[rival].site.entry;
  };
  // A worker that waits for its next task does not wait for whoever submits it.
  const auto takes = [&](int event) {
    return flow.variable(event) == flow.variable(look) && flow[event].writes();
  };
  if (source == none || std::ranges::none_of(flow.writes_to(look), is_rivals_code) ||
      flow.after(look, takes) != none)
    return;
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

}  // namespace

void find_unordered_accesses(Case& found) {
  const Flow& flow = found.flow;
  const int earlier = found.ending.earlier;
  const int later = found.ending.event;
  if (earlier == none || later == none) return;
  if (found.ending.failure->kind == checker::FailureKind::misuse) {
    found.add({later}, weight::direct,
              fmt::format("the handler {} {}", verb_for(flow[later]), flow.what(later)), {earlier});
    found.add({earlier}, weight::likely,
              fmt::format("{} {} {} without blocking the signal", flow.who(earlier),
                          verb_for(flow[earlier]), flow.what(earlier)));
    return;
  }
  const bool is_race = found.ending.failure->kind == checker::FailureKind::data_race;
  if (is_race) find_missing_guards(found, earlier, later);
  for (const auto& [access, rival] : {std::pair(later, earlier), std::pair(earlier, later)}) {
    if (is_race) find_short_wait(found, access, rival);
    if (flow[access].thread != flow[rival].thread) {
      find_early_publication(found, access, rival);
      find_thread_not_awaited(found, access, rival);
    }
    if (flow[access].ends_object()) {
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
