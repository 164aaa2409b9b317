// Mutexes, read-write locks, spin locks, condition variables, barriers and semaphores.
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <cstring>

#include "checker/hooks/cancellation.hpp"
#include "checker/hooks/hook.hpp"
#include "checker/hooks/locks.hpp"

namespace lifeguard::checker {
namespace {

constexpr int destroyed = -1;  // As a mutex's kind, as in glibc.

std::uint16_t kind_of(const pthread_mutex_t* mutex) {
  if (mutex->__data.__kind == destroyed && port.simulating) {
    fail_thread("misuse", "a mutex is used after pthread_mutex_destroy()", 0);
  }
  switch (mutex->__data.__kind & 3) {
    case PTHREAD_MUTEX_RECURSIVE:
      return flag::recursive;
    case PTHREAD_MUTEX_ERRORCHECK:
      return flag::error_checking;
    default:
      return 0;
  }
}

// A timed operation may give up at any moment, so it is an attempt that also moves the clock.
[[gnu::always_inline]] inline int step_on(Op op, const volatile void* object, std::uintptr_t site,
                                          std::uint16_t flags = 0,
                                          const timespec* deadline = nullptr) {
  if (!is_checked(site)) return 0;
  if (deadline != nullptr) flags |= flag::attempt | flag::timed;
  return static_cast<int>(ask({.op = op,
                               .flags = flags,
                               .site = site,
                               .address = probed(object),
                               .deadline = deadline == nullptr ? 0 : nanoseconds_in(*deadline)}));
}

// The write makes a new object of it, and races with any use that is not ordered before.
template <class T>
int renew(T* object) {
  log_write(object, 1);
  std::memset(const_cast<std::remove_volatile_t<T>*>(object), 0, sizeof *object);
  return 0;
}

int with_errno(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

// Where threads get cancelled, a semaphore's waiters stand in a queue, from which they can be
// woken.
void take_cancellably(sem_t* semaphore, std::uintptr_t site) {
  const std::uintptr_t address = probed(semaphore);
  cancellation_point(site);
  for (;;) {
    step_on_phantom(Op::lock, address, site);
    if (*pointer_to<const int>(address) > 0 &&
        step_on(Op::sem_wait, semaphore, site, flag::attempt) == 0)
      break;
    if (wait_cancellably({address, address | phantom_lock, site, 0, flag::hidden}) == ECANCELED) {
      end_cancelled_thread();
    }
  }
  step_on_phantom(Op::unlock, address, site);
}

void post_to_cancellable(sem_t* semaphore, std::uintptr_t site) {
  step_on_phantom(Op::lock, address_of(semaphore), site);
  step_on(Op::notify, semaphore, site, flag::all | flag::hidden);
  step_on(Op::sem_post, semaphore, site);
  step_on_phantom(Op::unlock, address_of(semaphore), site);
}

struct Barrier {
  unsigned expected;
  unsigned arrived;
};

}  // namespace

int lock_mutex(pthread_mutex_t* mutex, std::uint16_t flags, const timespec* deadline,
               std::uintptr_t site) {
  return step_on(Op::lock, mutex, site, flags | kind_of(mutex), deadline);
}

int unlock_mutex(pthread_mutex_t* mutex, std::uintptr_t site) {
  return step_on(Op::unlock, mutex, site, kind_of(mutex));
}

int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline,
            std::uintptr_t site) {
  if (!is_checked(site)) refuse("a library waits on a condition variable before main starts");
  Wait wait{probed(condition), probed(mutex), site, flag::spurious, kind_of(mutex)};
  if (deadline != nullptr) {
    if (static_cast<unsigned long>(deadline->tv_nsec) >= 1'000'000'000) return EINVAL;
    wait.flags |= flag::timed | flag::rechecks;
    wait.deadline = nanoseconds_in(*deadline);
  }
  const int error = wait_cancellably(wait);
  lock_mutex(mutex, 0, nullptr, site);
  if (error == ECANCELED) end_cancelled_thread();
  return error;
}

int notify(pthread_cond_t* condition, std::uint16_t flags, std::uintptr_t site) {
  step_on(Op::notify, condition, site, flags);
  return 0;
}

LIFEGUARD_HOOK int pthread_mutex_init(pthread_mutex_t* mutex,
                                      const pthread_mutexattr_t* attributes) noexcept {
  renew(mutex);
  return attributes == nullptr ? 0 : pthread_mutexattr_gettype(attributes, &mutex->__data.__kind);
}
LIFEGUARD_HOOK int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  renew(mutex);
  mutex->__data.__kind = destroyed;
  return 0;
}
LIFEGUARD_HOOK int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return step_on(Op::lock, mutex, LIFEGUARD_SITE, kind_of(mutex));
}
LIFEGUARD_HOOK int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return lock_mutex(mutex, flag::attempt, nullptr, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_timedlock(pthread_mutex_t* mutex,
                                           const timespec* deadline) noexcept {
  return lock_mutex(mutex, 0, deadline, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t /*clock*/,
                                           const timespec* deadline) noexcept {
  return lock_mutex(mutex, 0, deadline, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  return unlock_mutex(mutex, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int pthread_rwlock_init(pthread_rwlock_t* lock,
                                       const pthread_rwlockattr_t* /*attributes*/) noexcept {
  return renew(lock);
}
LIFEGUARD_HOOK int pthread_rwlock_destroy(pthread_rwlock_t* lock) noexcept { return renew(lock); }
LIFEGUARD_HOOK int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  return step_on(Op::unlock, lock, LIFEGUARD_SITE);
}

#define LIFEGUARD_RWLOCK(mode, op)                                                           \
  LIFEGUARD_HOOK int pthread_rwlock_##mode(pthread_rwlock_t* lock) noexcept {                \
    return step_on(op, lock, LIFEGUARD_SITE);                                                \
  }                                                                                          \
  LIFEGUARD_HOOK int pthread_rwlock_try##mode(pthread_rwlock_t* lock) noexcept {             \
    return step_on(op, lock, LIFEGUARD_SITE, flag::attempt);                                 \
  }                                                                                          \
  LIFEGUARD_HOOK int pthread_rwlock_timed##mode(pthread_rwlock_t* lock,                      \
                                                const timespec* deadline) noexcept {         \
    return step_on(op, lock, LIFEGUARD_SITE, 0, deadline);                                   \
  }                                                                                          \
  LIFEGUARD_HOOK int pthread_rwlock_clock##mode(pthread_rwlock_t* lock, clockid_t /*clock*/, \
                                                const timespec* deadline) noexcept {         \
    return step_on(op, lock, LIFEGUARD_SITE, 0, deadline);                                   \
  }
LIFEGUARD_RWLOCK(rdlock, Op::lock_shared)
LIFEGUARD_RWLOCK(wrlock, Op::lock)

LIFEGUARD_HOOK int pthread_spin_init(pthread_spinlock_t* lock, int /*shared*/) noexcept {
  return renew(lock);
}
LIFEGUARD_HOOK int pthread_spin_destroy(pthread_spinlock_t* lock) noexcept { return renew(lock); }
LIFEGUARD_HOOK int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  return step_on(Op::lock, lock, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  return step_on(Op::lock, lock, LIFEGUARD_SITE, flag::attempt);
}
LIFEGUARD_HOOK int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  return step_on(Op::unlock, lock, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int pthread_cond_init(pthread_cond_t* condition,
                                     const pthread_condattr_t* /*attributes*/) noexcept {
  return renew(condition);
}
LIFEGUARD_HOOK int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  renew(condition);
  if (port.simulating) ask({.op = Op::destroy, .address = address_of(condition)});
  return 0;
}
LIFEGUARD_HOOK int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_on(condition, mutex, nullptr, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                          const timespec* deadline) {
  return wait_on(condition, mutex, deadline, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                          clockid_t /*clock*/, const timespec* deadline) {
  return wait_on(condition, mutex, deadline, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return notify(condition, 0, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return notify(condition, flag::all, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int pthread_barrier_init(pthread_barrier_t* barrier,
                                        const pthread_barrierattr_t* /*attributes*/,
                                        unsigned count) noexcept {
  renew(barrier);
  reinterpret_cast<Barrier*>(barrier)->expected = count;
  return count == 0 ? EINVAL : 0;
}
LIFEGUARD_HOOK int pthread_barrier_destroy(pthread_barrier_t* barrier) noexcept {
  return renew(barrier);
}
LIFEGUARD_HOOK int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const std::uintptr_t site = LIFEGUARD_SITE;
  const std::uintptr_t queue = probed(barrier);
  auto& state = *reinterpret_cast<Barrier*>(barrier);
  step_on_phantom(Op::lock, queue, site);
  if (++state.arrived < state.expected) {
    return wait_unlocked({queue, queue | phantom_lock, site, 0, flag::hidden});
  }
  state.arrived = 0;
  step_on(Op::notify, barrier, site, flag::all);
  step_on_phantom(Op::unlock, queue, site);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

// The count is the semaphore's first int.
LIFEGUARD_HOOK int sem_init(sem_t* semaphore, int /*shared*/, unsigned count) noexcept {
  renew(semaphore);
  std::memcpy(semaphore, &count, sizeof count);
  return 0;
}
LIFEGUARD_HOOK int sem_destroy(sem_t* semaphore) noexcept { return renew(semaphore); }
LIFEGUARD_HOOK int sem_post(sem_t* semaphore) noexcept {
  if (!may_be_cancelled()) return step_on(Op::sem_post, semaphore, LIFEGUARD_SITE);
  post_to_cancellable(semaphore, LIFEGUARD_SITE);
  return 0;
}
LIFEGUARD_HOOK int sem_wait(sem_t* semaphore) {
  if (!may_be_cancelled()) return step_on(Op::sem_wait, semaphore, LIFEGUARD_SITE);
  take_cancellably(semaphore, LIFEGUARD_SITE);
  return 0;
}
LIFEGUARD_HOOK int sem_trywait(sem_t* semaphore) noexcept {
  return with_errno(step_on(Op::sem_wait, semaphore, LIFEGUARD_SITE, flag::attempt));
}
LIFEGUARD_HOOK int sem_timedwait(sem_t* semaphore, const timespec* deadline) {
  cancellation_point(LIFEGUARD_SITE);
  return with_errno(step_on(Op::sem_wait, semaphore, LIFEGUARD_SITE, 0, deadline));
}
LIFEGUARD_HOOK int sem_clockwait(sem_t* semaphore, clockid_t /*clock*/, const timespec* deadline) {
  return with_errno(step_on(Op::sem_wait, semaphore, LIFEGUARD_SITE, 0, deadline));
}
LIFEGUARD_HOOK int sem_getvalue(sem_t* semaphore, int* count) noexcept {
  *count = step_on(Op::sem_value, semaphore, LIFEGUARD_SITE);
  return 0;
}

}  // namespace lifeguard::checker
