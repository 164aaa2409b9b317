// An object ends while it is still in use.
#include <fmt/core.h>

#include "checker/explain/clues.hpp"

namespace lifeguard::explain {
namespace {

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
  if (last == none || flow[last].action != Action::unlock || !flow.is_own(use) || flow[use].locks())
    return;
  const int next_holder = flow.before(end, [&](int event) {
    return flow[event].locks() && flow[event].address == flow[last].address;
  });
  // A count of its users that was raised under the lock keeps it alive too.
  const int pin = flow.before(last, [&](int event) {
    return flow[event].writes() && flow[event].place.object == flow[use].place.object &&
           flow.source(event) != none &&
           value_after(flow[event]) > value_after(flow[flow.source(event)]);
  });
  if (next_holder < last || pin > flow.holding(last, flow[last].address)) return;
  found.add({use}, weight::likely + 5,
            fmt::format("{} {} {} after it has unlocked {}, and from then on {} may end it{}",
                        flow.who(use), verb_for(flow[use]), flow.what(use), flow.what(last),
                        flow.who(end), flow.at(end)),
            {last, next_holder});
}

}  // namespace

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
           !flow[event].ends_object();
  });
  if (last != none) {
    found.add(
        {last}, weight::involved + 2,
        fmt::format("after this, {} does not wait for {} to end", flow.who(end), flow.who(use)));
  }
}

}  // namespace lifeguard::explain
