// Steps on atomics, volatiles and tallies. Memory always holds a location's newest value.
#include <bit>
#include <cstring>
#include <utility>

#include "checker/runtime/layout.hpp"
#include "checker/runtime/machine.hpp"
#include "checker/runtime/port.hpp"

namespace lifeguard::checker {
namespace {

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
    switch (request.op == Op::update ? Combine(request.other) : Combine::exchange) {
      case Combine::add:
        return old + request.operand;
      case Combine::subtract:
        return old - request.operand;
      case Combine::bit_and:
        return old & request.operand;
      case Combine::bit_or:
        return old | request.operand;
      case Combine::bit_xor:
        return old ^ request.operand;
      case Combine::nand:
        return ~(old & request.operand);
      default:
        return request.operand;
    }
  }();
  return with_integer(request, [&](auto narrow) -> Value { return decltype(narrow)(wide); });
}

}  // namespace

Answer perform_unchecked(const Request& request) {
  const Value old = read_memory(request);
  const bool writes =
      request.op == Op::compare_exchange ? old == request.expected : request.op != Op::load;
  if (writes) write_memory(request, combine(request, old));
  return {old, writes};
}

// Interleaving is exact while each shared location has only seq_cst operations, or only acquiring
// and releasing read-modify-writes, as a reference count does.
void Machine::classify_atomic(Thread& thread) {
  const Request& request = thread.request;
  const std::uintptr_t cell = request.address >> 3;
  if (state_.objects[thread.object].size != request.size) {
    const bool reusable = alone() || layout::in_stack(request.address, thread.id());
    for (const std::uintptr_t near : {cell & ~1UL, cell | 1}) {
      for (int at = first_in_bucket(near); at >= 0; at = state_.objects[at].next_in_bucket) {
        Object& other = state_.objects[at];
        if (other.size == 0 || other.address >= request.address + request.size ||
            request.address >= other.address + other.size) {
          continue;
        }
        if (!reusable) return give_up_on("atomic operations of different sizes on the same bytes");
        reset(other);
      }
    }
    state_.objects[thread.object].size = request.size;
  }
  if (alone()) return;

  const bool is_update = request.op == Op::update;
  const bool weak_failure =
      request.op == Op::compare_exchange && request.failure_order != Order::seq_cst;
  Usage::Entry flags = is_update ? 0 : Usage::loaded_or_stored;
  if (request.op != Op::load) flags |= Usage::modified;
  if (request.order != Order::seq_cst || weak_failure) {
    flags |= is_update && request.order == Order::acq_rel ? Usage::acq_rel_update
                                                          : Usage::weakly_ordered;
  }
  const Usage::Entry usage = usage_.note(cell, flags);
  const auto all = [&](Usage::Entry wanted) { return (usage & wanted) == wanted; };
  if (all(Usage::modified | Usage::weakly_ordered) ||
      all(Usage::acq_rel_update | Usage::loaded_or_stored)) {
    require(feature::history | feature::clocks);
  }
}

int Machine::open_location(const Thread& thread) {
  Object& object = state_.objects[thread.object];
  if (object.location < 0) object.location = atomics_.add_location(object.address);
  atomics_.rules = {has(feature::history) && !alone(), has(feature::fences)};
  atomics_.open(object.location, read_memory(thread.request));
  if (alone()) atomics_.truncate(object.location, 1);
  return object.location;
}

void Machine::atomic_options(const Thread& thread, std::uint32_t since,
                             std::vector<Option>& options) {
  const Request& request = thread.request;
  const bool only_newer = since != not_postponed && reads_history(thread);
  const bool may_fail = request.has(flag::weak) && state_.totals.spurious_left > 0;
  const AtomicAccess success{request.op != Op::store, request.op != Op::load, request.order};
  const AtomicAccess failure{true, false, request.failure_order};
  atomics_.for_each_place(
      open_location(thread), thread.actor, [&](const Store& store, int distance, auto permits) {
        if (only_newer && store.step <= since) return;
        const Option option = distance << option_index_shift | (distance > 0 ? stale_option : 0);
        const bool fails = request.op == Op::compare_exchange && store.value != request.expected;
        if (permits(fails ? failure : success)) options.push_back(option);
        if (!fails && may_fail && permits(failure)) options.push_back(option | spurious_option);
      });
}

Value Machine::atomic_step(Thread& thread, Option option) {
  const Request& request = thread.request;
  const int location = open_location(thread);
  const int distance = static_cast<int>(option >> option_index_shift);
  const Store& source = atomics_.store_at(location, distance);
  const Value old = source.value;
  const int source_event = source.event;
  const bool spurious = (option & spurious_option) != 0;
  const bool fails = request.op == Op::compare_exchange && (spurious || old != request.expected);
  const AtomicAccess access{request.op != Op::store, request.op != Op::load && !fails,
                            fails ? request.failure_order : request.order};
  const Value stored = combine(request, old);

  // A compare-and-swap that lost its store to another would have written, had it gone first.
  if (fails && has(feature::history) && fidelity_ == Fidelity::exhaustive) {
    atomics_.for_each_place(location, thread.actor, [&](const Store& store, int, auto) {
      if (store.value == request.expected) record_use(thread, writing);
    });
  }
  if (access.writes && stored != old) look_.reset();
  if (look_) {
    look_->order = !acquires(access.order)          ? Order::relaxed
                   : access.order == Order::seq_cst ? Order::seq_cst
                                                    : Order::acquire;
    look_->is_load = !access.writes && !spurious;
    look_->value = old;
  }
  Store* made = atomics_.perform(location, thread.actor, distance, access, stored);
  const bool in_place = request.has(flag::in_place);
  if (in_place) {
    in_place_ = {location, distance};
    if (access.reads && distance > 0) write_memory(request, old);
  } else if (access.writes && distance == 0) {
    write_memory(request, stored);
  }
  record_use(thread, access.writes ? writing : has(feature::history) ? no_use : reading);

  int number = -1;
  if (tracing() && !request.has(flag::hidden)) {
    const Action looks = fails ? Action::cas_failed : Action::read;
    const Action changes = access.reads ? Action::update : Action::write;
    Event event = event_of(thread, access.writes ? changes : looks);
    event.order = in_place ? Order::plain : access.order;
    event.value = static_cast<std::uint64_t>(access.reads ? old : stored);
    event.stored = static_cast<std::uint64_t>(stored);
    event.reads_from = access.reads ? source_event : -1;
    event.stale = distance > 0;
    event.spurious = spurious;
    if (in_place && access.writes && !event.stack.empty()) {
      number = events_;
      unfinished_write_ = std::move(event);
    } else {
      number = emit(std::move(event));
    }
  }
  if (made != nullptr) {
    made->step = step_number();
    made->event = number;
    if (!in_place) bound_history(location);
  }
  const AccessKind write = in_place ? AccessKind::volatile_write : AccessKind::atomic_write;
  access_object(thread, access.writes ? write : AccessKind::atomic_read, number);
  if (status_ != Status::running && unfinished_write_) {
    emit(*std::exchange(unfinished_write_, std::nullopt));
  }
  port.answer.succeeded = !fails;
  return old;
}

void Machine::bound_history(int location) {
  const Location& history = atomics_.state.locations[location];
  if (history.length < 2) return;
  constexpr int sampled_history = 8;
  // Read-modify-writes take the newest store, so nothing reads the past of a mere counter.
  const bool only_updated = (usage_.at(history.address >> 3) & Usage::loaded_or_stored) == 0;
  if (only_updated && fidelity_ != Fidelity::complete && !has(feature::fences)) {
    atomics_.truncate(location, 1);
  } else if (fidelity_ == Fidelity::sampling) {
    if (history.length == 2 * sampled_history) atomics_.truncate(location, sampled_history);
  } else if (history.length >= sampled_history && std::has_single_bit<unsigned>(history.length)) {
    readers_.clear();
    for (const Thread& each : state_.threads) {
      if (each.will_act()) readers_.push_back(clock_when_resumed(each));
    }
    atomics_.prune(location, readers_);
  }
}

// C programs use volatile for flags, so it counts as seq_cst. The hook only announces the access:
// a load finds its chosen value in memory, and a store's value is collected afterwards.
void Machine::finish_in_place(const Thread& thread) {
  const auto [location, distance] = *std::exchange(in_place_, std::nullopt);
  const Request& request = thread.request;
  if (request.op == Op::store) {
    const Value stored = atomics_.store_at(location, distance).value = read_memory(request);
    if (unfinished_write_) {
      unfinished_write_->value = static_cast<std::uint64_t>(stored);
      emit(*std::exchange(unfinished_write_, std::nullopt));
    }
  }
  if (distance > 0) write_memory(request, atomics_.store_at(location, 0).value);
}

Value Machine::tally(Thread& thread) {
  return static_cast<unsigned>(*pointer_to<int>(thread.request.address) +=
                               static_cast<int>(thread.request.operand));
}

}  // namespace lifeguard::checker
