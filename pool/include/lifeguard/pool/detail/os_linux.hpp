// The pool's calls to Linux and glibc. os_portable.hpp is its twin.
#pragma once

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <limits>
#include <new>
#include <string>

#include "lifeguard/pool/detail/deadline.hpp"
#include "lifeguard/pool/detail/processor.hpp"

namespace lifeguard::detail {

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

// Uses only the address, so the word may be gone already.
[[gnu::noinline]] inline void futex_wake(const void* word, int threads) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, nullptr, nullptr, 0);
}

// An atomic word on which threads can sleep.
class Futex {
 public:
  // Sleeps if the word still holds `expected`, and may wake for no reason. False means timed out.
  bool wait(std::uint32_t expected, Deadline deadline) {
    const timespec until = to_timespec(deadline);
    return syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                   deadline == never ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
  }

  // A compare-and-swap that wakes all sleepers. Whoever sees the new value may destroy the futex at
  // once.
  bool replace_and_wake(std::uint32_t& expected, std::uint32_t desired) {
    const void* const address = &word;
    if (!word.compare_exchange_strong(expected, desired)) return false;
    futex_wake(address, std::numeric_limits<int>::max());
    return true;
  }

  void wake_all() { futex_wake(&word, std::numeric_limits<int>::max()); }

  std::atomic<std::uint32_t> word{0};
};

// Asked as the program loads. Once it has threads, the same call takes milliseconds.
inline const bool can_fence_others =
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;

// Makes each of the process's other threads pass a full fence. If a sandbox has forbidden that
// since, the scheduler's tick does the same within a nap.
[[gnu::cold]] inline void fence_others() {
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0) return;
  for (timespec left{0, 20'000'000}; nanosleep(&left, &left) != 0 && errno == EINTR;) continue;
}

// Half the cost of a Mutex, for a lock that is seldom contended. It is no spin lock: a real-time
// thread would spin for ever above a holder that it had preempted.
class LightMutex {
 public:
  void lock() {
    std::uint32_t expected = unlocked;
    if (!state_.word.compare_exchange_strong(expected, locked)) lock_slowly();
  }

  [[gnu::always_inline]] void unlock() {
    const void* const address = &state_.word;
    if (state_.word.exchange(unlocked) == slept_on) futex_wake(address, 1);
  }

 private:
  static constexpr std::uint32_t unlocked = 0;
  static constexpr std::uint32_t locked = 1;
  static constexpr std::uint32_t slept_on = 2;

  [[gnu::noinline]] void lock_slowly() {
    pause(16);
    while (state_.word.exchange(slept_on) != unlocked) state_.wait(slept_on, never);
  }

  Futex state_;
};

// "name-number", with the name cut short if need be.
[[gnu::cold]] inline void name_this_thread(const std::string& name, const std::string& number) {
  constexpr std::size_t longest = 15;
  pthread_setname_np(
      pthread_self(),
      name.substr(0, longest - 1 - number.size()).append("-").append(number).c_str());
}

// False means that it could not be arranged.
inline bool call_in_forked_child(void (*function)()) {
  return pthread_atfork(nullptr, nullptr, function) == 0;
}

// The number at this position, 0 or 1, in a file. Zero if there is none, as for "max".
[[gnu::cold]] inline long number_in(const std::string& path, int position) {
  long number = 0;
  if (std::FILE* const file = std::fopen(path.c_str(), "re")) {
    if (std::fscanf(file, position == 0 ? "%ld" : "%*s %ld", &number) != 1) number = 0;
    static_cast<void>(std::fclose(file));
  }
  return number;
}

// Lowers `cores` to the processor quota, rounded up, of the process's control groups and their
// ancestors. A container may see its own group at the top of the mount. `root` is for tests.
[[gnu::cold]] inline long within_quota(long cores, const std::string& root = "") {
  std::FILE* const groups = std::fopen((root + "/proc/self/cgroup").c_str(), "re");
  if (groups == nullptr) return cores;
  // A line is "4:cpu,cpuacct:/path" in version 1, and "0::/path" in version 2.
  char line[4096];
  while (std::fgets(line, sizeof line, groups) != nullptr) {
    char* const path = std::strchr(line, '/');
    if (path == nullptr) continue;
    std::string group(path, std::strcspn(path, "\n"));
    *path = '\0';
    const bool unified = std::strcmp(line, "0::") == 0;
    for (char* letter = line; letter != path; ++letter) *letter = *letter == ':' ? ',' : *letter;
    if (!unified && std::strstr(line, ",cpu,") == nullptr) continue;
    for (std::size_t end = group.size(); end != std::string::npos; end = group.rfind('/')) {
      group.resize(end);
      std::string files = root;
      files.append(unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu").append(group);
      const long quota = number_in(files + (unified ? "/cpu.max" : "/cpu.cfs_quota_us"), 0);
      if (quota <= 0) continue;
      const long period = number_in(files + (unified ? "/cpu.max" : "/cpu.cfs_period_us"), unified);
      if (period > 0 && quota / period < cores) cores = (quota + period - 1) / period;
    }
  }
  static_cast<void>(std::fclose(groups));
  return cores;
}

// How many cores the calling thread's affinity and the process's quota allow.
[[gnu::cold]] inline std::size_t usable_cores() {
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
  cpu_set_t allowed[8] = {};  // Linux supports up to 8,192 processors.
  if (sched_getaffinity(0, sizeof allowed, allowed) == 0) {
    const long count = CPU_COUNT_S(sizeof allowed, allowed);
    if (count < cores) cores = count;
  }
  return cores > 1 ? within_quota(cores) : 1;
}

[[gnu::cold]] inline std::size_t thread_stack_size() {
  std::size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes) != 0) throw std::bad_alloc();
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}

// How many bytes of a thread's stack nested tasks may use, as far as the system can tell.
inline std::size_t stack_allowance() {
  static const std::size_t allowance = thread_stack_size() / 4;
  return allowance;
}

// Calls the function on an empty stack as large as a thread's, and returns when it has. If this
// throws, the function was not called.
[[gnu::cold]] inline void call_on_new_stack(void (*function)(void*) noexcept, void* argument) {
  constexpr std::size_t guard = std::size_t{64} * 1024;
  const std::size_t size = thread_stack_size() + guard;
  void* const stack = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack, guard, PROT_NONE);

  // makecontext() passes only integers.
  static thread_local void (*next_function)(void*) noexcept;
  static thread_local void* next_argument;
  next_function = function;
  next_argument = argument;
  void (*const start)() = [] { next_function(next_argument); };

  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack;
  callee.uc_stack.ss_size = size;
  callee.uc_link = &caller;
  makecontext(&callee, start, 0);
  swapcontext(&caller, &callee);
  munmap(stack, size);
}

}  // namespace lifeguard::detail
