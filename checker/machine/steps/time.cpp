// Sleeping, and reading the clock. virtual_time.hpp has the rules.
#include "checker/machine/hold_ups.hpp"
#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

constexpr class Sleep final : public OneWayStep {
 public:
  constexpr Sleep() : OneWayStep({.name = "sleep", .when_stuck = Action::await}) {}

  // A sleep orders nothing, so it may end at once, unless it is endless or the clock is fair.
  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    const Readiness expiry = thread.clock.expiry;
    const bool waits =
        expiry == Readiness::blocked || (port.rules.fair_clock && expiry == Readiness::distant);
    return Intent::independent(waits ? Blocking::maybe : Blocking::no, Ways::one);
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& thread) const override {
    return thread.clock.expiry;
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    const std::uint64_t length = execution.time.distance_to_deadline(thread);
    execution.time.expire(thread);
    count_starvation(execution, thread, length);
    execution.tracer.show(thread, length == 0 ? Action::yield : Action::sleep, length);
    return 0;
  }
} sleep_step;

constexpr class ReadClock final : public Step {
 public:
  constexpr ReadClock() : Step({.name = "read clock"}) {}

  Intent intent(Execution& execution, Thread& thread) const override {
    const std::uint64_t delay = VirtualTime::fair_delay(thread);
    if (delay != 0) execution.time.begin_wait(thread, delay);
    return Intent::independent(delay != 0 ? Blocking::maybe : Blocking::no, Ways::deviating);
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& thread) const override {
    return thread.clock.expiry;
  }

  void options(Execution& execution, const Thread& thread, Postponement /*since*/,
               std::vector<Option>& options) const override {
    options.push_back(0);
    if (execution.spurious_left > 0 &&
        execution.time.may_stall(thread, execution.threads.size() > 1))
      options.push_back(spurious_option);
    if (execution.time.may_leap(thread)) options.push_back(leap);
  }

  Value perform(Execution& execution, Thread& thread, Option option) const override {
    if (option == leap) execution.time.leap(thread);
    return execution.time.read(thread, option == spurious_option, execution.threads.size() > 1);
  }

 private:
  static constexpr Option leap = 1 << option_index_shift;
} read_clock_step;

}  // namespace

const Handler& step::sleep = sleep_step;
const Handler& step::read_clock = read_clock_step;

}  // namespace lifeguard::checker
