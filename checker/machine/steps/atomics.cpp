// Atomics, volatiles and fences. Memory always holds a location's newest value.
#include <bit>
#include <cstring>

#include "checker/machine/fingerprint.hpp"
#include "checker/machine/hold_ups.hpp"
#include "checker/machine/memory_models.hpp"
#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

AtomicKind kind_of(const Request& request) { return static_cast<AtomicKind>(request.other); }
bool is_load(const Request& request) { return kind_of(request) == AtomicKind::load; }
bool is_store(const Request& request) { return kind_of(request) == AtomicKind::store; }
bool is_swap(const Request& request) {
  return kind_of(request) == AtomicKind::strong_swap || kind_of(request) == AtomicKind::weak_swap;
}

template <class Visit>
auto with_integer(const Request& request, Visit visit) {
  switch (request.size) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    case 8:
      return visit(std::uint64_t{});
    default:
      return visit(Value{});
  }
}

Value read_memory(const Request& request) {
  return with_integer(request, [&](auto value) -> Value {
    std::memcpy(&value, pointer_to<void>(request.address), sizeof value);
    return value;
  });
}

void write_memory(const Request& request, Value value) {
  with_integer(request, [&](auto narrow) {
    std::memcpy(pointer_to<void>(request.address), &value, sizeof narrow);
  });
}

Value combine(const Request& request, Value old) {
  const auto wide = [&]() -> Value {
    switch (kind_of(request)) {
      case AtomicKind::add:
        return old + request.operand;
      case AtomicKind::subtract:
        return old - request.operand;
      case AtomicKind::bit_and:
        return old & request.operand;
      case AtomicKind::bit_or:
        return old | request.operand;
      case AtomicKind::bit_xor:
        return old ^ request.operand;
      case AtomicKind::nand:
        return ~(old & request.operand);
      case AtomicKind::load:
      case AtomicKind::store:
      case AtomicKind::strong_swap:
      case AtomicKind::weak_swap:
      case AtomicKind::exchange:
        break;
    }
    return request.operand;
  }();
  return with_integer(request, [&](auto narrow) -> Value { return decltype(narrow)(wide); });
}

// Each seq_cst step visits every history. A stress test with a future for each task, or a ring of
// atomic slots, would never end, so it goes on with newest stores only, which is always legal.
bool outgrows_histories(Execution& execution) {
  constexpr std::size_t most_steps = 20'000;
  constexpr std::size_t most_visits = 1000 * most_steps;
  const std::size_t steps = execution.schedule.size();
  if (steps <= most_steps || steps * execution.atomics.state.locations.size() <= most_visits)
    return false;
  if (execution.model.fidelity != Fidelity::sampling)
    execution.conclusion.spoil_proof("an execution is too long to keep its atomics' old stores");
  return true;
}

// The step with which an execution outgrows its histories may already have chosen an old store.
void set_rules(Execution& execution, bool takes_old_store = false) {
  const bool keeps_history = execution.model.has(feature::history) && !execution.threads.alone() &&
                             (!outgrows_histories(execution) || takes_old_store);
  execution.atomics.rules = {keeps_history, execution.model.has(feature::fences),
                             has_store_buffers(execution)};
}

void fix_size(Execution& execution, const Thread& thread) {
  const Request& request = thread.request;
  SyncObjects& objects = execution.objects;
  const int object = objects.at(request.address);
  if (objects[object].size == request.size) return;
  const bool reusable = execution.threads.alone() || layout::in_stack(request.address, thread.id());
  const std::uintptr_t cell = request.address >> 3;
  for (const std::uintptr_t near : {cell & ~1UL, cell | 1}) {
    objects.for_each_in(
        near, {request.address, request.address + request.size}, [&](SyncObject& other) {
          if (other.size == 0) return;
          if (!reusable)
            execution.conclusion.refuse("atomic operations of different sizes on the same bytes");
          objects.reset(other);
        });
  }
  objects[object].size = request.size;
}

// A relaxed addition whose result is unused, as to a statistic. Fences and time travel through it.
bool is_blind_addition(const Model& model, const Request& request) {
  constexpr Features harmless = feature::history | feature::clocks | feature::attempts |
                                feature::crowded_barriers | feature::join_attempts;
  return request.has(flag::ignores_result) && request.order == Order::relaxed &&
         model.reductions.blind_additions && (model.features() & ~harmless) == 0;
}

// Interleaving is exact while each shared location has only seq_cst operations, or only acquiring
// and releasing read-modify-writes, as a reference count does, or only blind additions.
void require_weak_memory_if_needed(Execution& execution, const Request& request) {
  const bool is_update = kind_of(request) >= AtomicKind::exchange;
  const bool weak_failure = is_swap(request) && request.failure_order != Order::seq_cst;
  Usage::Entry flags = is_update ? 0 : Usage::loaded_or_stored;
  if (!is_load(request)) flags |= Usage::modified;
  if (!is_blind_addition(execution.model, request)) flags |= Usage::observed;
  if (request.order != Order::seq_cst || weak_failure) {
    flags |= is_update && request.order == Order::acq_rel ? Usage::acq_rel_update
                                                          : Usage::weakly_ordered;
  }
  const Usage::Entry usage = execution.usage.note(request.address >> 3, flags);
  const auto all = [&](Usage::Entry wanted) { return (usage & wanted) == wanted; };
  if (all(Usage::modified | Usage::weakly_ordered | Usage::observed) ||
      all(Usage::acq_rel_update | Usage::loaded_or_stored)) {
    execution.model.require(feature::history | feature::clocks);
  }
}

int open_location(Execution& execution, const Thread& thread, bool takes_old_store = false) {
  SyncObject& object = execution.objects.of(thread);
  Atomics& atomics = execution.atomics;
  if (object.location < 0) object.location = atomics.add_location(object.address);
  set_rules(execution, takes_old_store);
  atomics.open(object.location, read_memory(thread.request));
  if (!atomics.rules.history || is_unpublished(execution, thread))
    atomics.truncate(object.location, 1);
  return object.location;
}

void bound_history(Execution& execution, int location) {
  Atomics& atomics = execution.atomics;
  const Location& history = atomics.state.locations[location];
  if (history.length < 2) return;
  constexpr int sampled_history = 8;
  const Fidelity fidelity = execution.model.fidelity;
  // Read-modify-writes take the newest store, so nothing reads the past of a mere counter.
  const bool only_updated =
      (execution.usage.at(history.address >> 3) & Usage::loaded_or_stored) == 0;
  if (only_updated && fidelity != Fidelity::complete && !execution.model.has(feature::fences)) {
    atomics.truncate(location, 1);
  } else if (fidelity == Fidelity::sampling) {
    if (history.length == 2 * sampled_history) atomics.truncate(location, sampled_history);
  } else if (history.length >= sampled_history && std::has_single_bit<unsigned>(history.length)) {
    std::vector<Clock> readers;
    list_readers(execution, readers);
    atomics.prune(location, readers);
  }
}

// Whether no other thread has ever read or written what this one updates.
bool is_only_user(const Execution& execution, const Thread& thread) {
  const Operation& update = thread.operation;
  return execution.model.fidelity == Fidelity::exhaustive && thread.dependency.reads_history &&
         update.touches.empty() && update.waits_for.objects.empty();
}

constexpr class AtomicStep final : public Step {
 public:
  constexpr AtomicStep() : Step({.name = "atomic"}) {}

  // With histories, a store only adds to what loads may read, so it never needs to wait.
  Intent intent(Execution& execution, Thread& thread) const override {
    const Request& request = thread.request;
    fix_size(execution, thread);
    if (!execution.threads.alone()) require_weak_memory_if_needed(execution, request);
    const bool history = execution.model.has(feature::history);
    const bool commutes = request.has(flag::ignores_result) && !execution.threads.alone() &&
                          (execution.usage.at(request.address >> 3) & Usage::observed) == 0;
    if (commutes || is_unpublished(execution, thread))
      return {request.address, no_use, no_use, Blocking::no, Ways::one};
    const Use does = !is_load(request) ? writing : history ? no_use : reading;
    const Use conflicts_with = is_load(request)    ? writing
                               : !history          ? any_use
                               : is_store(request) ? no_use
                                                   : writing;
    const bool deviates = history || kind_of(request) == AtomicKind::weak_swap;
    Intent intent(request.address, does, conflicts_with, Blocking::no,
                  deviates ? Ways::deviating : Ways::one);
    intent.reads_history = history && !is_store(request);
    intent.may_only_read = history && is_swap(request);
    intent.polls = is_load(request);
    return intent;
  }

  Readiness readiness(const Execution& /*execution*/, const Thread& /*thread*/) const override {
    return Readiness::ready;
  }

  void options(Execution& execution, const Thread& thread, Postponement since,
               std::vector<Option>& options) const override {
    const Request& request = thread.request;
    const bool only_newer = since != not_postponed && thread.dependency.reads_history;
    const bool may_fail = kind_of(request) == AtomicKind::weak_swap && execution.spurious_left > 0;
    const AtomicAccess success{!is_store(request), !is_load(request), request.order};
    const AtomicAccess failure{true, false, request.failure_order};
    execution.atomics.for_each_place(
        open_location(execution, thread), thread.actor, only_newer ? since + 1 : 0,
        [&](const Store& store, int distance, auto permits) {
          const Option option = distance << option_index_shift | (distance > 0 ? stale_option : 0);
          const bool fails = is_swap(request) && store.value != request.expected;
          if (permits(fails ? failure : success)) options.push_back(option);
          if (!fails && may_fail && permits(failure)) options.push_back(option | spurious_option);
        });
  }

  Value perform(Execution& execution, Thread& thread, Option option) const override {
    const Request& request = thread.request;
    Atomics& atomics = execution.atomics;
    const int distance = static_cast<int>(option >> option_index_shift);
    const int location = open_location(execution, thread, distance > 0);
    const Store& source = atomics.store_at(location, distance);
    const Value old = source.value;
    const int source_event = source.event;
    const bool spurious = (option & spurious_option) != 0;
    const bool fails = is_swap(request) && (spurious || old != request.expected);
    const AtomicAccess access{!is_store(request), !is_load(request) && !fails,
                              fails ? request.failure_order : request.order};
    const Value stored = combine(request, old);
    const bool is_news = stored != old && stored != atomics.store_at(location, 0).value;
    if (is_swap(request) && layout::in_heap(static_cast<std::uintptr_t>(request.expected))) {
      execution.heap.note_comparison(static_cast<std::uintptr_t>(request.expected));
    }
    if (fails && thread.dependency.does != no_use)
      thread.dependency.does = use_of_failed_swap(execution, thread, location);
    const bool is_private = is_unpublished(execution, thread);
    if (is_private) {
      execution.last_read = {.order = access.order};
    } else if (!access.writes || stored == old) {
      execution.last_read = {old, access.order, !access.writes && !spurious};
    } else {
      thread.sites_read = 0;
    }
    if (access.writes && !is_private) thread.published_top = thread.heap_top;

    if (distance > 0 && !access.writes)
      excuse_stale_poll(thread, atomics.store_at(location, distance - 1).time.slept);

    Store* made = atomics.perform(location, thread.actor, distance, access, stored);
    if (access.writes && distance == 0) write_memory(request, stored);
    if (access.writes && execution.symmetry.has_twins())
      execution.symmetry.note_pointer(request.address, static_cast<std::uint64_t>(stored));
    int number = -1;
    if (execution.tracer.is_on() && !request.has(flag::hidden)) {
      const Action looks = fails ? Action::cas_failed : Action::read;
      const Action changes = access.reads ? Action::update : Action::write;
      Event event = execution.tracer.event_of(thread, access.writes ? changes : looks);
      event.order = request.has(flag::is_volatile) ? Order::plain : access.order;
      event.value = static_cast<std::uint64_t>(access.reads ? old : stored);
      event.stored = static_cast<std::uint64_t>(stored);
      event.reads_from = access.reads ? source_event : -1;
      event.stale = distance > 0;
      event.spurious = spurious;
      number = execution.tracer.emit(std::move(event));
    }
    if (made != nullptr) {
      made->step = execution.step_number();
      made->event = number;
      if (access.order != Order::seq_cst) thread.actor.buffered = made->step;
      is_private || is_only_user(execution, thread) ? atomics.truncate(location, 1)
                                                    : bound_history(execution, location);
    }
    // Two threads may both raise a volatile flag, but not both change one variable.
    const AccessKind write = request.has(flag::is_volatile) && is_news ? AccessKind::volatile_write
                                                                       : AccessKind::atomic_write;
    execution.accesses.access_object(thread, access.writes ? write : AccessKind::atomic_read,
                                     number);
    port.answer.swapped = !fails;
    return old;
  }

 private:
  // One that lost its store to another would have written, had it gone first. That concerns only
  // the step that took the store, which for this reason also waits for reads.
  static Use use_of_failed_swap(Execution& execution, const Thread& thread, int location) {
    if (!execution.model.has(feature::history)) return reading;
    Use use = no_use;
    if (execution.model.fidelity == Fidelity::sampling) return use;
    execution.atomics.for_each_place(location, thread.actor, 0, [&](const Store& store, int, auto) {
      if (store.value == thread.request.expected) use = reading;
    });
    return use;
  }
} atomic_step;

constexpr class Fence final : public SimpleStep {
 public:
  constexpr Fence() : SimpleStep({.name = "fence"}) {}

  Intent intent(Execution& execution, Thread& /*thread*/) const override {
    if (!execution.threads.alone()) execution.model.require(feature::fences);
    return Intent::independent(Blocking::no, Ways::one);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    set_rules(execution);
    execution.atomics.fence(thread.actor, thread.request.order);
    execution.tracer.show(thread, Action::fence);
    return 0;
  }
} fence_step;

}  // namespace

const Handler& step::atomic = atomic_step;
const Handler& step::fence = fence_step;

// Allocations count as writes only with histories.
bool is_unpublished(const Execution& execution, const Thread& thread) {
  const Request& request = thread.request;
  return request.is(step::atomic) && thread.unpublished().contains(request.address) &&
         kind_of(request) != AtomicKind::weak_swap && execution.model.has(feature::history);
}

Answer perform_unchecked(const Request& request) {
  const Value old = read_memory(request);
  const bool writes = is_swap(request) ? old == request.expected : !is_load(request);
  if (writes) write_memory(request, combine(request, old));
  return {old, writes};
}

}  // namespace lifeguard::checker
