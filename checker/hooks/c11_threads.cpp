// threads.h. glibc builds it on internal names, which our pthread hooks do not hide.
#include <threads.h>

#include <cerrno>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/locks.hpp"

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
LIFEGUARD_HOOK int __wrap_thrd_create(thrd_t* thread, void* (*function)(void*), void* argument) {
  return thrd_result(pthread_create(thread, nullptr, function, argument));
}
LIFEGUARD_HOOK int __wrap_thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (result != nullptr) *result = static_cast<int>(address_of(returned));
  return thrd_result(error);
}
LIFEGUARD_HOOK int __wrap_thrd_detach(thrd_t thread) { return thrd_result(pthread_detach(thread)); }
LIFEGUARD_HOOK void __wrap_thrd_exit(int result) { pthread_exit(pointer_to<void>(result)); }

LIFEGUARD_HOOK int __wrap_mtx_init(mtx_t* mutex, int type) {
  pthread_mutex_init(posix(mutex), nullptr);
  if ((type & mtx_recursive) != 0) posix(mutex)->__data.__kind = PTHREAD_MUTEX_RECURSIVE;
  return thrd_success;
}
LIFEGUARD_HOOK void __wrap_mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(posix(mutex)); }
LIFEGUARD_HOOK int __wrap_mtx_lock(mtx_t* mutex) {
  return thrd_result(lock_mutex(posix(mutex), 0, nullptr, LIFEGUARD_SITE));
}
LIFEGUARD_HOOK int __wrap_mtx_trylock(mtx_t* mutex) {
  return thrd_result(lock_mutex(posix(mutex), flag::attempt, nullptr, LIFEGUARD_SITE));
}
LIFEGUARD_HOOK int __wrap_mtx_timedlock(mtx_t* mutex, const timespec* deadline) {
  return thrd_result(lock_mutex(posix(mutex), 0, deadline, LIFEGUARD_SITE));
}
LIFEGUARD_HOOK int __wrap_mtx_unlock(mtx_t* mutex) {
  return thrd_result(unlock_mutex(posix(mutex), LIFEGUARD_SITE));
}

LIFEGUARD_HOOK int __wrap_cnd_init(cnd_t* condition) {
  return pthread_cond_init(posix(condition), nullptr);
}
LIFEGUARD_HOOK void __wrap_cnd_destroy(cnd_t* condition) { pthread_cond_destroy(posix(condition)); }
LIFEGUARD_HOOK int __wrap_cnd_signal(cnd_t* condition) {
  return notify(posix(condition), 0, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int __wrap_cnd_broadcast(cnd_t* condition) {
  return notify(posix(condition), flag::all, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int __wrap_cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return thrd_result(wait_on(posix(condition), posix(mutex), nullptr, LIFEGUARD_SITE));
}
LIFEGUARD_HOOK int __wrap_cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return thrd_result(wait_on(posix(condition), posix(mutex), deadline, LIFEGUARD_SITE));
}

LIFEGUARD_HOOK void __wrap_call_once(once_flag* flag, void (*function)()) {
  pthread_once(&flag->__data, function);
}
LIFEGUARD_HOOK int __wrap_tss_create(tss_t* key, tss_dtor_t destructor) {
  return thrd_result(pthread_key_create(key, destructor));
}
LIFEGUARD_HOOK void __wrap_tss_delete(tss_t key) { pthread_key_delete(key); }
LIFEGUARD_HOOK void* __wrap_tss_get(tss_t key) { return pthread_getspecific(key); }
LIFEGUARD_HOOK int __wrap_tss_set(tss_t key, void* value) {
  return thrd_result(pthread_setspecific(key, value));
}

}  // namespace lifeguard::checker
