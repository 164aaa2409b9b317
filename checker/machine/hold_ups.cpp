#include "checker/machine/hold_ups.hpp"

#include <algorithm>
#include <utility>

#include "checker/machine/dependencies.hpp"

namespace lifeguard::checker {
namespace {

bool is_lock(const Request& request) {
  return request.is(step::lock) || request.is(step::lock_shared);
}

void note_look(Thread& thread) {
  Looks& looks = thread.looks;
  const std::uint64_t now = thread.actor.time.slept;
  if (looks.at != now) looks = {.at = now, .before = looks.latest};
  looks.latest |= bloom_bit(thread.dependency.object);
}

// Returns by how much.
std::uint64_t set_back(Thread& poller, int object, std::uint64_t to) {
  Looks& looks = poller.looks;
  if (looks.at <= to || (looks.latest & looks.before & bloom_bit(object)) == 0) return 0;
  const std::uint64_t wasted = std::exchange(looks.at, to) - to;
  poller.actor.time.slept -= wasted;
  poller.clock.due -= std::min(poller.clock.due, wasted);
  return wasted;
}

void set_back_pollers(Execution& execution, const Thread& late) {
  if (!execution.time.state.has_slept || port.rules.fair_clock) return;
  std::uint64_t most = 0;
  for (Thread& other : execution.threads) {
    if (other.id() != late.id())
      most = std::max(most, set_back(other, late.dependency.object, late.actor.time.slept));
  }
  std::uint64_t& handed_on = execution.objects.of(late).time.slept;
  handed_on -= std::min(handed_on, most);
}

// When the thread can take its next step, or never.
std::uint64_t next_moment(const Execution& execution, const Thread& thread) {
  const Readiness readiness = readiness_of(execution, thread);
  if (readiness == Readiness::ready && !thread.request.is(step::sleep))
    return thread.actor.time.slept;
  const bool expires = readiness >= Readiness::timeout && thread.request.has(flag::timed);
  return expires ? thread.clock.due : never;
}

}  // namespace

std::uint64_t time_wasted_by(const Execution& execution, const Thread& sleeper) {
  // Threads that take so many steps during one sleep are busy, perhaps spinning, and not held up.
  constexpr std::size_t busy_steps = 10'000;
  const ThreadClock& clock = sleeper.clock;
  if (clock.sleeps == 0 || !sleeper.request.has(flag::timed) || sleeper.has_distant_deadline() ||
      execution.schedule.size() - clock.began_at >= busy_steps)
    return 0;
  const std::uint64_t wakes_at = next_moment(execution, sleeper);
  if (wakes_at == never) return 0;
  const bool holds_up = std::ranges::any_of(execution.threads, [&](const Thread& other) {
    return &other != &sleeper && next_moment(execution, other) < wakes_at;
  });
  return holds_up ? wakes_at - std::min(wakes_at, sleeper.actor.time.slept) : 0;
}

// A deadline that comes because the others are stuck, or go round in circles, comes anyway. But
// where the clock moves, the wasted time may be why they are stuck.
bool is_due_by_waste(const Execution& execution, const Thread& waiter) {
  const VirtualTime::State& time = execution.time.state;
  if (time.waste <= time.horizon / 2 || !waiter.has_distant_deadline()) return false;
  const Readiness readiness = readiness_of(execution, waiter);
  if (readiness == Readiness::ready) return waiter.actor.time.slept >= waiter.clock.due;
  return (readiness == Readiness::timeout || execution.model.has(feature::absolute_time)) &&
         std::ranges::any_of(execution.threads, [&](const Thread& other) {
           return &other != &waiter && other.will_act() &&
                  (other.has_distant_deadline() || next_moment(execution, other) != never);
         });
}

void count_waste(Execution& execution, const Thread& thread) {
  if (!execution.model.has(feature::distant_deadlines) || port.rules.fair_clock) return;
  execution.time.state.waste += time_wasted_by(execution, thread);
  if (!is_due_by_waste(execution, thread)) return;
  execution.conclusion.state.excuse =
      execution.model.fidelity == Fidelity::sampling ? Excuse::in_a_sample : Excuse::in_a_proof;
}

// Taking a lock hands over its time, so a late taker is judged before.
void excuse_hold_up_before(Execution& execution, Thread& thread) {
  if (is_lock(thread.request)) set_back_pollers(execution, thread);
}

void excuse_hold_up_after(Execution& execution, Thread& thread) {
  if (thread.dependency.object < 0) return;
  const Request& request = thread.request;
  const bool writes = (thread.dependency.does & writing) != 0;
  if (writes && !is_lock(request) && !request.is(step::unlock)) set_back_pollers(execution, thread);
  if (request.is(step::atomic) ? !writes : is_lock(request) || request.has(flag::attempt))
    note_look(thread);
}

void excuse_stale_poll(Thread& thread, std::uint64_t overwritten_at) {
  note_look(thread);
  set_back(thread, thread.dependency.object, overwritten_at);
}

void count_starvation(Execution& execution, const Thread& sleeper, std::uint64_t length) {
  if (!execution.model.has(feature::distant_deadlines) || length == 0) return;
  bool has_deadline = false;
  bool holds_a_wanted_lock = false;
  bool has_rival = false;
  bool others_move = false;
  for (const Thread& other : execution.threads) {
    if (other.id() == sleeper.id() || !other.will_act()) continue;
    const bool moves = readiness_of(execution, other) >= Readiness::timeout;
    const bool wants_lock = is_lock(other.request);
    others_move |= moves;
    has_deadline |= !moves && other.has_distant_deadline();
    has_rival |= wants_lock || other.request.is(step::sem_wait);
    holds_a_wanted_lock |= wants_lock && execution.objects.of(other).owner == sleeper.id();
  }
  if (has_deadline && (holds_a_wanted_lock || (has_rival && !others_move)))
    execution.time.state.starvation += length;
}

}  // namespace lifeguard::checker
