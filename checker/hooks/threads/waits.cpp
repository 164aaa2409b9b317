// Condition variables, barriers and semaphores.
#include <semaphore.h>

#include <climits>

#include "checker/hooks/threads/interruptions.hpp"
#include "checker/hooks/threads/lifecycle.hpp"
#include "checker/hooks/threads/locks.hpp"

namespace lifeguard::checker {
namespace {

constexpr Lifecycle<pthread_cond_t> conditions("a condition variable", 1, true);
constexpr Lifecycle<pthread_barrier_t> barriers("a barrier", 2, false);
constexpr Lifecycle<sem_t> semaphores("a semaphore", 1, false);

clockid_t& clock_of(pthread_cond_t* condition) { return *reinterpret_cast<clockid_t*>(condition); }

int take_permit(sem_t* semaphore, Deadline deadline, std::uintptr_t site) {
  semaphores.check(semaphore, site);
  if (deadline.error != 0) return fail_with(deadline.error);
  const bool waits = deadline.flags != flag::attempt;
  if (waits) {
    end_if_cancelled();
    allow_early_signal(site);
  }
  // glibc restarts an untimed wait after a handler with SA_RESTART.
  const std::uint32_t endings =
      flag::cancellable | flag::interruptible | (deadline.flags == 0 ? flag::restartable : 0);
  return with_errno(step_until(step::sem_wait, semaphore, site, waits ? endings : 0, deadline));
}

}  // namespace

int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex, Deadline deadline,
            std::uintptr_t site) {
  if (!is_checked(site)) refuse("a library waits on a condition variable before main starts");
  conditions.check(condition, site);
  if (deadline.error != 0) return deadline.error;
  end_if_cancelled();
  const std::uint32_t lock_flags = flags_of(mutex, site);
  if (lock_flags == flag::error_checking &&
      ask(service::holds, {.address = address_of(mutex)}) == 0)
    return EPERM;
  const std::uint32_t timing = deadline.flags == 0 ? 0 : flag::timed | flag::rechecks;
  before_wait_with(mutex);
  int error =
      wait_unlocked({address_of(condition), address_of(mutex), site,
                     flag::spurious | flag::cancellable | timing, lock_flags, deadline.time});
  // A woken thread may still be cancelled, and then passes its signal on.
  if (error == 0 && chooses_cancellation(site)) {
    ask(step::notify, {.flags = flag::hidden, .site = site, .address = address_of(condition)});
    error = ECANCELED;
  }
  const int lock_error = lock_after_wait(mutex, lock_flags, site);
  if (error == ECANCELED) end_cancelled_thread();
  return lock_error != 0 || error == EINTR ? lock_error : error;
}

int notify(pthread_cond_t* condition, std::uint32_t flags, std::uintptr_t site) {
  conditions.check(condition, site);
  step_on(step::notify, condition, site, flags);
  return 0;
}

LIFEGUARD_HOOK int pthread_cond_init(pthread_cond_t* condition,
                                     const pthread_condattr_t* attributes) noexcept {
  conditions.initialise(condition, LIFEGUARD_SITE);
  use_attributes(attributes);
  return attributes == nullptr ? 0 : pthread_condattr_getclock(attributes, &clock_of(condition));
}
LIFEGUARD_HOOK int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  return conditions.destroy(condition, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_on(condition, mutex, {}, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                          const timespec* time) {
  conditions.check(condition, LIFEGUARD_SITE);
  return wait_on(condition, mutex, deadline_at(clock_of(condition), time), LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                          clockid_t clock, const timespec* time) {
  return wait_on(condition, mutex, deadline_at(clock, time), LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return notify(condition, 0, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return notify(condition, flag::all, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, pthread_barrier_init,
                (pthread_barrier_t * barrier, const void* attributes, unsigned count)) {
  use_attributes(attributes);
  if (count == 0) return EINVAL;
  barriers.initialise(barrier, LIFEGUARD_SITE);
  reinterpret_cast<BarrierCounts*>(barrier)->expected = count;
  return 0;
}
LIFEGUARD_MODEL(int, pthread_barrier_destroy, (pthread_barrier_t * barrier)) {
  return barriers.destroy(barrier, LIFEGUARD_SITE);
}

// No other thread runs between this hook and the wait that it announces.
static std::uint32_t flags_of_next_arrival = 0;
LIFEGUARD_HOOK void __lifeguard_ignores_serial() { flags_of_next_arrival = flag::ignores_result; }

LIFEGUARD_MODEL(int, pthread_barrier_wait, (pthread_barrier_t * barrier)) {
  const std::uint32_t flags = std::exchange(flags_of_next_arrival, 0);
  const std::uintptr_t site = LIFEGUARD_SITE;
  barriers.check(barrier, site);
  step_on(step::arrive, barrier, site, flags);
  const Value is_serial = ask(step::leave, {.site = site, .address = address_of(barrier)});
  return is_serial != 0 ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// The count is the semaphore's first int.
void initialise_semaphore(sem_t* semaphore, unsigned count, std::uintptr_t site) {
  semaphores.initialise(semaphore, site);
  count_of(semaphore) = count;
}

void destroy_semaphore(sem_t* semaphore, std::uintptr_t site) {
  semaphores.destroy(semaphore, site);
}

LIFEGUARD_MODEL(int, sem_init, (sem_t * semaphore, int /*shared*/, unsigned count)) {
  if (count > SEM_VALUE_MAX) return fail_with(EINVAL);
  initialise_semaphore(semaphore, count, LIFEGUARD_SITE);
  return 0;
}
LIFEGUARD_MODEL(int, sem_destroy, (sem_t * semaphore)) {
  return semaphores.destroy(semaphore, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sem_post, (sem_t * semaphore)) {
  semaphores.check(semaphore, LIFEGUARD_SITE);
  return with_errno(step_on(step::sem_post, semaphore, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, sem_wait, (sem_t * semaphore)) {
  return take_permit(semaphore, {}, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sem_trywait, (sem_t * semaphore)) {
  return take_permit(semaphore, {.flags = flag::attempt}, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sem_timedwait, (sem_t * semaphore, const timespec* time)) {
  return take_permit(semaphore, deadline_at(CLOCK_REALTIME, time), LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sem_clockwait, (sem_t * semaphore, clockid_t clock, const timespec* time)) {
  return take_permit(semaphore, deadline_at(clock, time), LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, sem_getvalue, (sem_t * semaphore, int* count)) {
  semaphores.check(semaphore, LIFEGUARD_SITE);
  ask(step::touch,
      {.order = Order::relaxed, .site = LIFEGUARD_SITE, .address = address_of(semaphore)});
  write_value(count, static_cast<int>(count_of(semaphore)));
  return 0;
}

}  // namespace lifeguard::checker
