#include "models/relacy/locks.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#include <cerrno>
#include <climits>
#include <string>

#include "models/relacy/execution.hpp"

namespace lifeguard::relacy {
namespace {

// Using a lock races with making it, destroying it and freeing it.
Address use(const void* object, Access how = Access::read) {
  execution->memory.access(object, 1, how);
  return address_of(object);
}

Locks::Mutex& mutex_at(const void* object, bool recursive = false) {
  // Its settings: shared, recursive, recursive when shared, try_lock may fail for no reason.
  return execution->locks.mutexes
      .try_emplace({use(object), recursive}, false, recursive, false, false)
      .first->second;
}

Locks::Mutex& mutex_of(const pthread_mutex_t* mutex) {
  return mutex_at(mutex, mutex->__data.__kind == PTHREAD_MUTEX_RECURSIVE);
}

Locks::Mutex& shared_mutex_at(const void* object) {
  return execution->locks.shared_mutexes.try_emplace(use(object), true, false, true, false)
      .first->second;
}

// Its setting allows spurious wake-ups, which only Relacy's random search makes.
auto& condition_at(const void* object) {
  return execution->locks.conditions.try_emplace(use(object), true).first->second;
}

auto& semaphore_at(const void* object) {
  const auto found = execution->locks.semaphores.find(use(object));
  if (found == execution->locks.semaphores.end()) fail("misuse", "sem_init() was never called");
  return found->second;
}

// Calls a member function of one of Relacy's mutexes as a step.
template <class Result>
Result call(Locks::Mutex& mutex, Result (rl::generic_mutex<Locks>::*member)(rl::debug_info_param)) {
  const Step step;
  return (mutex.*member)(step.place);
}

void lock(Locks::Mutex& mutex) { call(mutex, &Locks::Mutex::lock); }
void unlock(Locks::Mutex& mutex) { call(mutex, &Locks::Mutex::unlock_exclusive_or_shared); }

int wait_on_condition(void* condition, const pthread_mutex_t* mutex, const timespec* deadline) {
  const Step step;
  const auto woken = condition_at(condition).wait(mutex_of(mutex), deadline != nullptr, step.place);
  return woken == rl::sema_wakeup_reason_timeout ? execution->time.time_out(*deadline) : 0;
}

int wait_on_semaphore(void* semaphore, bool only_try, const timespec* deadline) {
  const Step step;
  const auto woken = semaphore_at(semaphore).wait(only_try, deadline != nullptr, step.place);
  if (woken == rl::sema_wakeup_reason_timeout) return execution->time.time_out(*deadline);
  return woken == rl::sema_wakeup_reason_success ? 0 : EAGAIN;
}

int wait_on_futex(const std::uint32_t* word, std::uint32_t expected, const timespec* deadline) {
  const Step step;
  rl::context& context = rl::ctx();
  context.sched();
  if (*word != expected) {
    // The kernel has read the latest value, so the thread may not go on reading an older one.
    context.threadx_->last_yield_ = context.threadx_->own_acq_rel_order_;
    return EAGAIN;
  }
  const auto woken = execution->locks.futexes[use(word)].wait(
      context, deadline != nullptr, context.is_random_sched(), step.place);
  return woken == rl::unpark_reason_timeout ? execution->time.time_out(*deadline) : 0;
}

int wake_futex(const std::uint32_t* word, int count) {
  const Step step;
  rl::ctx().sched();
  return execution->locks.futexes[address_of(word)].wake(rl::ctx(), count, step.place);
}

// As semaphores and system calls report an error.
int through_errno(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

}  // namespace

// Libraries take locks before the first execution too, when there is only one thread.
RELACY_HOOK(int, pthread_mutex_lock, pthread_mutex_t* mutex) {
  if (execution != nullptr) lock(mutex_of(mutex));
  return 0;
}

RELACY_HOOK(int, pthread_mutex_unlock, pthread_mutex_t* mutex) {
  if (execution != nullptr) unlock(mutex_of(mutex));
  return 0;
}

RELACY_HOOK(int, pthread_mutex_trylock, pthread_mutex_t* mutex) {
  return call(mutex_of(mutex), &Locks::Mutex::try_lock_exclusive) ? 0 : EBUSY;
}

RELACY_HOOK(int, pthread_mutex_destroy, void* mutex) {
  use(mutex, Access::write);
  return 0;
}

RELACY_HOOK(int, pthread_rwlock_wrlock, void* mutex) {
  lock(shared_mutex_at(mutex));
  return 0;
}

RELACY_HOOK(int, pthread_rwlock_rdlock, void* mutex) {
  call(shared_mutex_at(mutex), &Locks::Mutex::lock_shared);
  return 0;
}

RELACY_HOOK(int, pthread_rwlock_unlock, void* mutex) {
  unlock(shared_mutex_at(mutex));
  return 0;
}

RELACY_HOOK(int, pthread_cond_wait, void* condition, pthread_mutex_t* mutex) {
  return wait_on_condition(condition, mutex, nullptr);
}

RELACY_HOOK(int, pthread_cond_timedwait, void* condition, pthread_mutex_t* mutex,
            const timespec* deadline) {
  return wait_on_condition(condition, mutex, deadline);
}

RELACY_HOOK(int, pthread_cond_clockwait, void* condition, pthread_mutex_t* mutex,
            clockid_t /*clock*/, const timespec* deadline) {
  return wait_on_condition(condition, mutex, deadline);
}

RELACY_HOOK(int, pthread_cond_signal, void* condition) {
  const Step step;
  condition_at(condition).notify_one(step.place);
  return 0;
}

RELACY_HOOK(int, pthread_cond_broadcast, void* condition) {
  const Step step;
  condition_at(condition).notify_all(step.place);
  return 0;
}

RELACY_HOOK(int, pthread_cond_destroy, void* condition) {
  use(condition, Access::write);
  return 0;
}

RELACY_HOOK(int, sem_init, void* semaphore, int /*shared*/, unsigned count) {
  execution->locks.semaphores.erase(use(semaphore, Access::write));
  execution->locks.semaphores.try_emplace(address_of(semaphore), false, count, INT_MAX);
  return 0;
}

RELACY_HOOK(int, sem_destroy, void* semaphore) {
  use(semaphore, Access::write);
  return 0;
}

RELACY_HOOK(int, sem_post, void* semaphore) {
  const Step step;
  semaphore_at(semaphore).signal(step.place);
  return 0;
}

RELACY_HOOK(int, sem_wait, void* semaphore) {
  return through_errno(wait_on_semaphore(semaphore, false, nullptr));
}

RELACY_HOOK(int, sem_trywait, void* semaphore) {
  return through_errno(wait_on_semaphore(semaphore, true, nullptr));
}

RELACY_HOOK(int, sem_timedwait, void* semaphore, const timespec* deadline) {
  return through_errno(wait_on_semaphore(semaphore, false, deadline));
}

RELACY_HOOK(int, sem_clockwait, void* semaphore, clockid_t /*clock*/, const timespec* deadline) {
  return through_errno(wait_on_semaphore(semaphore, false, deadline));
}

RELACY_HOOK(long, syscall, long number, std::uint32_t* word, int operation, int value,
            const timespec* time) {
  if (number == SYS_membarrier) return through_errno(ENOSYS);
  if (number != SYS_futex) refuse("system call " + std::to_string(number) + " is not modelled");
  const int command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_WAKE) return wake_futex(word, value);
  if (command == FUTEX_WAIT_BITSET || (command == FUTEX_WAIT && time == nullptr)) {
    return through_errno(wait_on_futex(word, value, time));
  }
  if (command != FUTEX_WAIT)
    refuse("futex command " + std::to_string(command) + " is not modelled");
  const timespec deadline = execution->time.after(*time);
  return through_errno(wait_on_futex(word, value, &deadline));
}

// The guard of a function's static. Its first byte says that the static has been made.
RELACY_HOOK(int, __wrap___cxa_guard_acquire, std::uint8_t* guard) {
  lock(mutex_at(guard));
  if (*guard == 0) return 1;
  unlock(mutex_at(guard));
  return 0;
}

RELACY_HOOK(void, __wrap___cxa_guard_release, std::uint8_t* guard) {
  store_release(guard, 1);
  unlock(mutex_at(guard));
}

RELACY_HOOK(void, __wrap___cxa_guard_abort, std::uint8_t* guard) { unlock(mutex_at(guard)); }

RELACY_HOOK(int, __wrap_pthread_once, pthread_once_t* once, void (*initialise)()) {
  lock(mutex_at(once));
  try {
    if (*once == PTHREAD_ONCE_INIT) initialise();
  } catch (...) {
    unlock(mutex_at(once));
    throw;
  }
  *once = PTHREAD_ONCE_INIT + 1;
  unlock(mutex_at(once));
  return 0;
}

}  // namespace lifeguard::relacy
