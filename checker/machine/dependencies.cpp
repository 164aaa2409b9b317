#include "checker/machine/dependencies.hpp"

#include <cerrno>

#include "checker/machine/priorities.hpp"

namespace lifeguard::checker {
namespace {

// Made when the machine boots.
constexpr int surroundings_object = 0;

Contention::Footprints footprints_of(Execution& execution, const Thread& thread,
                                     std::uintptr_t object, Use does, Use conflicts_with = no_use) {
  if (object == 0 || execution.threads.alone()) return {};
  if (!execution.model.reductions.learnt_sharing)
    execution.contention.note(object, Contention::several, any_use, any_use);
  const Contention::Users user =
      thread.stands_for_twins(object) ? Contention::several : Contention::only(thread.id());
  return execution.contention.note(object, user, does, conflicts_with);
}

// With these features, any step may be overtaken by a signal, bring a deadline nearer or preempt a
// thread. So each one also reads an object that stands for all three.
bool has_surroundings(const Model& model) {
  constexpr Features any = feature::interruptions | feature::long_sleeps | feature::priorities;
  return (model.features() & any) != 0;
}

// A distant deadline comes once the threads that lag behind it have caught up. A thread that is
// ahead of it may end the wait first, so it must also be tried after each of their steps.
Use conflicts_in_surroundings(const Execution& execution, const Thread& thread) {
  if (execution.model.has(feature::priorities)) return any_use;
  const bool is_ahead = execution.model.has(feature::long_sleeps) && execution.time.is_late(thread);
  const Use by_signals = execution.model.has(feature::interruptions) ? writing : no_use;
  return is_ahead && thread.dependency.object >= 0 ? any_use : by_signals;
}

void describe_footprints(Execution& execution, Thread& thread, const Intent& intent) {
  const Request& request = thread.request;
  Operation& operation = thread.operation;
  // Some of the samples teach the proof what is contended, which spares it a late restart.
  const bool samples = execution.model.fidelity == Fidelity::sampling;
  if (samples && execution.model.restarts() % 8 != 0) return;
  const auto own =
      footprints_of(execution, thread, intent.object, intent.does, intent.conflicts_with);
  if (samples) return;
  operation.touches = intent.may_only_read ? Footprint{.reads = own.touches.writes} : own.touches;
  operation.waits_for.objects = own.waits_for;
  // A waiter that may wake by itself is a rival of every notification, which would forestall that.
  const bool may_wake = !request.is(step::park) || request.has(flag::timed) ||
                        (request.has(flag::spurious) && execution.spurious_left > 0) ||
                        execution.model.has(feature::interruptions);
  if (thread.queue >= 0 && may_wake) {
    const std::uintptr_t queue = execution.objects[thread.queue].address;
    operation.touches |= footprints_of(execution, thread, queue, reading).touches;
  }
  // To show a race on its latest accesses, the thread must stay here while others catch up.
  operation.waits_for.data = {thread.exposed.writes, thread.exposed.reads | thread.exposed.writes};
  if (!has_surroundings(execution.model)) return;
  const auto around = footprints_of(execution, thread, surroundings, reading,
                                    conflicts_in_surroundings(execution, thread));
  operation.touches |= around.touches;
  operation.waits_for.objects |= around.waits_for;
}

Readiness readiness_by_itself(const Execution& execution, const Thread& thread) {
  if (thread.never_blocks) return Readiness::ready;
  if (!thread.will_act()) return Readiness::blocked;
  if (is_interrupted(execution, thread)) return Readiness::ready;
  const Readiness readiness = step_of(thread).readiness(execution, thread);
  if (thread.request.has(flag::processor_time) && readiness != Readiness::ready &&
      std::ranges::none_of(execution.threads, [&](const Thread& other) {
        return !other.is_daemon && wants_processor(execution, other);
      })) {
    return Readiness::blocked;
  }
  return readiness == Readiness::spurious && execution.spurious_left == 0 ? Readiness::blocked
                                                                          : readiness;
}

// Whether no other thread could do anything before the waiter's deadline.
bool is_due(const Execution& execution, const Thread& waiter) {
  const std::uint64_t due = execution.time.earliest_due(waiter);
  return !execution.conclusion.state.may_exit &&
         std::ranges::none_of(execution.threads, [&](const Thread& other) {
           const Readiness readiness = readiness_by_itself(execution, other);
           if (readiness < Readiness::distant) return false;
           const bool waits = other.request.is(step::sleep) || readiness != Readiness::ready;
           // The outside world may send a signal at any moment, but need not.
           if (other.is_daemon && waits && !other.request.has(flag::timed)) return false;
           return (waits ? other.clock.due : other.actor.time.slept) < due;
         });
}

}  // namespace

void prepare(Execution& execution, Thread& thread) {
  const Request& request = thread.request;
  if (request.has(flag::timed)) {
    execution.time.begin_wait(thread, execution.time.distance_to_deadline(thread));
    thread.clock.began_at = execution.schedule.size();
    if (thread.has_distant_deadline()) execution.model.require(feature::distant_deadlines);
  }
  describe_step(execution, thread);
}

void describe_step(Execution& execution, Thread& thread) {
  const Request& request = thread.request;
  const Step& next = step_of(thread);
  const Intent intent = next.intent(execution, thread);
  thread.dependency = {intent.object == 0 ? -1 : execution.objects.at(intent.object), intent.does,
                       intent.conflicts_with, intent.reads_history};
  thread.never_blocks = intent.blocking == Blocking::no;

  Operation& operation = thread.operation;
  operation.site = place_of(request.site);
  operation.kind = next.kind;
  operation.object =
      intent.conflicts_with != no_use || request.is(step::atomic) ? intent.object : 0;
  if (request.is(step::fence)) operation.object = phantom_queue;
  operation.read_only = (intent.does & writing) == 0;
  operation.branches = intent.ways == Ways::several;
  operation.deviates = intent.ways == Ways::deviating;
  operation.can_wait = (intent.reads_history || is_unpublished(execution, thread)) &&
                       execution.model.reductions.read_runs && !has_surroundings(execution.model) &&
                       !execution.model.has(feature::absolute_time);
  operation.yields = request.is(step::sleep);
  operation.silent = intent.silent;
  operation.polls = intent.polls || request.has(flag::timed);
  describe_footprints(execution, thread, intent);
}

int give_up(Execution& execution, Thread& thread, int if_busy) {
  execution.require_clocks();
  if (!thread.request.has(flag::timed)) return if_busy;
  execution.time.expire(thread);
  return ETIMEDOUT;
}

bool is_interrupted(const Execution& execution, const Thread& thread) {
  if (!execution.model.has(feature::interruptions)) return false;
  const Request& request = thread.request;
  // A wait on a queue is several steps, and can be left only while the thread is asleep in it.
  const bool is_whole = request.is(step::park) ? thread.queue >= 0
                                               : thread.queue < 0 && !request.has(flag::hidden) &&
                                                     !thread.operation.silent;
  return is_whole && thread.hidden_locks == 0 &&
         execution.program.is_interrupted(thread.id(), request);
}

bool wants_processor(const Execution& execution, const Thread& thread) {
  return thread.will_act() && readiness_by_itself(execution, thread) == Readiness::ready;
}

Readiness readiness_of_waiter(const Execution& execution, const Thread& thread) {
  if (execution.model.has(feature::priorities) && is_preempted(execution, thread))
    return Readiness::blocked;
  const Readiness readiness = readiness_by_itself(execution, thread);
  if (readiness != Readiness::distant) return readiness;
  if (is_due(execution, thread)) return Readiness::timeout;
  return thread.request.has(flag::spurious) && execution.spurious_left > 0 ? Readiness::spurious
                                                                           : Readiness::blocked;
}

int first_distant_deadline(const Execution& execution) {
  const Thread* first = nullptr;
  for (const Thread& thread : execution.threads) {
    if (readiness_by_itself(execution, thread) != Readiness::distant) continue;
    if (first == nullptr || thread.clock.due < first->clock.due) first = &thread;
  }
  return first == nullptr || execution.conclusion.state.may_exit ? -1 : first->id();
}

bool is_still_postponed(const Execution& execution, const Thread& thread, Postponement since) {
  const Dependency& dependency = thread.dependency;
  if (since == until_woken) return true;
  if (since == not_postponed || dependency.reads_history) return false;
  if (has_surroundings(execution.model) &&
      execution.objects[surroundings_object].was_used(conflicts_in_surroundings(execution, thread),
                                                      since)) {
    return false;
  }
  // A notification ends the wait that was put off.
  if (thread.request.is(step::park) && thread.waker >= 0) return thread.woken_at <= since;
  return dependency.object < 0 ||
         !execution.objects.of(thread).was_used(dependency.conflicts_with, since);
}

void list_options(Execution& execution, const Thread& thread, Postponement since,
                  std::vector<Option>& options) {
  options.clear();
  const Readiness readiness = readiness_of(execution, thread);
  if (readiness == Readiness::blocked || is_still_postponed(execution, thread, since)) return;
  if (is_interrupted(execution, thread)) return options.push_back(0);
  if (readiness == Readiness::spurious) return options.push_back(spurious_option);
  step_of(thread).options(execution, thread, since, options);
}

Footprint record_step(Execution& execution, const Thread& thread) {
  Footprint footprint;
  const auto record = [&](SyncObject& object, Use use) {
    if ((use & reading) != 0) object.last_read = execution.step_number();
    if ((use & writing) != 0) object.last_write = execution.step_number();
    footprint |= footprints_of(execution, thread, object.address, use).touches;
  };
  if (thread.dependency.does != no_use)
    record(execution.objects.of(thread), thread.dependency.does);
  if (has_surroundings(execution.model)) record(execution.objects[surroundings_object], reading);
  return footprint;
}

}  // namespace lifeguard::checker
