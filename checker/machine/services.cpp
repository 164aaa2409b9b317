// The requests that are answered at once. port/request.hpp says what each takes.
#include <utility>

#include "checker/machine/log_reader.hpp"
#include "checker/machine/priorities.hpp"
#include "checker/machine/step.hpp"
#include "checker/port/backtrace.hpp"
#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

const char* text_at(std::uintptr_t address) {
  return address == 0 ? "" : pointer_to<const char>(address);
}

Value trace_entry(Execution& execution, Thread& thread, const Request& request) {
  const auto kind = static_cast<LogKind>(request.other);
  const Span bytes{request.address, request.address + static_cast<std::size_t>(request.operand)};
  VirtualTime::note_access(thread, kind, bytes);
  const bool is_small = bytes.begin % granule + bytes.size() <= granule;
  if (kind == LogKind::read && image().is_constant(bytes.begin) && is_small &&
      execution.bounds.glance().allows(bytes))
    return 0;
  const Action action = kind == LogKind::read    ? Action::read
                        : kind == LogKind::write ? Action::write
                                                 : Action::end_life;
  const bool is_shown = kind != LogKind::begin_local;
  read_entry(execution, thread, kind, bytes,
             is_shown ? execution.tracer.show_bytes(thread, action, bytes) : -1);
  return 0;
}

Value acquire_from(Execution& execution, Thread& thread, const Request& request) {
  execution.objects[execution.objects.at(request.address)].hand_to(thread);
  return 0;
}

// What the thread does afterwards is not released, so it belongs to a new epoch.
Value release_to(Execution& execution, Thread& thread, const Request& request) {
  execution.objects[execution.objects.at(request.address)].take_from(thread);
  execution.timeline.advance(thread.actor);
  thread.published_top = thread.heap_top;
  return 0;
}

// A later handler is ordered after this one.
void leave_handler(Execution& execution, Thread& thread, const Request& /*request*/) {
  thread.interrupted = {};
  execution.timeline.advance(thread.actor);
}

Value is_held_or_awaited(Execution& execution, Thread& /*thread*/, const Request& request) {
  const int object = execution.objects.at(request.address);
  return execution.objects[object].holds != 0 ||
         std::ranges::any_of(execution.threads, [&](const Thread& each) {
           return each.queue == object || (each.barriers.awaited == object && each.will_act());
         });
}

Value is_in_a_grave(Execution& execution, Thread& /*thread*/, const Request& request) {
  return execution.bounds.grave_at(request.address) != nullptr;
}

Value was_buried_by_caller(Execution& execution, Thread& thread, const Request& request) {
  const Bounds::Grave* grave = execution.bounds.grave_at(request.address);
  return grave != nullptr && grave->freed_by == thread.id();
}

Value is_held_by_caller(Execution& execution, Thread& thread, const Request& request) {
  return execution.objects[execution.objects.at(request.address)].owner == thread.id();
}

// Of the threads that have had a handle, it names the last.
Value thread_with_handle(Execution& execution, Thread& /*thread*/, const Request& request) {
  auto found = static_cast<Value>(-1);
  for (const Thread& each : execution.threads) {
    if (execution.slots[each.handle_of].handle == request.other)
      found = Value{each.detached} << 65 | Value{each.phase == Phase::joined} << 64 | each.id();
  }
  return found;
}

Value waits_for_processor(Execution& execution, Thread& /*thread*/, const Request& request) {
  return is_preempted(execution, execution.threads[static_cast<int>(request.other)]);
}

Value detach_thread(Execution& execution, Thread& thread, const Request& request) {
  Thread& target = execution.threads[static_cast<int>(request.other)];
  execution.tracer.show(thread, Action::detach, 0, target.id());
  if (std::exchange(target.detached, true))
    execution.conclusion.fail_here(thread, {FailureKind::misuse}, "a thread is detached twice");
  return 0;
}

Value fail_execution(Execution& execution, Thread& thread, const Request& request) {
  const Failure failure{static_cast<FailureKind>(request.operand), text_at(request.other),
                        request.site};
  execution.conclusion.fail_here(thread, failure, text_at(request.address));
  return 0;
}

Value refuse_program(Execution& execution, Thread& /*thread*/, const Request& request) {
  execution.conclusion.refuse(text_at(request.address) + execution.locate(captured_stack()));
  return 0;
}

template <auto Function>
Value answer_of(Execution& execution, Thread& thread, const Request& request) {
  Value answer = 0;
  if constexpr (std::is_void_v<decltype(Function(execution, thread, request))>) {
    Function(execution, thread, request);
  } else {
    answer = Function(execution, thread, request);
  }
  return answer;
}

template <auto Function, bool IsRoutine = false>
constexpr Service service_of{answer_of<Function>, IsRoutine};

// The machine has read the log already, and left its finding in the request.
Value tell_of_endless_loop(Execution& /*execution*/, Thread& /*thread*/, const Request& request) {
  return request.operand;
}

Value allocate_block(Execution& execution, Thread& thread, const Request& request) {
  return execution.heap.allocate(thread, request);
}

void move_end_in_block(Execution& execution, Thread& thread, const Request& request) {
  execution.heap.move_end(thread, request.address, request.other, request.operand);
}

void destroy_iterators(Execution& execution, Thread& thread, const Request& request) {
  execution.locals.invalidate_iterators(thread, request);
}

void free_block(Execution& execution, Thread& thread, const Request& request) {
  execution.heap.deallocate(thread, request.address);
}

void unmap_pages(Execution& execution, Thread& thread, const Request& request) {
  execution.heap.unmap(thread, {request.address, request.other});
}

void check_bounds_only(Execution& execution, Thread& thread, const Request& request) {
  const Span bytes{request.address, request.address + static_cast<std::size_t>(request.operand)};
  const Action action =
      static_cast<LogKind>(request.other) == LogKind::read ? Action::read : Action::write;
  execution.bounds.check(thread, bytes, execution.tracer.show_bytes(thread, action, bytes));
}

void note_junk(Execution& execution, Thread& thread, const Request& request) {
  execution.junk.note_use(thread, request.site, request.other != 0, request.operand);
}

void require_features(Execution& execution, Thread& /*thread*/, const Request& request) {
  execution.model.require(static_cast<Features>(request.operand));
}

Value tell_time(Execution& execution, Thread& thread, const Request& /*request*/) {
  return execution.time.now(thread);
}

Value tell_time_slept(Execution& /*execution*/, Thread& thread, const Request& /*request*/) {
  return thread.actor.time.slept;
}

Value tell_time_since(Execution& execution, Thread& thread, const Request& request) {
  const std::uint64_t now = execution.time.now(thread);
  return now - std::min(now, execution.objects[execution.objects.at(request.address)].time.clock);
}

Value share_time_with(Execution& execution, Thread& thread, const Request& request) {
  const Value passed = tell_time_since(execution, thread, request);
  const std::uint64_t now = execution.time.now(thread);
  Time& shared = execution.objects[execution.objects.at(request.address)].time;
  shared |= {now, thread.actor.time.slept};
  thread.actor.time |= shared;
  return passed | Value{shared.clock - now} << 64;
}

Value only_polls(Execution& execution, Thread& thread, const Request& request) {
  const auto sleeps = [](const Thread& other) {
    return other.will_act() && !other.request.has(flag::hidden) &&
           (other.request.has(flag::timed) || other.request.is(step::read_clock)) &&
           other.clock.expiry == Readiness::distant;
  };
  return VirtualTime::counts_as_spin(thread, request.operand != 0) &&
         std::ranges::any_of(execution.threads, [&](const Thread& other) {
           return &other != &thread && sleeps(other);
         });
}

void forget_deadline(Execution& /*execution*/, Thread& thread, const Request& /*request*/) {
  VirtualTime::end_rechecks(thread);
}

void drop_horizon(Execution& execution, Thread& /*thread*/, const Request& /*request*/) {
  execution.time.state.horizon = never;
}

void note_seed(Execution& execution, Thread& /*thread*/, const Request& request) {
  execution.path_hash = hash_of(execution.path_hash, request.operand);
}

void show_text(Execution& execution, Thread& thread, const Request& request) {
  execution.tracer.show_text(thread, static_cast<Action>(request.other), text_at(request.address));
}

void note_outcome(Execution& execution, Thread& /*thread*/, const Request& request) {
  execution.conclusion.set_outcome(text_at(request.address));
}

void spoil_proof(Execution& execution, Thread& /*thread*/, const Request& request) {
  execution.conclusion.spoil_proof(text_at(request.address));
}

void doubt_later_failures(Execution& execution, Thread& /*thread*/, const Request& request) {
  execution.conclusion.state.doubt = text_at(request.address);
}

void stop_execution(Execution& execution, Thread& /*thread*/, const Request& /*request*/) {
  execution.conclusion.stop(Status::cut_short);
}

}  // namespace

const Handler& service::flush = service_of<tell_of_endless_loop, true>;
const Handler& service::trace = service_of<trace_entry>;
const Handler& service::allocate = service_of<allocate_block, true>;
const Handler& service::deallocate = service_of<free_block>;
const Handler& service::unmap = service_of<unmap_pages>;
const Handler& service::unwatched = service_of<check_bounds_only, true>;
const Handler& service::move_end = service_of<move_end_in_block>;
const Handler& service::invalidate = service_of<destroy_iterators>;
const Handler& service::junk_used = service_of<note_junk>;
const Handler& service::acquire = service_of<acquire_from, true>;
const Handler& service::release = service_of<release_to, true>;
const Handler& service::end_handler = service_of<leave_handler, true>;
const Handler& service::is_in_use = service_of<is_held_or_awaited, true>;
const Handler& service::was_freed = service_of<is_in_a_grave, true>;
const Handler& service::has_freed = service_of<was_buried_by_caller, true>;
const Handler& service::holds = service_of<is_held_by_caller, true>;
const Handler& service::find_thread = service_of<thread_with_handle, true>;
const Handler& service::is_preempted = service_of<waits_for_processor, true>;
const Handler& service::detach = service_of<detach_thread>;
const Handler& service::require = service_of<require_features, true>;
const Handler& service::time_now = service_of<tell_time, true>;
const Handler& service::time_slept = service_of<tell_time_slept, true>;
const Handler& service::time_since = service_of<tell_time_since, true>;
const Handler& service::share_time = service_of<share_time_with, true>;
const Handler& service::is_spinning = service_of<only_polls, true>;
const Handler& service::end_rechecks = service_of<forget_deadline, true>;
const Handler& service::no_horizon = service_of<drop_horizon>;
const Handler& service::seed = service_of<note_seed, true>;
const Handler& service::describe = service_of<show_text>;
const Handler& service::outcome = service_of<note_outcome>;
const Handler& service::fail = service_of<fail_execution>;
const Handler& service::unsupported = service_of<refuse_program>;
const Handler& service::incomplete = service_of<spoil_proof>;
const Handler& service::doubt_failures = service_of<doubt_later_failures>;
const Handler& service::out_of_budget = service_of<stop_execution>;

}  // namespace lifeguard::checker
