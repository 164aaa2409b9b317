// Where threads wait for the conductor. pauses.flags makes the linker send each of these calls
// here, on its way to ThreadSanitizer.
#include <pthread.h>

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "tsan/conductor.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
#define PAUSE_BEFORE(Result, name, parameters, arguments) \
  extern "C" Result __real_##name parameters;             \
  extern "C" Result __wrap_##name parameters {            \
    lifeguard::tsan::await_turn();                        \
    return __real_##name arguments;                       \
  }

#define PAUSE_BEFORE_ATOMICS(atomic, T)                                                 \
  PAUSE_BEFORE(T, atomic##_load, (T * at, int order), (at, order))                      \
  PAUSE_BEFORE(void, atomic##_store, (T * at, T value, int order), (at, value, order))  \
  PAUSE_BEFORE(T, atomic##_fetch_add, (T * at, T value, int order), (at, value, order)) \
  PAUSE_BEFORE(int, atomic##_compare_exchange_strong,                                   \
               (T * at, T * expected, T value, int order, int failure_order),           \
               (at, expected, value, order, failure_order))                             \
  PAUSE_BEFORE(int, atomic##_compare_exchange_weak,                                     \
               (T * at, T * expected, T value, int order, int failure_order),           \
               (at, expected, value, order, failure_order))

PAUSE_BEFORE_ATOMICS(__tsan_atomic8, std::uint8_t)
PAUSE_BEFORE_ATOMICS(__tsan_atomic32, std::uint32_t)
PAUSE_BEFORE_ATOMICS(__tsan_atomic64, std::uint64_t)
PAUSE_BEFORE(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))

// std::condition_variable::wait(). Taking the lock again afterwards lets another thread in first,
// as can happen to any thread that has just been woken.
extern "C" void __real__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(
    std::condition_variable* condition, std::unique_lock<std::mutex>& lock);
extern "C" void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(
    std::condition_variable* condition, std::unique_lock<std::mutex>& lock) {
  lifeguard::tsan::await_turn();
  __real__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(condition, lock);
  lock.unlock();
  lock.lock();
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
