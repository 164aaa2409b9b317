// Mutexes, read-write locks and spin locks.
#include "checker/hooks/threads/locks.hpp"

#include <utility>

#include "checker/hooks/threads/lifecycle.hpp"

namespace lifeguard::checker {
namespace {

// glibc's static initialisers put a kind in a mutex's third word, and in a read-write lock's
// seventh.
constexpr Lifecycle<pthread_mutex_t> mutexes("a mutex", 3, true);
constexpr Lifecycle<pthread_rwlock_t> read_write_locks("a read-write lock", 4, true);

constexpr int robust_kind = 16;

// In a robust mutex's count.
enum Health : unsigned { consistent, owner_died, not_recoverable };

// A list through the mutexes themselves, as in glibc.
thread_local pthread_mutex_t* robust_mutexes_held = nullptr;

pthread_mutex_t*& next_held(pthread_mutex_t* mutex) {
  return reinterpret_cast<pthread_mutex_t*&>(mutex->__data.__list.__next);
}
// 0 if it has none. Like a thread's priority, it changes no schedule.
int& ceiling_of(pthread_mutex_t* mutex) { return mutex->__data.__owner; }
bool is_robust(const pthread_mutex_t* mutex) { return (mutex->__data.__kind & robust_kind) != 0; }

int after_robust_lock(pthread_mutex_t* mutex, std::uintptr_t site) {
  if (mutex->__data.__count == not_recoverable) {
    step_on(step::unlock, mutex, site);
    return ENOTRECOVERABLE;
  }
  if (mutex->__data.__nusers++ == 0) next_held(mutex) = std::exchange(robust_mutexes_held, mutex);
  return mutex->__data.__count == owner_died ? EOWNERDEAD : 0;
}

void before_robust_unlock(pthread_mutex_t* mutex) {
  pthread_mutex_t** link = &robust_mutexes_held;
  while (*link != nullptr && *link != mutex) link = &next_held(*link);
  if (*link == nullptr || --mutex->__data.__nusers != 0) return;
  *link = std::exchange(next_held(mutex), nullptr);
  if (mutex->__data.__count == owner_died) mutex->__data.__count = not_recoverable;
}

int lock_for(const Handler& reading_or_writing, pthread_rwlock_t* lock, Deadline deadline,
             std::uintptr_t site) {
  read_write_locks.check(lock, site);
  const bool is_try = deadline.flags == flag::attempt;
  const bool writes = &reading_or_writing == &step::lock;
  const bool prefers_writers =
      lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP && !(writes && is_try);
  if (deadline.error != 0) return deadline.error;
  if (prefers_writers && writes) step_on(step::announce_writer, lock, site);
  return step_until(reading_or_writing, lock, site,
                    flag::error_checking | (prefers_writers ? flag::prefers_writers : 0), deadline);
}

int unlock_as(std::uint32_t role, pthread_rwlock_t* lock, std::uintptr_t site) {
  read_write_locks.check(lock, site);
  return step_on(step::unlock, lock, site, role);
}

}  // namespace

void reject_stamp(const char* what, std::uintptr_t stamp, std::uintptr_t site) {
  const char* problem = stamp == Lifecycle<int>::destroyed_stamp ||
                                stamp == (__lifeguard_junk ^ destroyed_bit * 0x0101010101010101)
                            ? "is used after it was destroyed"
                        : layout::in_slots(stamp) || image().program.contains(stamp)
                            ? "is used that was copied or moved from another place"
                            : "is used that was never initialised";
  fail_thread(FailureKind::misuse, formatted("%s %s", what, problem), site);
}

int step_until(const Handler& handler, const volatile void* object, std::uintptr_t site,
               std::uint32_t flags, Deadline deadline) {
  if (deadline.error != 0)
    return step_on(handler, object, site, flags | flag::attempt) == 0 ? 0 : deadline.error;
  return step_on(handler, object, site, flags | deadline.flags, deadline.time);
}

std::uint32_t flags_of(const pthread_mutex_t* mutex, std::uintptr_t site) {
  mutexes.check(mutex, site);
  const int type = mutex->__data.__kind & 3;
  return type == PTHREAD_MUTEX_RECURSIVE    ? flag::recursive
         : type == PTHREAD_MUTEX_ERRORCHECK ? flag::error_checking
                                            : 0;
}

int lock_mutex(pthread_mutex_t* mutex, Deadline deadline, std::uintptr_t site) {
  const int error = step_until(step::lock, mutex, site, flags_of(mutex, site), deadline);
  return error == 0 && is_robust(mutex) ? after_robust_lock(mutex, site) : error;
}

void before_wait_with(pthread_mutex_t* mutex) {
  if (is_robust(mutex)) before_robust_unlock(mutex);
}

int lock_after_wait(pthread_mutex_t* mutex, std::uint32_t flags, std::uintptr_t site) {
  step_on(step::lock, mutex, site, flags);
  return is_robust(mutex) ? after_robust_lock(mutex, site) : 0;
}

int unlock_mutex(pthread_mutex_t* mutex, std::uintptr_t site) {
  const std::uint32_t flags = flags_of(mutex, site);
  if (!is_robust(mutex)) return step_on(step::unlock, mutex, site, flags);
  before_robust_unlock(mutex);
  return step_on(step::unlock, mutex, site, flags | flag::error_checking);
}

void abandon_robust_mutexes() {
  while (pthread_mutex_t* mutex = robust_mutexes_held) {
    robust_mutexes_held = std::exchange(next_held(mutex), nullptr);
    mutex->__data.__count = owner_died;
    for (unsigned holds = std::exchange(mutex->__data.__nusers, 0); holds > 0; --holds)
      step_on(step::unlock, mutex, 0);
  }
}

LIFEGUARD_HOOK int pthread_mutex_init(pthread_mutex_t* mutex,
                                      const pthread_mutexattr_t* attributes) noexcept {
  mutexes.initialise(mutex, LIFEGUARD_SITE);
  if (attributes == nullptr) return 0;
  use_attributes(attributes);
  int robustness = 0;
  pthread_mutexattr_gettype(attributes, &mutex->__data.__kind);
  pthread_mutexattr_getrobust(attributes, &robustness);
  if (robustness == PTHREAD_MUTEX_ROBUST) mutex->__data.__kind |= robust_kind;
  int protocol = 0;
  pthread_mutexattr_getprotocol(attributes, &protocol);
  if (protocol == PTHREAD_PRIO_PROTECT)
    pthread_mutexattr_getprioceiling(attributes, &ceiling_of(mutex));
  return 0;
}
LIFEGUARD_HOOK int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  return mutexes.destroy(mutex, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  const std::uint32_t flags = flags_of(mutex, LIFEGUARD_SITE);
  return is_robust(mutex) ? lock_mutex(mutex, {}, LIFEGUARD_SITE)
                          : step_on(step::lock, mutex, LIFEGUARD_SITE, flags);
}
LIFEGUARD_HOOK int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return lock_mutex(mutex, {.flags = flag::attempt}, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  return lock_mutex(mutex, deadline_at(CLOCK_REALTIME, time), LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                           const timespec* time) noexcept {
  return lock_mutex(mutex, deadline_at(clock, time), LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  return unlock_mutex(mutex, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, pthread_mutex_consistent, (pthread_mutex_t * mutex)) {
  if (!is_robust(mutex) || mutex->__data.__count != owner_died) return EINVAL;
  mutex->__data.__count = consistent;
  return 0;
}

LIFEGUARD_MODEL(int, pthread_mutex_getprioceiling, (pthread_mutex_t * mutex, int* ceiling)) {
  mutexes.check(mutex, LIFEGUARD_SITE);
  if (ceiling_of(mutex) == 0) return EINVAL;
  touch(&ceiling_of(mutex), Order::relaxed, LIFEGUARD_SITE);
  write_value(ceiling, ceiling_of(mutex));
  return 0;
}

LIFEGUARD_MODEL(int, pthread_mutex_setprioceiling,
                (pthread_mutex_t * mutex, int ceiling, int* old)) {
  if (ceiling_of(mutex) == 0 || ceiling < sched_get_priority_min(SCHED_FIFO) ||
      ceiling > sched_get_priority_max(SCHED_FIFO))
    return EINVAL;
  // A thread that holds an error-checking mutex need not take it.
  const bool locked = lock_mutex(mutex, {}, LIFEGUARD_SITE) == 0;
  model_pthread_mutex_getprioceiling(mutex, old);
  ceiling_of(mutex) = ceiling;
  return locked ? unlock_mutex(mutex, LIFEGUARD_SITE) : 0;
}

LIFEGUARD_HOOK int pthread_rwlock_init(pthread_rwlock_t* lock,
                                       const pthread_rwlockattr_t* attributes) noexcept {
  read_write_locks.initialise(lock, LIFEGUARD_SITE);
  use_attributes(attributes);
  int kind = 0;
  if (attributes != nullptr) pthread_rwlockattr_getkind_np(attributes, &kind);
  lock->__data.__flags = kind;
  return 0;
}
LIFEGUARD_HOOK int pthread_rwlock_destroy(pthread_rwlock_t* lock) noexcept {
  return read_write_locks.destroy(lock, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  return unlock_as(0, lock, LIFEGUARD_SITE);
}

// The pass puts these in place of std::shared_mutex's two unlocks, which POSIX cannot tell apart.
LIFEGUARD_HOOK void __lifeguard_unlock_as_reader(pthread_rwlock_t* lock) noexcept {
  unlock_as(flag::as_reader, lock, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK void __lifeguard_unlock_as_writer(pthread_rwlock_t* lock) noexcept {
  unlock_as(flag::as_writer, lock, LIFEGUARD_SITE);
}

#define LIFEGUARD_RWLOCK(mode, handler)                                                  \
  LIFEGUARD_HOOK int pthread_rwlock_##mode(pthread_rwlock_t* lock) noexcept {            \
    return lock_for(handler, lock, {}, LIFEGUARD_SITE);                                  \
  }                                                                                      \
  LIFEGUARD_HOOK int pthread_rwlock_try##mode(pthread_rwlock_t* lock) noexcept {         \
    return lock_for(handler, lock, {.flags = flag::attempt}, LIFEGUARD_SITE);            \
  }                                                                                      \
  LIFEGUARD_HOOK int pthread_rwlock_timed##mode(pthread_rwlock_t* lock,                  \
                                                const timespec* time) noexcept {         \
    return lock_for(handler, lock, deadline_at(CLOCK_REALTIME, time), LIFEGUARD_SITE);   \
  }                                                                                      \
  LIFEGUARD_HOOK int pthread_rwlock_clock##mode(pthread_rwlock_t* lock, clockid_t clock, \
                                                const timespec* time) noexcept {         \
    return lock_for(handler, lock, deadline_at(clock, time), LIFEGUARD_SITE);            \
  }
LIFEGUARD_RWLOCK(rdlock, step::lock_shared)
LIFEGUARD_RWLOCK(wrlock, step::lock)

// A spin lock has no room for a stamp, so its one int says that it is in service.
constexpr int spin_lock_in_service = 1;

static int step_on_spin_lock(const Handler& handler, pthread_spinlock_t* lock, std::uint32_t flags,
                             std::uintptr_t site) {
  if (*lock != spin_lock_in_service) {
    log_read(lock, 1);
    fail_thread(FailureKind::misuse,
                "a spin lock is used that was never initialised, or has been destroyed", site);
  }
  return step_on(handler, lock, site, flags);
}

LIFEGUARD_MODEL(int, pthread_spin_init, (pthread_spinlock_t * lock)) {
  write_value(lock, spin_lock_in_service);
  return 0;
}
LIFEGUARD_MODEL(int, pthread_spin_destroy, (pthread_spinlock_t * lock)) {
  if (ask(service::is_in_use, {.address = address_of(lock)}) != 0)
    fail_thread(FailureKind::misuse, "a spin lock is destroyed while it is held", LIFEGUARD_SITE);
  write_value(lock, 0);
  return 0;
}
LIFEGUARD_MODEL(int, pthread_spin_lock, (pthread_spinlock_t * lock)) {
  return step_on_spin_lock(step::lock, lock, 0, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, pthread_spin_trylock, (pthread_spinlock_t * lock)) {
  return step_on_spin_lock(step::lock, lock, flag::attempt, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, pthread_spin_unlock, (pthread_spinlock_t * lock)) {
  return step_on_spin_lock(step::unlock, lock, 0, LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
