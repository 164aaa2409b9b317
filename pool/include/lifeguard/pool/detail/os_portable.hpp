// The twin of os_linux.hpp, on the standard library alone. That file says what each name promises.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "lifeguard/pool/detail/deadline.hpp"

namespace lifeguard::detail {

using Mutex = std::mutex;
using LightMutex = std::mutex;

// False means timed out. Some libraries overflow when they convert `never` to another clock.
inline bool wait_until(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                       Deadline deadline) {
  if (deadline != never) return changed.wait_until(lock, deadline) == std::cv_status::no_timeout;
  changed.wait(lock);
  return true;
}

// Unlike Linux's, it is not safe in a signal handler.
class Semaphore {
 public:
  // Notifies under the lock, because the thread that it wakes may destroy the semaphore.
  void post() {
    const std::lock_guard lock(mutex_);
    ++permits_;
    posted_.notify_one();
  }

  bool try_wait() {
    const std::lock_guard lock(mutex_);
    return take();
  }

  bool wait(Deadline deadline) {
    std::unique_lock lock(mutex_);
    for (bool in_time = true; permits_ == 0 && in_time;) {
      in_time = wait_until(posted_, lock, deadline);
    }
    return take();
  }

 private:
  bool take() {
    if (permits_ == 0) return false;
    --permits_;
    return true;
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::size_t permits_ = 0;  // Guarded by mutex_.
};

class Futex {
 public:
  Futex() = default;
  Futex(const Futex&) = delete;
  Futex& operator=(const Futex&) = delete;

  // Waits for a replace_and_wake() that has changed the word and is still notifying.
  ~Futex() { const std::lock_guard lock(mutex_); }

  bool wait(std::uint32_t expected, Deadline deadline) {
    std::unique_lock lock(mutex_);
    return word.load() != expected || wait_until(replaced_, lock, deadline);
  }

  bool replace_and_wake(std::uint32_t& expected, std::uint32_t desired) {
    const std::lock_guard lock(mutex_);
    if (!word.compare_exchange_strong(expected, desired)) return false;
    replaced_.notify_all();
    return true;
  }

  void wake_all() {
    const std::lock_guard lock(mutex_);
    replaced_.notify_all();
  }

  std::atomic<std::uint32_t> word{0};

 private:
  std::mutex mutex_;
  std::condition_variable replaced_;
};

inline constexpr bool can_fence_others = false;
inline void fence_others() {}

inline void name_this_thread(const std::string& /*name*/, const std::string& /*number*/) {}

inline bool call_in_forked_child(void (* /*function*/)()) { return false; }

inline std::size_t usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

inline std::size_t stack_allowance() { return 0; }

// The only stack on offer is another thread's. This one sleeps meanwhile.
inline void call_on_new_stack(void (*function)(void*) noexcept, void* argument) {
  std::thread(function, argument).join();
}

}  // namespace lifeguard::detail
