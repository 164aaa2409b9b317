// An object is used before it has a value, or ends while it is still in use.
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

// The object's own count of its users has just been lowered, and is not yet zero.
void find_count_left(Case& found, int end) {
  const Flow& flow = found.flow;
  const int count = flow.earlier_in_call(
      {end}, [&](int event) { return flow.changes_shared(event) && !flow[event].ends_object(); });
  if (count == none || !flow.is_counted(count) || value_after(flow[count]) == 0 ||
      flow[count].place.object != flow[end].place.object)
    return;
  const Spot test{end, 0, has_word(flow.code.line(flow.line({end})), "if") ? 0 : -1};
  if (!has_word(flow.code.line(flow.line({end}), test.lines_below), "if")) return;
  found.add(test, weight::likely + 3,
            fmt::format("{} {} {} although {}", flow.who(end), verb_for(flow[end]), flow.what(end),
                        flow.state(count)),
            {count});
}

}  // namespace

void find_unwritten_memory(Case& found) {
  const Flow& flow = found.flow;
  const checker::FailureKind kind = found.ending.failure->kind;
  const bool is_known = kind == checker::FailureKind::uninitialised;
  if (found.ending.event == none || (!is_known && kind != checker::FailureKind::crash)) return;
  const auto reads_junk = [&](int event) {
    const Record& record = flow[event];
    return record.reads() && is_junk(record.value, record.size) &&
           (is_known || record.size == sizeof(void*));
  };
  int read = flow.before(found.ending.event, reads_junk);
  // Junk may have been copied on its way here.
  while (read != none && flow.source(read) != none)
    read = flow.before(flow.source(read), reads_junk);
  if (read == none) return;
  found.add({read}, weight::likely,
            fmt::format("{} reads {}, which nothing has written", flow.who(read), flow.what(read)));
  const int allocation = flow.story.last_event(read, [&](const Record& record) {
    return record.action == Action::allocate && record.place.object == flow[read].place.object;
  });
  if (allocation == none) return;
  found.add({allocation}, weight::likely + 1,
            fmt::format("{} allocates this, and nothing writes {} before {} reads it{}",
                        flow.who(allocation), flow.what(read), flow.who(read), flow.at(read)),
            {read});
}

void find_thread_not_awaited(Case& found, int access, int rival) {
  const Flow& flow = found.flow;
  const auto concerns_rival = [&](Action action) {
    return flow.before(access, [&](int event) {
      return flow[event].action == action && flow[event].other == flow[rival].thread;
    });
  };
  const int detach = concerns_rival(Action::detach);
  const bool ends = flow[access].ends_object();
  // A thread that is detached as it starts is not meant to be joined.
  if (detach != none &&
      (ends || flow.before(access, [&](int event) { return flow.is_own(event); }) == detach)) {
    found.add(
        {detach}, weight::likely + 8,
        fmt::format("{} detaches {}, and so does not wait for it before it {} {}", flow.who(access),
                    flow.who(rival), verb_for(flow[access]), flow.what(ends ? rival : access)));
  }
  const int join =
      flow.before(access, [&](int event) { return flow[event].action == Action::join; });
  if (join == none || concerns_rival(Action::join) != none || !flow.is_own(join) ||
      (!ends && concerns_rival(Action::spawn) == none))
    return;
  const std::string why = fmt::format("{} joins {} but not {}", flow.who(access),
                                      flow.story.threads[flow[join].other], flow.who(rival));
  const int sure = ends ? weight::likely + 2 : weight::likely - 1;
  if (has_word(flow.code.line(flow.line({join}), -1), "for")) found.add({join, 0, -1}, sure, why);
  found.add({join}, sure - 1, why);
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
  find_count_left(found, end);
  if (const auto call = is_alone ? flow.common_call(end, use) : std::nullopt;
      call && call->first.level > 0)
    found.add(call->first, weight::likely + 1,
              fmt::format("{} {} {} in this call, and still uses it{}", flow.who(end),
                          verb_for(flow[end]), object, flow.at(use)),
              {use});
  if (is_alone) return;
  find_loan(found, end, use);
  find_use_after_unlock(found, end, use);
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
