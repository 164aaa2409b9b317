// Everything that the pool needs from Linux and from the processor.
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <limits>
#include <string>

namespace lifeguard::detail {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline never = Deadline::max();

inline constexpr std::size_t cache_line = 64;

// Passes about 20 ns a count, and touches no memory.
inline void pause(std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }
}

inline void prefetch_for_writing(const void* address) {
#if defined(__x86_64__)
  asm("prefetchw (%0)" : : "r"(address));  // The builtin needs -mprfchw to give this.
#else
  __builtin_prefetch(address, 1);
#endif
}

// A mutex that spins for a moment before it sleeps. The pool holds its locks for nanoseconds.
class Mutex {
 public:
  Mutex() = default;
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;
  ~Mutex() { pthread_mutex_destroy(&mutex_); }

  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }
  bool try_lock() { return pthread_mutex_trylock(&mutex_) == 0; }

 private:
  pthread_mutex_t mutex_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
};

inline timespec to_timespec(Deadline deadline) {
  constexpr std::int64_t second = 1'000'000'000;
  const std::int64_t time = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
  return {time / second, time % second};
}

// Not std::counting_semaphore, which loses wake-ups in libstdc++ 12.
class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  // Safe in a signal handler. The thread that it wakes may destroy the semaphore at once.
  void post() { sem_post(&semaphore_); }

  bool try_wait() { return sem_trywait(&semaphore_) == 0; }

  // False means timed out. ThreadSanitizer does not know sem_clockwait(), so after a wait with a
  // deadline, take a lock before reading what the poster wrote.
  bool wait(Deadline deadline) {
    const timespec until = to_timespec(deadline);
    while ((deadline == never ? sem_wait(&semaphore_)
                              : sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &until)) != 0) {
      if (errno != EINTR) return false;
    }
    return true;
  }

 private:
  sem_t semaphore_{};
};

using FutexWord = std::atomic<std::uint32_t>;

// Sleeps if the word still holds `expected`, and may wake for no reason. False means timed out.
inline bool futex_wait(const FutexWord* word, std::uint32_t expected, Deadline deadline) {
  const timespec until = to_timespec(deadline);
  return syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                 deadline == never ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno != ETIMEDOUT;
}

// Uses only the address, so the word may be gone already.
inline void futex_wake_all(const FutexWord* word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, std::numeric_limits<int>::max(), nullptr, nullptr,
          0);
}

inline void name_this_thread(const std::string& name, const std::string& suffix) {
  constexpr std::size_t longest = 15;
  pthread_setname_np(pthread_self(), (name.substr(0, longest - suffix.size()) + suffix).c_str());
}

}  // namespace lifeguard::detail
