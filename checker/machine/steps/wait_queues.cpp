// The queues behind condition variables, futexes and barriers. A wait is three steps: it joins the
// queue, unlocks, and parks.
#include <cerrno>

#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

constexpr class Enqueue final : public SimpleStep {
 public:
  constexpr Enqueue() : SimpleStep({.name = "enqueue", .publishes = false}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return uses(thread.request.address, reading, writing);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    thread.queue = thread.dependency.object;
    thread.waker = -1;
    thread.relock = thread.request.other == 0 ? -1 : execution.objects.at(thread.request.other);
    const int event = execution.tracer.show(thread, Action::wait);
    execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    if (std::ranges::any_of(execution.threads, [&](const Thread& other) {
          return other.queue == thread.queue && other.relock != thread.relock;
        })) {
      execution.conclusion.fail({FailureKind::misuse},
                                "two threads wait on one condition variable with different mutexes",
                                event);
    }
    return 0;
  }
} enqueue_step;

// The waiter does not touch the condition variable again: it may be destroyed once notified.
constexpr class Park final : public Step {
 public:
  constexpr Park()
      : Step(
            {.name = "park", .when_stuck = Action::wait, .publishes = false, .is_routine = false}) {
  }

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    if (thread.queue >= 0)
      return {thread.request.address, no_use, writing, Blocking::maybe, Ways::deviating};
    Intent notified =
        Intent::independent(Blocking::no, may_wake_late(thread) ? Ways::several : Ways::one);
    notified.silent = notified.ways == Ways::one;
    return notified;
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& thread) const override {
    const Readiness by_time = readiness_to_give_up(thread);
    return by_time == Readiness::blocked && thread.request.has(flag::spurious) ? Readiness::spurious
                                                                               : by_time;
  }

  void options(Execution& execution, const Thread& thread, Postponement /*since*/,
               std::vector<Option>& options) const override {
    const bool notified = thread.queue < 0;
    options.push_back(0);
    if (notified && may_wake_late(thread)) options.push_back(late);
    if (!notified && thread.request.has(flag::spurious) && execution.spurious_left > 0)
      options.push_back(spurious_option);
  }

  Value perform(Execution& execution, Thread& thread, Option option) const override {
    const bool notified = thread.queue < 0;
    const bool spurious = (option & spurious_option) != 0;
    if (!notified) thread.dependency.does = reading;
    if (execution.tracer.is_on()) {
      Event event =
          execution.tracer.event_of(thread, notified || spurious ? Action::woken : Action::timeout);
      event.other = thread.waker;
      event.spurious = spurious;
      execution.tracer.emit(std::move(event));
      if (option == late)
        execution.tracer.show_text(thread, Action::note, "finds its deadline past: a timeout");
    }
    thread.queue = thread.waker = -1;
    const bool times_out = option == late || (!notified && !spurious);
    times_out ? execution.time.expire(thread) : execution.time.note_wake(thread);
    return times_out ? ETIMEDOUT : 0;
  }

 private:
  static constexpr Option late = 1 << option_index_shift;

  // POSIX lets a wait that times out consume a signal, and libstdc++ goes by the clock.
  static bool may_wake_late(const Thread& thread) {
    return thread.request.has(flag::rechecks) && (thread.clock.expiry == Readiness::timeout ||
                                                  thread.actor.time.slept >= thread.clock.due);
  }
} park_step;

constexpr class Notify final : public Step {
 public:
  constexpr Notify() : Step({.name = "notify"}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return {thread.request.address, writing, any_use, Blocking::no, Ways::several};
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& /*thread*/) const override {
    return Readiness::ready;
  }

  void options(Execution& execution, const Thread& thread, Postponement /*since*/,
               std::vector<Option>& options) const override {
    const auto waiters =
        std::ranges::count(execution.threads, thread.dependency.object, &Thread::queue);
    const int ways = thread.request.has(flag::all) ? 1 : std::max<int>(1, waiters);
    for (int way = 0; way < ways; ++way) options.push_back(way << option_index_shift);
  }

  Value perform(Execution& execution, Thread& thread, Option option) const override {
    const bool all = thread.request.has(flag::all);
    int skip = static_cast<int>(option >> option_index_shift);
    int woken = 0;
    int last = -1;
    for (Thread& waiter : execution.threads) {
      if (waiter.queue != thread.dependency.object || skip-- > 0) continue;
      waiter.queue = -1;
      waiter.waker = thread.id();
      waiter.woken_at = execution.step_number();
      waiter.actor.now |= thread.actor.now;
      waiter.actor.time |= thread.actor.time;
      if (waiter.request.is(step::park)) describe_step(execution, waiter);
      ++woken;
      last = waiter.id();
      if (!all) break;
    }
    const int event =
        execution.tracer.show(thread, all ? Action::notify_all : Action::notify_one, woken, last);
    if (!thread.request.has(flag::hidden))
      execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    return woken;
  }
} notify_step;

}  // namespace

const Handler& step::enqueue = enqueue_step;
const Handler& step::park = park_step;
const Handler& step::notify = notify_step;

}  // namespace lifeguard::checker
