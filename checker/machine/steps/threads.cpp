// Starting, joining and ending threads, and the program.
#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <functional>

#include "checker/machine/leaks.hpp"
#include "checker/machine/step.hpp"
#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

// In nanoseconds. So a stopwatch around a thread's life never shows zero microseconds.
constexpr std::uint64_t start_up_time = 1'000;

// Each step costs more with each slot in use, so a program that starts many threads gets few.
int place_for_thread(const Execution& execution) {
  constexpr int never_reused = 16;
  const Threads& threads = execution.threads;
  if (!execution.model.has(feature::slot_reuse) || threads.size() <= never_reused)
    return threads.size();
  return static_cast<int>(
      std::find_if(threads.begin() + never_reused, threads.end(), std::mem_fn(&Thread::is_gone)) -
      threads.begin());
}

void renew_thread_locals(Execution& execution, const Thread& thread) {
  std::string& fresh = execution.threads.fresh_thread_locals;
  std::size_t offset = 0;
  for (const Span bytes : execution.slots[thread.id()].thread_locals) {
    if (offset == fresh.size()) fresh.append(pointer_to<char>(bytes.begin), bytes.size());
    offset += fresh.copy(pointer_to<char>(bytes.begin), bytes.size(), offset);
  }
}

constexpr class Start final : public SimpleStep {
 public:
  constexpr Start() : SimpleStep({.name = "start", .publishes = false}) {}

  Intent intent(Execution& /*execution*/, Thread& /*thread*/) const override {
    Intent intent = Intent::independent(Blocking::no, Ways::one);
    intent.silent = true;
    return intent;
  }

  Value perform(Execution& /*execution*/, Thread& thread, Option /*option*/) const override {
    return thread.request.operand | thread.request.expected << 64;
  }
} start_step;

// Answers the new thread's number, and its handle in the top half.
constexpr class Spawn final : public SimpleStep {
 public:
  constexpr Spawn() : SimpleStep({.name = "spawn", .is_routine = false}) {}

  Intent intent(Execution& /*execution*/, Thread& /*thread*/) const override {
    return uses(thread_table, writing, any_use);
  }

  Value perform(Execution& execution, Thread& parent, Option /*option*/) const override {
    const Request& request = parent.request;
    if (execution.threads.size() >= limits::threads_before_reuse &&
        std::ranges::any_of(execution.threads, std::mem_fn(&Thread::is_gone)))
      execution.model.require(feature::slot_reuse);
    if (place_for_thread(execution) == limits::threads) {
      execution.conclusion.refuse(
          fmt::format("the program has more than {} threads at once", limits::threads));
    } else if (request.other > limits::stack_bytes) {
      execution.conclusion.refuse(fmt::format("a thread asks for a stack of more than {} MB",
                                              limits::stack_bytes / megabyte));
    }
    if (!execution.conclusion.is_running()) return 0;
    Thread& child = add_thread(execution, request.operand, request.expected, request.other);
    child.actor.now |= parent.actor.now;
    child.actor.time = parent.actor.time;
    if (execution.model.has(feature::early_in_second)) child.actor.time.clock += start_up_time;
    child.detached = request.has(flag::detached);
    child.is_daemon = request.has(flag::daemon);
    if (execution.model.has(feature::slot_reuse)) {
      execution.conclusion.spoil_proof(
          fmt::format("the program starts more than {} threads, too many to keep apart the "
                      "variables of those that have ended",
                      limits::threads_before_reuse - 1));
    } else if (image().compares_thread_ids && !child.is_daemon) {
      reuse_handle(execution, parent, child);
    }
    if (const std::uint64_t family = execution.symmetry.family_for(request)) {
      execution.symmetry.enrol(child, family, execution.step_number());
      // Twins would differ in how many of the launches they know of.
      if (child.twin.is_twin) execution.accesses.forget(child.twin.launch);
    }
    execution.tracer.show(parent, Action::spawn, 0, child.id());
    return Value{execution.slots[child.handle_of].handle} << 64 | child.id();
  }

 private:
  // As in glibc, a new thread gets the id of one that is gone.
  static void reuse_handle(Execution& execution, const Thread& parent, Thread& child) {
    for (int id = child.id() - 1; id > 0; --id) {
      const Thread& old = execution.threads[id];
      const bool ended_alone = old.phase == Phase::finished && old.detached && !old.is_daemon;
      const auto has_its_handle = [&](const Thread& each) {
        return each.id() > id && each.handle_of == old.handle_of;
      };
      if ((!ended_alone && old.joined_by != parent.id()) ||
          std::ranges::any_of(execution.threads, has_its_handle))
        continue;
      if (ended_alone) execution.require_clocks();
      child.handle_of = old.handle_of;
      return;
    }
  }
} spawn_step;

constexpr class Join final : public OneWayStep {
 public:
  constexpr Join()
      : OneWayStep(
            {.name = "join", .when_stuck = Action::join, .publishes = false, .is_routine = false}) {
  }

  // An attempt sees whether the thread has finished.
  Intent intent(Execution& execution, Thread& thread) const override {
    if (execution.model.has(feature::clocks))
      execution.joins.note_wait(static_cast<int>(thread.request.other));
    if (!thread.request.has(flag::attempt)) return Intent::independent(Blocking::maybe, Ways::one);
    execution.model.require(feature::join_attempts);
    return {thread_table, writing, any_use, Blocking::maybe, Ways::one};
  }

  Readiness readiness(const Execution& execution, const Thread& thread) const override {
    const Thread& target = execution.threads[static_cast<int>(thread.request.other)];
    const bool waits = target.phase == Phase::live || execution.symmetry.holds_back_join_of(target);
    return waits && !target.detached ? readiness_to_give_up(thread) : Readiness::ready;
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    Thread& target = execution.threads[static_cast<int>(thread.request.other)];
    if (target.phase == Phase::joined || target.detached) {
      execution.conclusion.fail_here(
          thread, {FailureKind::misuse},
          target.detached ? "a detached thread is joined" : "a thread is joined twice");
      return 0;
    }
    if (target.phase == Phase::live) return give_up(execution, thread, EBUSY);
    thread.actor.now |= target.actor.now;
    thread.actor.time |= target.actor.time;
    target.phase = Phase::joined;
    target.joined_by = static_cast<std::int16_t>(thread.id());
    --execution.threads.state.unjoined;
    execution.tracer.show(thread, Action::join, 0, target.id());
    return target.request.operand << 64;
  }
} join_step;

constexpr class Finish final : public SimpleStep {
 public:
  constexpr Finish() : SimpleStep({.name = "finish", .is_routine = false}) {}

  // The thread's variables end with its last accesses, where the search can stop it to show a race.
  Intent intent(Execution& execution, Thread& thread) const override {
    execution.locals.end_all(thread);
    const bool is_seen = execution.model.has(feature::join_attempts) ||
                         (thread.detached && image().compares_thread_ids);
    Intent intent = is_seen ? uses(thread_table, writing, any_use)
                            : Intent::independent(Blocking::no, Ways::one);
    intent.silent = true;
    return intent;
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    execution.tracer.show(thread, Action::exit);
    execution.time.account_for_reads(thread);
    thread.phase = Phase::finished;
    thread.never_blocks = false;
    thread.operation = {};
    Slot& slot = execution.slots[thread.id()];
    thread.stack_pointer = pointer_to<void>(slot.stack_top);
    slot.ran = true;
    for (const Span bytes : slot.thread_locals)
      std::memset(pointer_to<void>(bytes.begin), 0, bytes.size());
    const auto goes_on = [](const Thread& each) {
      return each.phase == Phase::live && !each.is_daemon;
    };
    if (std::ranges::none_of(execution.threads, goes_on)) arrive_at_exit(execution, thread);
    return 0;
  }
} finish_step;

// A thread that has exited, or hangs, is never chosen again.
class Halt final : public OneWayStep {
 public:
  constexpr explicit Halt(std::string_view name)
      : OneWayStep({.name = name, .is_routine = false}) {}

  Intent intent(Execution& /*execution*/, Thread& /*thread*/) const override {
    return Intent::independent(Blocking::maybe, Ways::one);
  }
  Readiness readiness(const Execution& /*execution*/, const Thread& /*thread*/) const override {
    return Readiness::blocked;
  }
  Value perform(Execution& /*execution*/, Thread& /*thread*/, Option /*option*/) const override {
    return 0;
  }
};

constexpr Halt exit_step("exit");
constexpr Halt hang_step("hang");

}  // namespace

const Handler& step::start = start_step;
const Handler& step::spawn = spawn_step;
const Handler& step::join = join_step;
const Handler& step::finish = finish_step;
const Handler& step::exit = exit_step;
const Handler& step::hang = hang_step;

Thread& add_thread(Execution& execution, Value function, Value argument, std::size_t stack_bytes) {
  Thread& thread = execution.threads.add(place_for_thread(execution));
  thread.request = {.handler = &step::start, .operand = function, .expected = argument};
  thread.argument = static_cast<std::uintptr_t>(argument);
  thread.stack_pointer =
      execution.slots.prepare(thread.id(), std::max(stack_bytes, limits::default_stack_bytes));
  // glibc takes a thread's thread-local variables out of the stack that it asks for.
  const std::size_t taken =
      std::min(stack_bytes, execution.slots[thread.id()].own_thread_locals.size());
  thread.stack_bytes = static_cast<std::uint32_t>(stack_bytes == 0 ? limits::default_stack_bytes
                                                                   : stack_bytes - taken);
  thread.published_top = thread.heap_top =
      std::max(thread.heap_top, first_heap_address(thread.id()));
  if (thread.id() == 0 || execution.model.has(feature::slot_reuse))
    renew_thread_locals(execution, thread);
  execution.timeline.advance(thread.actor);
  if (execution.tracer.is_on()) execution.tracer.stack_of(thread.id()).clear();
  prepare(execution, thread);
  return thread;
}

// Exiting only cuts the other threads short, so it waits until they have done all they can.
void arrive_at_exit(Execution& execution, const Thread& thread) {
  const Request& request = thread.request;
  const int status = request.is(step::exit) ? static_cast<int>(request.operand) : 0;
  execution.time.account_for_reads(thread);
  if (!request.has(flag::excused)) {
    if (!port.rules.accepts_exit(status)) {
      execution.conclusion.fail_here(thread, {FailureKind::exit_status},
                                     fmt::format("the program exits with status {}", status));
    }
    if (port.rules.leaks) look_for_leaks(execution, thread);
  }
  if (execution.conclusion.is_running()) execution.conclusion.arrive_at_exit();
}

}  // namespace lifeguard::checker
