#include "checker/machine/priorities.hpp"

#include "checker/machine/dependencies.hpp"

namespace lifeguard::checker {
namespace {

Rank rank_of(const Execution& execution, const Thread& thread) {
  return execution.program.rank_of(thread.id());
}

}  // namespace

bool is_preempted(const Execution& execution, const Thread& thread) {
  const Rank rank = rank_of(execution, thread);
  return rank.is_real_time() && std::ranges::any_of(execution.threads, [&](const Thread& other) {
           return rank_of(execution, other).is_above(rank) && wants_processor(execution, other) &&
                  !(other.request.is(step::sleep) && other.request.deadline != 0);
         });
}

void inform_lower_threads(Execution& execution, Thread& thread) {
  const Rank rank = rank_of(execution, thread);
  if (!rank.is_real_time()) return;
  for (Thread& other : execution.threads) {
    if (!other.will_act() || !rank.is_above(rank_of(execution, other))) continue;
    other.actor.now |= thread.actor.now;
    other.actor.time |= thread.actor.time;
  }
  execution.timeline.advance(thread.actor);
  thread.published_top = thread.heap_top;
}

}  // namespace lifeguard::checker
