// Steps on state that a hook keeps. After one, the hook's code runs up to its next step with no
// other thread in between, so most primitives need nothing else.
#include <cerrno>

#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

void synchronise(Execution& execution, Thread& thread) {
  SyncObject& object = execution.objects.of(thread);
  const Order order = thread.request.order;
  if (acquires(order)) object.hand_to(thread);
  thread.actor.time |= object.time;
  if (releases(order)) object.take_from(thread);
  if (order != Order::acq_rel) execution.require_clocks();
  execution.accesses.access_object(thread, AccessKind::atomic_read, -1);
}

constexpr class Touch final : public SimpleStep {
 public:
  constexpr Touch() : SimpleStep({.name = "touch"}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return uses(thread.request.address, writing, any_use);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    synchronise(execution, thread);
    return 0;
  }
} touch_step;

constexpr class Await final : public OneWayStep {
 public:
  constexpr Await()
      : OneWayStep({.name = "await", .when_stuck = Action::await, .is_routine = false}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return {thread.request.address, writing, any_use, Blocking::maybe, Ways::one};
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& thread) const override {
    return std::max(ask_guard(thread), readiness_to_give_up(thread));
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    if (ask_guard(thread) == Readiness::blocked) return give_up(execution, thread, EAGAIN);
    synchronise(execution, thread);
    return 0;
  }

 private:
  static Readiness ask_guard(const Thread& thread) {
    const auto guard = reinterpret_cast<Guard>(thread.request.other);
    return guard(pointer_to<void>(static_cast<std::uintptr_t>(thread.request.operand)));
  }
} await_step;

constexpr class Tally final : public SimpleStep {
 public:
  constexpr Tally() : SimpleStep({.name = "tally"}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return uses(thread.request.address, writing, any_use);
  }

  Value perform(Execution& /*execution*/, Thread& thread, Option /*option*/) const override {
    return static_cast<unsigned>(*pointer_to<int>(thread.request.address) +=
                                 static_cast<int>(thread.request.operand));
  }
} tally_step;

constexpr class Pause final : public SimpleStep {
 public:
  constexpr Pause() : SimpleStep({.name = "pause"}) {}

  Intent intent(Execution& /*execution*/, Thread& /*thread*/) const override {
    return Intent::independent(Blocking::no, Ways::one);
  }

  Value perform(Execution& /*execution*/, Thread& /*thread*/, Option /*option*/) const override {
    return 0;
  }
} pause_step;

// Its intent only guides sampling: a search that has these steps must try every order.
constexpr class Interleave final : public SimpleStep {
 public:
  constexpr Interleave() : SimpleStep({.name = "interleave"}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    const Request& request = thread.request;
    if (request.address == 0) return Intent::independent(Blocking::no, Ways::one);
    const bool reads = static_cast<LogKind>(request.other) == LogKind::read;
    Intent intent = uses(request.address, reads ? reading : writing, any_use);
    intent.polls = reads;
    return intent;
  }

  Value perform(Execution& /*execution*/, Thread& /*thread*/, Option /*option*/) const override {
    return 0;
  }
} interleave_step;

}  // namespace

const Handler& step::touch = touch_step;
const Handler& step::await = await_step;
const Handler& step::tally = tally_step;
const Handler& step::pause = pause_step;
const Handler& step::interleave = interleave_step;

}  // namespace lifeguard::checker
