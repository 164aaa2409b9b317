// The operations that pthreads and threads.h have in common. Each answers an errno value.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <cstdint>

#include "checker/hooks/os/time.hpp"
#include "checker/hooks/racy_accesses.hpp"

namespace lifeguard::checker {

[[gnu::always_inline]] inline int step_on(const Handler& handler, const volatile void* object,
                                          std::uintptr_t site, std::uint32_t flags = 0,
                                          std::uint64_t deadline = 0) {
  if (!is_checked(site)) return 0;
  if (&handler == &step::lock || &handler == &step::lock_shared) note_poll(false, site);
  const auto error = static_cast<int>(ask(
      handler, {.flags = flags, .site = site, .address = probed(object), .deadline = deadline}));
  if (!port.racy_accesses.empty() &&
      (&handler == &step::unlock || &handler == &step::notify || &handler == &step::sem_post))
    offer_switch(site);
  return error;
}

// A bad deadline is an error only if the call would have had to wait.
int step_until(const Handler& handler, const volatile void* object, std::uintptr_t site,
               std::uint32_t flags, Deadline deadline);

std::uint32_t flags_of(const pthread_mutex_t* mutex, std::uintptr_t site);
int lock_mutex(pthread_mutex_t* mutex, Deadline deadline, std::uintptr_t site);
int unlock_mutex(pthread_mutex_t* mutex, std::uintptr_t site);
// Call around a wait on a condition variable.
void before_wait_with(pthread_mutex_t* mutex);
int lock_after_wait(pthread_mutex_t* mutex, std::uint32_t flags, std::uintptr_t site);
// Call as a thread ends.
void abandon_robust_mutexes();

int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex, Deadline deadline,
            std::uintptr_t site);
int notify(pthread_cond_t* condition, std::uint32_t flags, std::uintptr_t site);

void initialise_semaphore(sem_t* semaphore, unsigned count, std::uintptr_t site);
void destroy_semaphore(sem_t* semaphore, std::uintptr_t site);
inline unsigned& count_of(sem_t* semaphore) { return *reinterpret_cast<unsigned*>(semaphore); }

// One wait on a queue, from joining it to waking: unlocks `lock` in between. Answers as step::park.
struct Wait {
  std::uintptr_t queue = 0;
  std::uintptr_t lock = 0;
  std::uintptr_t site = 0;
  std::uint32_t flags = 0;       // For step::park.
  std::uint32_t lock_flags = 0;  // For step::unlock.
  std::uint64_t deadline = 0;
};
[[gnu::always_inline]] inline int wait_unlocked(const Wait& wait) {
  const bool relocks = (wait.lock & phantom_bits) == 0;
  ask(step::enqueue, {.site = wait.site, .address = wait.queue, .other = relocks ? wait.lock : 0});
  if (ask(step::unlock, {.flags = wait.lock_flags, .site = wait.site, .address = wait.lock}) != 0) {
    fail_thread(FailureKind::misuse, "a thread waits without holding the mutex", wait.site);
  }
  return static_cast<int>(ask(
      step::park,
      {.flags = wait.flags, .site = wait.site, .address = wait.queue, .deadline = wait.deadline}));
}

}  // namespace lifeguard::checker
