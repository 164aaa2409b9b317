// Steps on locks, wait queues, semaphores and once-flags.
#include <algorithm>
#include <cerrno>

#include "checker/runtime/layout.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {

void Machine::acquire_from(const Object& object, Thread& thread) {
  thread.actor.now |= object.released;
  thread.actor.time = std::max(thread.actor.time, object.time);
}

void Machine::release_to(Object& object, const Thread& thread) {
  object.released |= thread.actor.now;
  object.time = std::max(object.time, thread.actor.time);
}

// A try or timed operation that finds its object taken.
Value Machine::give_up(Thread& thread) {
  const Request& request = thread.request;
  if (!alone()) require(feature::clocks);
  if (request.has(flag::timed)) time_out(thread);
  access_object(thread, AccessKind::atomic_read, show(thread, Action::lock_failed));
  if (request.has(flag::timed)) return ETIMEDOUT;
  if (request.op == Op::sem_wait) return EAGAIN;
  return request.has(flag::attempt) ? EBUSY : EDEADLK;
}

Value Machine::lock(Thread& thread) {
  const Request& request = thread.request;
  begin_timed_wait(thread);
  if (!can_take(thread)) return give_up(thread);
  Object& object = state_.objects[thread.object];
  acquire_from(object, thread);
  ++object.holds;
  thread.relock = -1;
  const bool exclusive = request.op == Op::lock;
  if (exclusive) {
    thread.actor.now |= object.released_by_readers;
    object.released = object.released_by_readers = {};
    object.owner = static_cast<std::int16_t>(thread.id());
  }
  access_object(thread, AccessKind::atomic_read,
                show(thread, exclusive ? Action::lock : Action::lock_shared));
  // Spin locks may be only 4-aligned.
  if (exclusive && (request.address & (phantom_bits | 7)) == 0) {
    thread.guard = request.address;
    thread.user = Usage::user_of(thread.id(), request.address);
  }
  return 0;
}

Value Machine::unlock(Thread& thread) {
  thread.user = Usage::user_of(thread.id(), 0);
  const int event = show(thread, Action::unlock);
  access_object(thread, AccessKind::atomic_read, event);
  Object& object = state_.objects[thread.object];
  if (object.holds == 0 || (object.owner >= 0 && object.owner != thread.id())) {
    if (!thread.request.has(flag::error_checking | flag::recursive)) {
      fail("misuse", "a thread unlocks a mutex that it does not hold", event);
    }
    return EPERM;
  }
  --object.holds;
  if (object.owner < 0) {
    object.released_by_readers |= thread.actor.now;
    object.time = std::max(object.time, thread.actor.time);
  } else if (object.holds == 0) {
    object.owner = -1;
    release_to(object, thread);
  }
  return 0;
}

void Machine::enqueue(Thread& thread) {
  const Request& request = thread.request;
  thread.queue = thread.object;
  thread.waker = -1;
  thread.relock = request.other == 0 ? -1 : object_at(request.other);
  access_object(thread, AccessKind::atomic_read, show(thread, Action::wait));
}

// The waiter does not touch the condition variable again: it may be destroyed once notified.
Value Machine::park(Thread& thread, Option option) {
  begin_timed_wait(thread);
  const bool notified = thread.queue < 0;
  const bool spurious = (option & spurious_option) != 0;
  if (!notified) record_use(thread, reading);
  if (tracing()) {
    Event event = event_of(thread, notified || spurious ? Action::woken : Action::timeout);
    event.other = thread.waker;
    event.spurious = spurious;
    emit(std::move(event));
  }
  thread.queue = thread.waker = -1;
  if (notified || spurious) return 0;
  time_out(thread);
  return ETIMEDOUT;
}

Value Machine::notify(Thread& thread, Option option) {
  const bool all = thread.request.has(flag::all);
  int skip = static_cast<int>(option >> option_index_shift);
  int woken = 0;
  int last = -1;
  for (Thread& waiter : state_.threads) {
    if (waiter.queue != thread.object || skip-- > 0) continue;
    if (thread.request.other != 0 && thread.request.other != slots_[waiter.id()].handle) continue;
    waiter.queue = -1;
    waiter.waker = thread.id();
    waiter.woken_at = step_number();
    waiter.actor.now |= thread.actor.now;
    waiter.actor.time = std::max(waiter.actor.time, thread.actor.time);
    if (waiter.request.op == Op::park) prepare(waiter);
    ++woken;
    last = waiter.id();
    if (!all) break;
  }
  access_object(thread, AccessKind::atomic_read,
                show(thread, all ? Action::notify_all : Action::notify_one, woken, last));
  return woken;
}

Value Machine::semaphore_step(Thread& thread) {
  const Request& request = thread.request;
  Object& object = state_.objects[thread.object];
  int& count = *pointer_to<int>(request.address);
  Action action = Action::read;
  if (request.op == Op::sem_post) {
    release_to(object, thread);
    ++count;
    action = Action::sem_post;
  } else if (request.op == Op::sem_wait) {
    begin_timed_wait(thread);
    if (count == 0) return give_up(thread);
    acquire_from(object, thread);
    --count;
    action = Action::sem_wait;
  } else if (!alone()) {
    require(feature::clocks);
  }
  access_object(thread, AccessKind::atomic_read, show(thread, action, count));
  return request.op == Op::sem_value ? count : 0;
}

Value Machine::once_step(Thread& thread) {
  const Request& request = thread.request;
  Object& object = state_.objects[thread.object];
  char& done = *pointer_to<char>(request.address);
  const bool entering = request.op == Op::once_enter;
  if (entering) {
    acquire_from(object, thread);
  } else {
    release_to(object, thread);
    done = static_cast<char>(request.operand);
  }
  const bool initialises = entering && done == 0;
  object.owner = static_cast<std::int16_t>(initialises ? thread.id() : -1);
  access_object(thread, AccessKind::atomic_read, -1);
  return initialises ? 1 : 0;
}

void Machine::touch(Thread& thread) {
  Object& object = state_.objects[thread.object];
  const Order order = thread.request.order;
  if (acquires(order)) acquire_from(object, thread);
  if (releases(order)) release_to(object, thread);
  if (order != Order::acq_rel && !alone()) require(feature::clocks);
}

Value Machine::destroy(Thread& thread, std::uintptr_t address) {
  const int object = object_at(address);
  if (std::ranges::any_of(state_.threads,
                          [&](const Thread& each) { return each.queue == object; })) {
    fail_here(thread, "misuse", "a condition variable is destroyed while a thread waits on it");
  }
  return 0;
}

}  // namespace lifeguard::checker
