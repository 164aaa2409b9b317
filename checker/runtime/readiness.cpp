// What each thread can do next, and which other operations its next one commutes with.
#include <algorithm>

#include "checker/runtime/layout.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::uintptr_t thread_table = phantom_lock;

Footprint footprint_of(std::uintptr_t address, Use use) {
  const std::uint64_t bit = bloom_bit(address);
  return {(use & reading) != 0 ? bit : 0, (use & writing) != 0 ? bit : 0};
}

bool may_block(Op op) {
  return op == Op::lock || op == Op::lock_shared || op == Op::sem_wait || op == Op::once_enter ||
         op == Op::park || op == Op::join || op == Op::exit || op == Op::hang;
}

bool is_atomic(Op op) { return op >= Op::load && op <= Op::compare_exchange; }

}  // namespace

void Machine::prepare(Thread& thread) {
  const Request& request = thread.request;
  const auto uses = [&](Use use, Use minds) {
    thread.object = object_at(request.op == Op::spawn ? thread_table : request.address);
    thread.use = use;
    thread.minds = minds;
  };
  thread.object = -1;
  thread.use = thread.minds = no_use;
  // With histories, a store only adds to what loads may read, so it never needs to wait.
  const bool history = has(feature::history);
  switch (request.op) {
    case Op::load:
      uses(history ? no_use : reading, writing);
      break;
    case Op::store:
      uses(writing, history ? no_use : any_use);
      break;
    case Op::update:
    case Op::compare_exchange:
      uses(writing, history ? writing : any_use);
      break;
    case Op::fence:
      if (!alone()) require(feature::fences);
      break;
    case Op::lock:
    case Op::lock_shared:
      if (request.has(flag::attempt)) {
        if (!alone()) require(feature::attempts);
        uses(any_use, any_use);
      } else {
        request.op == Op::lock ? uses(writing, any_use) : uses(reading, writing);
      }
      break;
    case Op::unlock:
      uses(writing, has(feature::attempts) ? reading : no_use);
      if (state_.objects[thread.object].owner < 0) thread.use = reading;
      break;
    case Op::enqueue:
    case Op::sem_post:
      uses(reading, writing);
      break;
    case Op::park:
      if (thread.queue >= 0) uses(no_use, writing);
      break;
    case Op::once_enter:
      *pointer_to<const char>(request.address) != 0 ? uses(reading, no_use)
                                                    : uses(writing, any_use);
      break;
    case Op::once_leave:
      uses(writing, no_use);
      break;
    case Op::notify:
    case Op::sem_wait:
    case Op::sem_value:
    case Op::spawn:
    case Op::tally:
    case Op::touch:
      uses(writing, any_use);
      break;
    default:
      break;
  }
  if (is_atomic(request.op)) classify_atomic(thread);
  describe_operation(thread);
}

inline void Machine::describe_operation(Thread& thread) {
  const Request& request = thread.request;
  const std::uintptr_t address = thread.object < 0 ? 0 : state_.objects[thread.object].address;
  Operation& operation = thread.operation;
  // Only an offset in a page is the same in every run of a shared library.
  operation.site = request.site >> 32 == 0 ? request.site : request.site % 4096;
  operation.kind = static_cast<std::uint8_t>(request.op);
  operation.object = thread.minds != no_use || request.op == Op::store ? address : 0;
  if (request.op == Op::fence) operation.object = phantom_queue;
  operation.read_only = (thread.use & writing) == 0;
  operation.branches = request.op == Op::choose || request.op == Op::notify;
  operation.deviates = (is_atomic(request.op) && has(feature::history)) ||
                       request.has(flag::weak) || request.op == Op::read_clock ||
                       (request.op == Op::park && thread.queue >= 0);
  thread.never_blocks = !may_block(request.op) || (request.op == Op::park && thread.queue < 0);
  operation.yields = request.op == Op::yield;
  operation.silent = request.op == Op::start || request.op == Op::finish ||
                     (request.op == Op::unlock && thread.relock >= 0) ||
                     (request.op == Op::park && thread.queue < 0);
  if (fidelity_ == Fidelity::sampling) return;

  operation.touches = footprint_of(address, thread.use);
  // A waiter that may wake by itself is a rival of every notification, which would forestall that.
  const bool may_wake = request.op != Op::park || request.has(flag::timed) ||
                        (request.has(flag::spurious) && state_.totals.spurious_left > 0);
  if (thread.queue >= 0 && may_wake) {
    operation.touches |= footprint_of(state_.objects[thread.queue].address, reading);
  }
  operation.waits_for.objects = footprint_of(address, thread.minds);
  // To show a race on its latest accesses, the thread must stay here while others catch up.
  operation.waits_for.data = {thread.exposed.writes, thread.exposed.reads | thread.exposed.writes};
}

void Machine::record_use(const Thread& thread, Use use) {
  // Nothing is concurrent with a thread that is alone.
  if (use == no_use || alone() || fidelity_ == Fidelity::sampling) return;
  Object& object = state_.objects[thread.object];
  if ((use & reading) != 0) object.last_read = step_number();
  if ((use & writing) != 0) object.last_write = step_number();
  effects_.objects |= footprint_of(object.address, use);
}

bool Machine::can_take(const Thread& thread) const {
  const Request& request = thread.request;
  const Object& object = state_.objects[thread.object];
  switch (request.op) {
    case Op::lock:
      return object.holds == 0 || (object.owner == thread.id() && request.has(flag::recursive));
    case Op::sem_wait:
      return *pointer_to<const int>(request.address) > 0;
    default:
      return object.owner < 0;
  }
}

Readiness Machine::readiness_of(const Thread& thread) const {
  const int id = thread.id();
  if (!thread.will_act()) return Readiness::blocked;
  const Request& request = thread.request;
  switch (request.op) {
    case Op::lock:
    case Op::lock_shared:
    case Op::sem_wait:
    case Op::once_enter:
      if (can_take(thread)) return Readiness::ready;
      if (request.has(flag::timed)) return Readiness::timeout;
      if (request.has(flag::error_checking) && state_.objects[thread.object].owner == id) break;
      return request.has(flag::attempt) ? Readiness::ready : Readiness::blocked;
    case Op::park:
      if (thread.queue < 0) break;
      if (request.has(flag::timed)) return Readiness::timeout;
      return request.has(flag::spurious) && state_.totals.spurious_left > 0 ? Readiness::spurious
                                                                            : Readiness::blocked;
    case Op::join:
      if (state_.threads[request.other].phase == Phase::live) return Readiness::blocked;
      break;
    default:
      break;
  }
  return Readiness::ready;
}

void Machine::movable(std::vector<int>& ready, std::vector<int>& waiting) const {
  ready.clear();
  waiting.clear();
  for (const Thread& thread : state_.threads) {
    const Readiness now = readiness(thread.id());
    if (now != Readiness::blocked)
      (now == Readiness::ready ? ready : waiting).push_back(thread.id());
  }
}

bool Machine::reads_history(const Thread& thread) const {
  return has(feature::history) && is_atomic(thread.request.op) && thread.request.op != Op::store;
}

bool Machine::still_postponed(const Thread& thread, std::uint32_t since) const {
  if (since == not_postponed || reads_history(thread)) return false;
  // A notification ends the wait that was put off.
  if (thread.request.op == Op::park && thread.waker >= 0) return thread.woken_at <= since;
  if (thread.object < 0) return true;
  const Object& object = state_.objects[thread.object];
  return !((thread.minds & reading) != 0 && object.last_read > since) &&
         !((thread.minds & writing) != 0 && object.last_write > since);
}

void Machine::options(int id, std::uint32_t since, std::vector<Option>& options) {
  options.clear();
  const Thread& thread = state_.threads[id];
  const Request& request = thread.request;
  const Readiness ready = readiness(id);
  if (ready == Readiness::blocked || still_postponed(thread, since)) return;
  if (is_atomic(request.op)) return atomic_options(thread, since, options);

  int ways = ready == Readiness::spurious ? 0 : 1;
  if (request.op == Op::choose) ways = std::max(1, static_cast<int>(request.operand));
  if (request.op == Op::notify && !request.has(flag::all)) {
    const auto waits = [&](const Thread& each) { return each.queue == thread.object; };
    ways = std::max<int>(1, std::ranges::count_if(state_.threads, waits));
  }
  for (int way = 0; way < ways; ++way) options.push_back(way << option_index_shift);
  const bool may_wake = request.op == Op::park && thread.queue >= 0 && request.has(flag::spurious);
  if (state_.totals.spurious_left > 0 && (may_wake || may_stall(thread))) {
    options.push_back(spurious_option);
  }
}

// A hint outlives backtracking: it is right exactly when its object still exists in this bucket.
int Machine::first_in_bucket(std::uintptr_t cell) const {
  const std::size_t bucket = Usage::index_of(cell);
  const int hint = bucket_hints_[bucket];
  const bool valid = hint < std::ssize(state_.objects) &&
                     Usage::index_of(state_.objects[hint].address >> 3) == bucket;
  return valid ? hint : -1;
}

int Machine::object_at(std::uintptr_t address) {
  const std::uintptr_t cell = address >> 3;
  int* link = &bucket_hints_[Usage::index_of(cell)];
  for (int at = first_in_bucket(cell); at >= 0; at = *link) {
    if (state_.objects[at].address == address) return at;
    link = &state_.objects[at].next_in_bucket;
  }
  const int made = *link = static_cast<int>(state_.objects.size());
  state_.objects.push_back({.address = address});
  if ((address & phantom_bits) == 0) usage_.note(cell, Usage::holds_object);
  return made;
}

void Machine::reset(Object& object) {
  if (object.location >= 0) atomics_.close(object.location);
  object.released = object.released_by_readers = {};
  object.time = object.holds = object.size = 0;
  object.owner = -1;
}

}  // namespace lifeguard::checker
