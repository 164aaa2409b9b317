// threads.h. glibc builds it on internal names, which our pthread hooks do not hide.
#include <threads.h>

#include <cerrno>

#include "checker/hooks/threads/locks.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

int thrd_result(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ETIMEDOUT:
      return thrd_timedout;
    default:
      return thrd_error;
  }
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

// Both ABIs return an int in the low half of a pointer's register.
LIFEGUARD_MODEL(int, thrd_create, (thrd_t * thread, void* (*function)(void*), void* argument)) {
  return thrd_result(pthread_create(thread, nullptr, function, argument));
}
LIFEGUARD_MODEL(int, thrd_join, (thrd_t thread, int* result)) {
  void* returned = nullptr;
  const int error = join_thread(thread, returned, {}, LIFEGUARD_SITE);
  write_value(result, static_cast<int>(address_of(returned)));
  return thrd_result(error);
}
LIFEGUARD_MODEL(int, thrd_detach, (thrd_t thread)) { return thrd_result(pthread_detach(thread)); }
LIFEGUARD_MODEL(void, thrd_exit, (int result)) { pthread_exit(pointer_to<void>(result)); }

LIFEGUARD_MODEL(int, mtx_init, (mtx_t * mutex, int type)) {
  pthread_mutex_init(posix(mutex), nullptr);
  if ((type & mtx_recursive) != 0) posix(mutex)->__data.__kind = PTHREAD_MUTEX_RECURSIVE;
  return thrd_success;
}
LIFEGUARD_MODEL(void, mtx_destroy, (mtx_t * mutex)) { pthread_mutex_destroy(posix(mutex)); }
LIFEGUARD_MODEL(int, mtx_lock, (mtx_t * mutex)) {
  return thrd_result(lock_mutex(posix(mutex), {}, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, mtx_trylock, (mtx_t * mutex)) {
  return thrd_result(lock_mutex(posix(mutex), {.flags = flag::attempt}, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, mtx_timedlock, (mtx_t * mutex, const timespec* deadline)) {
  return thrd_result(
      lock_mutex(posix(mutex), deadline_at(CLOCK_REALTIME, deadline), LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, mtx_unlock, (mtx_t * mutex)) {
  if (unlock_mutex(posix(mutex), LIFEGUARD_SITE) == 0) return thrd_success;
  fail_thread(FailureKind::misuse, "a thread unlocks a mutex that it does not hold",
              LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, cnd_init, (cnd_t * condition)) {
  return pthread_cond_init(posix(condition), nullptr);
}
LIFEGUARD_MODEL(void, cnd_destroy, (cnd_t * condition)) { pthread_cond_destroy(posix(condition)); }
LIFEGUARD_MODEL(int, cnd_signal, (cnd_t * condition)) {
  return notify(posix(condition), 0, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, cnd_broadcast, (cnd_t * condition)) {
  return notify(posix(condition), flag::all, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, cnd_wait, (cnd_t * condition, mtx_t* mutex)) {
  return thrd_result(wait_on(posix(condition), posix(mutex), {}, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(int, cnd_timedwait, (cnd_t * condition, mtx_t* mutex, const timespec* deadline)) {
  return thrd_result(wait_on(posix(condition), posix(mutex), deadline_at(CLOCK_REALTIME, deadline),
                             LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(void, call_once, (once_flag * flag, void (*function)())) {
  pthread_once(&flag->__data, function);
}
LIFEGUARD_MODEL(int, tss_create, (tss_t * key, tss_dtor_t destructor)) {
  return thrd_result(pthread_key_create(key, destructor));
}
LIFEGUARD_MODEL(void, tss_delete, (tss_t key)) { pthread_key_delete(key); }
LIFEGUARD_MODEL(void*, tss_get, (tss_t key)) { return pthread_getspecific(key); }
LIFEGUARD_MODEL(int, tss_set, (tss_t key, void* value)) {
  return thrd_result(pthread_setspecific(key, value));
}

}  // namespace lifeguard::checker
