// Mutexes and read-write locks.
#include <cerrno>

#include "checker/machine/step.hpp"
#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

class Locking final : public OneWayStep {
 public:
  constexpr Locking(std::string_view name, Action action)
      : OneWayStep({.name = name, .when_stuck = action, .publishes = action != Action::lock}) {}

  // An attempt sees whether the lock is held, so it matters when that is released.
  Intent intent(Execution& execution, Thread& thread) const override {
    const Request& request = thread.request;
    if (request.has(flag::attempt)) {
      if (!execution.threads.alone()) execution.model.require(feature::attempts);
      return {request.address, any_use, any_use, Blocking::maybe, Ways::one};
    }
    return is_exclusive() ? Intent(request.address, writing, any_use, Blocking::maybe, Ways::one)
                          : Intent(request.address, reading, writing, Blocking::maybe, Ways::one);
  }

  Readiness readiness(const Execution& execution, const Thread& thread) const override {
    const SyncObject& lock = execution.objects.of(thread);
    return can_take(lock, thread) || is_refused(lock, thread) ? Readiness::ready
                                                              : readiness_to_give_up(thread);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    const Request& request = thread.request;
    SyncObject& lock = execution.objects.of(thread);
    if (is_exclusive() && request.has(flag::prefers_writers)) --lock.waiting_writers;
    if (!can_take(lock, thread)) {
      const bool is_try = request.has(flag::attempt) && !request.has(flag::timed);
      const int error =
          is_refused(lock, thread) && !is_try ? EDEADLK : give_up(execution, thread, EBUSY);
      execution.accesses.access_object(thread, AccessKind::atomic_read,
                                       execution.tracer.show(thread, Action::lock_failed));
      return error;
    }
    lock.hand_to(thread);
    ++lock.holds;
    lock.locked_at = request.site;
    thread.relock = -1;
    if (request.has(flag::hidden)) ++thread.hidden_locks;
    if (is_exclusive()) {
      thread.actor.now |= lock.released_by_readers;
      lock.released = lock.released_by_readers = {};
      lock.owner = static_cast<std::int16_t>(thread.id());
    } else if (const auto free = std::ranges::find(thread.read_locks, -1);
               free != thread.read_locks.end()) {
      *free = thread.dependency.object;
    } else {
      ++thread.more_read_locks;
    }
    const int event = execution.tracer.show(thread, manner.when_stuck);
    execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    // POSIX allows it. C++ does not, as it deadlocks wherever a waiting writer holds readers back.
    if (!is_exclusive() && !request.has(flag::attempt) &&
        std::ranges::count(thread.read_locks, thread.dependency.object) > 1 &&
        in_library_header(request.site)) {
      execution.conclusion.fail({FailureKind::misuse},
                                "a thread calls lock_shared() on a mutex that it holds", event);
    }
    if (is_exclusive() && Usage::can_guard(request.address)) {
      thread.guard = request.address;
      thread.user = Usage::user_of(thread.id(), request.address);
    }
    return 0;
  }

 private:
  bool is_exclusive() const { return manner.when_stuck == Action::lock; }

  bool can_take(const SyncObject& lock, const Thread& thread) const {
    const Request& request = thread.request;
    if (!is_exclusive())
      return lock.owner < 0 && (lock.waiting_writers == 0 || !request.has(flag::prefers_writers));
    return lock.holds == 0 || (lock.owner == thread.id() && request.has(flag::recursive));
  }

  static bool is_refused(const SyncObject& lock, const Thread& thread) {
    return thread.request.has(flag::error_checking) && lock.owner == thread.id();
  }
};

constexpr Locking lock_step("lock", Action::lock);
constexpr Locking lock_shared_step("lock shared", Action::lock_shared);

constexpr class AnnounceWriter final : public SimpleStep {
 public:
  constexpr AnnounceWriter() : SimpleStep({.name = "announce"}) {}

  Intent intent(Execution& /*execution*/, Thread& thread) const override {
    return uses(thread.request.address, writing, any_use);
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    ++execution.objects.of(thread).waiting_writers;
    return 0;
  }
} announce_writer_step;

constexpr class Unlock final : public SimpleStep {
 public:
  constexpr Unlock() : SimpleStep({.name = "unlock"}) {}

  // Whoever waits for the lock can only go later, so an unlock conflicts only with attempts.
  Intent intent(Execution& execution, Thread& thread) const override {
    const std::uintptr_t address = thread.request.address;
    const bool is_shared = execution.objects[execution.objects.at(address)].owner < 0;
    Intent intent = uses(address, is_shared ? reading : writing,
                         execution.model.has(feature::attempts) ? reading : no_use);
    intent.silent = thread.relock >= 0;
    return intent;
  }

  Value perform(Execution& execution, Thread& thread, Option /*option*/) const override {
    const Request& request = thread.request;
    thread.user = Usage::user_of(thread.id(), 0);
    const int event = execution.tracer.show(thread, Action::unlock);
    execution.accesses.access_object(thread, AccessKind::atomic_read, event);
    SyncObject& lock = execution.objects.of(thread);
    if (lock.holds == 0 ||
        (lock.owner >= 0 ? lock.owner != thread.id() : !gives_up_read_lock(thread))) {
      // POSIX answers with an error for a recursive mutex, which C++ has no way to pass on.
      if (!request.has(flag::error_checking) &&
          (!request.has(flag::recursive) || in_library_header(request.site))) {
        execution.conclusion.fail({FailureKind::misuse},
                                  "a thread unlocks a mutex that it does not hold", event);
      }
      return EPERM;
    }
    if (request.has(lock.owner < 0 ? flag::as_writer : flag::as_reader)) {
      execution.conclusion.fail({FailureKind::misuse},
                                lock.owner < 0 ? "a thread calls unlock() after lock_shared()"
                                               : "a thread calls unlock_shared() after lock()",
                                event);
      return EPERM;
    }
    --lock.holds;
    if (request.has(flag::hidden)) --thread.hidden_locks;
    if (lock.owner < 0) {
      lock.released_by_readers |= thread.actor.now;
      lock.time |= thread.actor.time;
    } else if (lock.holds == 0) {
      lock.owner = -1;
      lock.take_from(thread);
    }
    return 0;
  }

 private:
  static bool gives_up_read_lock(Thread& thread) {
    const auto held = std::ranges::find(thread.read_locks, thread.dependency.object);
    if (held != thread.read_locks.end()) *held = -1;
    return held != thread.read_locks.end() ||
           (thread.more_read_locks > 0 && thread.more_read_locks-- > 0);
  }
} unlock_step;

}  // namespace

const Handler& step::lock = lock_step;
const Handler& step::lock_shared = lock_shared_step;
const Handler& step::announce_writer = announce_writer_step;
const Handler& step::unlock = unlock_step;

}  // namespace lifeguard::checker
