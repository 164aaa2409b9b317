// Barriers. A wait is two steps: the thread arrives, and leaves once the round is complete.
//
// While no more threads use a barrier than it waits for, every round has the same members, so
// arrivals commute. All that their order could show is who came last, and is the serial thread.
// The arrival that completes a round therefore has one option for each member that asks.
#include <utility>

#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

bool waits_at(const Thread& thread, int barrier) {
  return thread.barriers.awaited == barrier && thread.will_act();
}

constexpr class Arrive final : public Step {
 public:
  constexpr Arrive() : Step({.name = "arrive"}) {}

  Intent intent(Execution& execution, Thread& thread) const override {
    const Features orderly = feature::crowded_barriers | feature::interruptions;
    return {thread.request.address, writing,
            (execution.model.features() & orderly) != 0 ? any_use : no_use, Blocking::no,
            Ways::several};
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& /*thread*/) const override {
    return Readiness::ready;
  }

  void options(Execution& execution, const Thread& thread, Postponement /*since*/,
               std::vector<Option>& options) const override {
    options.push_back(0);
    const BarrierCounts& counts = counts_of(thread);
    if (counts.arrived + 1 < counts.expected) return;
    bool has_unwitting = thread.request.has(flag::ignores_result);
    Option member = 0;
    for (const Thread& other : execution.threads) {
      if (!waits_at(other, thread.dependency.object)) continue;
      ++member;
      // It is all one which of those that do not ask is the serial thread.
      if (!other.barriers.ignores_serial || !std::exchange(has_unwitting, true))
        options.push_back(member << option_index_shift);
    }
  }

  Value perform(Execution& execution, Thread& thread, Option option) const override {
    const int barrier = thread.dependency.object;
    BarrierCounts& counts = counts_of(thread);
    count_user(execution, thread, counts);
    SyncObject& object = execution.objects[barrier];
    object.take_from(thread);
    int event = -1;
    if (++counts.arrived < counts.expected) {
      thread.barriers.awaited = barrier;
      thread.barriers.ignores_serial = thread.request.has(flag::ignores_result);
      event = execution.tracer.show(thread, Action::wait);
    } else {
      counts.arrived = 0;
      event = complete_round(execution, thread, static_cast<int>(option >> option_index_shift));
    }
    execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    return 0;
  }

 private:
  static BarrierCounts& counts_of(const Thread& thread) {
    return *pointer_to<BarrierCounts>(thread.request.address);
  }

  static void count_user(Execution& execution, Thread& thread, BarrierCounts& counts) {
    const int barrier = thread.dependency.object;
    if (execution.model.has(feature::crowded_barriers)) return;
    if (counts.users == 0) {
      for (Thread& each : execution.threads) std::ranges::replace(each.barriers.met, barrier, -1);
    }
    auto& met = thread.barriers.met;
    if (std::ranges::count(met, barrier) != 0) return;
    const auto free = std::ranges::find(met, -1);
    if (free != met.end()) *free = barrier;
    if (++counts.users > counts.expected) execution.model.require(feature::crowded_barriers);
  }

  static int complete_round(Execution& execution, Thread& last, int serial) {
    const int barrier = last.dependency.object;
    SyncObject& object = execution.objects[barrier];
    int woken = 0;
    int last_woken = -1;
    for (Thread& waiter : execution.threads) {
      if (!waits_at(waiter, barrier)) continue;
      object.hand_to(waiter);
      waiter.barriers.awaited = -1;
      waiter.barriers.is_serial = ++woken == serial;
      waiter.waker = last.id();
      last_woken = waiter.id();
    }
    object.hand_to(last);
    object.released = {};
    last.barriers.is_serial = serial == 0;
    return execution.tracer.show(last, Action::notify_all, woken, last_woken);
  }
} arrive_step;

// It does not touch the barrier, which the first thread to leave may destroy.
constexpr class Leave final : public OneWayStep {
 public:
  constexpr Leave()
      : OneWayStep({.name = "leave",
                    .when_stuck = Action::wait,
                    .publishes = false,
                    .is_routine = false}) {}

  Intent intent(Execution& execution, Thread& /*thread*/) const override {
    Intent intent = Intent::independent(Blocking::maybe, Ways::one);
    intent.silent = !execution.model.has(feature::interruptions);
    return intent;
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& thread) const override {
    return thread.barriers.awaited < 0 ? Readiness::ready : Readiness::blocked;
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    const int waker = std::exchange(thread.waker, -1);
    if (waker >= 0) execution.tracer.show(thread, Action::woken, 0, waker);
    return std::exchange(thread.barriers.is_serial, false) ? 1 : 0;
  }
} leave_step;

}  // namespace

const Handler& step::arrive = arrive_step;
const Handler& step::leave = leave_step;

}  // namespace lifeguard::checker
