#include "checker/machine/virtual_time.hpp"

#include <array>
#include <utility>

#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

// A loop that watches the clock sees it speed up, and so ends soon.
constexpr std::array<std::uint32_t, 4> ticks{1'000, 1'000'000, 32'000'000, 1'000'000'000};
// Early in a second, two readings may show the same microsecond too.
constexpr std::uint32_t brief_tick = 100;
constexpr std::uint64_t day = 86'400 * one_second;
// As far as a deadline on the wrong clock, or a duration's max(), lies ahead.
constexpr std::uint64_t endless = 10 * 365 * day;

std::uint64_t saturating_sum(std::uint64_t time, std::uint64_t more) {
  return std::min(time + std::min(more, never), never);
}

// Whoever sleeps, or says how long to wait, has read the clock for some other reason.
bool may_come_from_reading(const Request& wait) {
  return !wait.is(step::sleep) && !wait.has(flag::relative);
}

}  // namespace

VirtualTime::VirtualTime(Model& model, Tracer& tracer) : model_(model), tracer_(tracer) {
  const double seconds = port.rules.fair_clock ? 0 : std::min(port.rules.horizon_seconds, 1e9);
  state.horizon = static_cast<std::uint64_t>(seconds * one_second);
}

// A reading from before the first choice matters only if the program reads the clock again.
void VirtualTime::stop_clock(Thread& main) {
  stopped_at_ = main.actor.time.clock - main.clock.last_tick;
  slept_when_stopped_ = main.actor.time.slept;
  if (main.request.has(flag::timed) && may_come_from_reading(main.request)) return;
  read_while_booting_ |= std::exchange(main.clock.unexplained, false);
}

std::uint64_t VirtualTime::standing_time(const Thread& thread) const {
  return stopped_at_ + (thread.clock.has_leapt ? day : 0);
}

bool VirtualTime::may_leap(const Thread& thread) const {
  return stands_still() && model_.fidelity != Fidelity::sampling && !state.has_leapt &&
         thread.clock.site == thread.request.site;
}

std::uint64_t VirtualTime::now(const Thread& thread) const {
  return stands_still() ? standing_time(thread) : thread.actor.time.clock - thread.clock.last_tick;
}

std::uint64_t VirtualTime::longest_delay(const Thread& thread, bool has_threads) const {
  if (!limits_delays()) return day;
  const Time& time = thread.actor.time;
  const std::uint64_t allowed = has_threads ? state.horizon / 10 * 9 : 0;
  return allowed - std::min(allowed, time.clock - std::min(time.clock, time.slept));
}

bool VirtualTime::may_stall(const Thread& thread, bool has_threads) const {
  return port.booted && model_.has(feature::absolute_time) && !port.rules.fair_clock &&
         !in_library_header(thread.request.site) && longest_delay(thread, has_threads) != 0;
}

std::uint64_t VirtualTime::fair_delay(const Thread& thread) {
  const bool watches = thread.clock.site == thread.request.site && thread.clock.repeats >= 2;
  return port.rules.fair_clock && watches ? busy_round : 0;
}

void VirtualTime::note_access(Thread& thread, LogKind kind, Span bytes) {
  if (kind == LogKind::write && !layout::in_stack(bytes.begin, thread.id()))
    thread.clock.idle_polls = 0;
}

bool VirtualTime::counts_as_spin(Thread& thread, bool writes) {
  constexpr int free_polls = 64;
  constexpr int polls_in_a_round = 8;
  std::uint8_t& polls = thread.clock.idle_polls;
  polls = writes ? 0 : polls + 1;
  if (polls < free_polls) return false;
  polls -= polls_in_a_round;
  return true;
}

std::uint64_t VirtualTime::read(Thread& thread, bool stalls, bool has_threads) {
  ThreadClock& reads = thread.clock;
  const std::uintptr_t site = thread.request.site;
  const bool own = !in_library_header(site);
  std::uint64_t& clock = thread.actor.time.clock;
  has_been_read_ = true;
  read_by_program_ |= own;

  if (stands_still()) {
    account_for_reads(thread);
    if (!own) {
      if (!reads.keeps_recheck && thread.actor.time.slept < reads.due) reads.recheck = 0;
      return std::max(standing_time(thread),
                      reads.keeps_recheck ? reads.recheck : std::exchange(reads.recheck, 0));
    }
    if (read_while_booting_ || (reads.site != 0 && reads.site != site))
      model_.require(feature::absolute_time);
    reads.site = site;
    reads.unexplained = true;
    return standing_time(thread);
  }

  reads.last_tick = 0;
  if (!own) return clock;
  if (!port.booted) {
    read_while_booting_ |= reads.site != 0;
    reads.unexplained = true;
  }
  if (stalls) {
    clock = saturating_sum(clock, longest_delay(thread, has_threads));
    tracer_.show_text(
        thread, Action::note,
        limits_delays() ? "is held up for most of the horizon" : "is held up for a day");
  }
  const std::uint64_t delay = fair_delay(thread);
  thread.actor.time = {clock + delay, thread.actor.time.slept + delay};
  reads.repeats = reads.site == site ? std::min<int>(reads.repeats + 1, ticks.size() - 1) : 0;
  reads.site = site;
  if (!port.rules.fair_clock) {
    const std::uint64_t least = reads.repeats == ticks.size() - 1 ? busy_round : ticks.front();
    const bool is_brief = reads.repeats == 0 && model_.has(feature::early_in_second);
    reads.last_tick = std::min<std::uint64_t>(is_brief ? brief_tick : ticks[reads.repeats],
                                              std::max(longest_delay(thread, has_threads), least));
  }
  return std::exchange(clock, saturating_sum(clock, reads.last_tick));
}

void VirtualTime::explain_reads(Thread& thread) {
  if (!may_come_from_reading(thread.request)) return account_for_reads(thread);
  thread.clock.unexplained = false;
}

void VirtualTime::account_for_reads(const Thread& thread) {
  if (thread.clock.unexplained) model_.require(feature::absolute_time);
}

std::uint64_t VirtualTime::distance_to_deadline(const Thread& thread) const {
  const Request& request = thread.request;
  if (request.has(flag::relative)) return request.deadline;
  return request.deadline - std::min(request.deadline, now(thread));
}

void VirtualTime::begin_wait(Thread& thread, std::uint64_t distance) {
  ThreadClock& clock = thread.clock;
  clock.due = saturating_sum(thread.actor.time.slept, distance);
  // Rounding to microseconds must not bring a deadline of just the horizon within it.
  constexpr std::uint64_t rounding = 2'000;
  clock.expiry = distance >= endless                                     ? Readiness::blocked
                 : distance != 0 && distance + rounding >= state.horizon ? Readiness::distant
                                                                         : Readiness::timeout;
  if (clock.expiry == Readiness::distant && thread.request.has(flag::timed))
    clock.used_up = std::min(clock.due - earliest_due(thread), distance);
}

std::uint64_t VirtualTime::earliest_due(const Thread& waiter) const {
  if (!stands_still() || !may_come_from_reading(waiter.request)) return waiter.clock.due;
  return std::min(waiter.clock.due,
                  saturating_sum(slept_when_stopped_, distance_to_deadline(waiter)));
}

void VirtualTime::note_wake(Thread& thread) const {
  const Request& wait = thread.request;
  if (wait.has(flag::rechecks) && stands_still() && thread.clock.expiry == Readiness::distant &&
      in_library_header(wait.site))
    thread.clock.recheck = wait.deadline;
}

void VirtualTime::expire(Thread& thread) {
  const Request& request = thread.request;
  Time& time = thread.actor.time;
  const std::uint64_t distance = distance_to_deadline(thread);
  const bool is_relative = request.has(flag::relative) || stands_still();
  time |= {is_relative ? saturating_sum(time.clock, distance) : request.deadline, thread.clock.due};
  if (distance == 0) return;
  state.has_slept = true;
  thread.clock.last_tick = 0;
  if (port.rules.fair_clock) thread.clock.repeats = 0;
  if (!request.has(flag::hidden)) thread.clock.idle_polls = 0;
  if (model_.has(feature::distant_deadlines)) {
    thread.clock.sleeps |= bloom_bit(thread.operation.site + distance);
    if (is_late(thread)) model_.require(feature::long_sleeps);
  }
  if (!stands_still()) return;
  thread.clock.keeps_recheck =
      request.has(flag::keeps_rechecking) && in_library_header(request.site);
  if (request.has(flag::rechecks) || thread.clock.keeps_recheck)
    thread.clock.recheck = request.deadline;
}

void VirtualTime::end_rechecks(Thread& thread) {
  thread.clock.keeps_recheck = false;
  thread.clock.recheck = 0;
}

bool VirtualTime::is_late(const Thread& thread) const {
  const std::uint64_t slept =
      thread.request.is(step::sleep) ? thread.clock.due : thread.actor.time.slept;
  return slept - slept_when_stopped_ >= state.horizon;
}

}  // namespace lifeguard::checker
