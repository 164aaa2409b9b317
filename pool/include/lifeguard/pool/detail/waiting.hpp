// How the pool's threads wait for each other: a short spin, then sleep.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "lifeguard/pool/detail/os.hpp"

namespace lifeguard::detail {

// Any std::chrono duration. One too long for the clock, such as hours::max(), means for ever.
using Timeout = std::chrono::duration<double>;

// A deadline that has always passed, known without reading the clock.
inline constexpr Deadline at_once{};

inline Deadline deadline_after(Timeout timeout) {
  constexpr std::chrono::years longest{100};
  if (timeout <= Timeout::zero()) return at_once;
  if (timeout < longest) return Clock::now() + std::chrono::ceil<Clock::duration>(timeout);
  return never;
}

inline thread_local unsigned failed_spins = 0;

// Polls for about as long as it takes to wake a sleeping thread. False means "not yet".
//
// That is wasted if work is rare, and harmful if the awaited thread needs this very core. So a
// thread whose spins keep failing tries only now and then, until one succeeds.
template <typename Condition>
bool spin_until(Condition holds, Deadline deadline = never) {
  constexpr std::chrono::microseconds longest{50};
  constexpr unsigned tolerated = 4;
  constexpr unsigned retry_every = 64;
  if (holds()) return true;
  if (deadline == at_once) return false;
  if (failed_spins < tolerated || failed_spins % retry_every == 0) {
    const Deadline end = std::min(deadline, Clock::now() + longest);
    while (Clock::now() < end) {
      if (!holds()) continue;
      failed_spins = 0;
      return true;
    }
  }
  ++failed_spins;
  return false;
}

// Half the cost of a mutex, for a lock that one thread takes all the time and others seldom.
class SpinLock {
 public:
  void lock() {
    while (locked_.exchange(true)) back_off();
  }

  // Release pairs with the exchange in lock().
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  // Sleeps if the holder seems to have lost its core. A yield would not help one of lower priority.
  [[gnu::noinline]] void back_off() const {
    pause(2);
    if (!locked_) return;
    pause(32);
    if (locked_) std::this_thread::sleep_for(std::chrono::microseconds(1));
  }

  std::atomic<bool> locked_{false};
};

// A flag that is raised once, with room beside it for its user's own marks. Raising it costs a
// system call only if somebody sleeps.
class Signal {
 public:
  static constexpr std::uint32_t raised = 1;
  static constexpr std::uint32_t sleeper = 2;
  static constexpr std::uint32_t first_mark = 4;

  // Returns the earlier bits. If they include `sleeper`, the caller must wake address().
  std::uint32_t raise(std::uint32_t marks = 0) { return word_.exchange(raised | marks); }
  void lower() { word_ = 0; }

  // Both return the earlier bits.
  std::uint32_t mark(std::uint32_t marks) { return word_.fetch_or(marks); }
  std::uint32_t unmark(std::uint32_t marks) { return word_.fetch_and(~marks); }

  [[nodiscard]] bool is_raised() const { return (word_ & raised) != 0; }
  [[nodiscard]] const FutexWord* address() const { return &word_; }

  // Returns the latest bits, which lack `raised` after a timeout.
  std::uint32_t sleep(Deadline deadline) {
    std::uint32_t bits = mark(sleeper) | sleeper;
    while ((bits & raised) == 0 && futex_wait(&word_, bits, deadline)) bits = word_;
    return bits;
  }

  std::uint32_t spin_then_sleep(Deadline deadline) {
    std::uint32_t bits = 0;
    const auto seen_raised = [&] {
      bits = word_;
      return (bits & raised) != 0;
    };
    return spin_until(seen_raised, deadline) || deadline == at_once ? bits : sleep(deadline);
  }

 private:
  FutexWord word_{0};
};

// Counts the times that something has happened. Read count() while you know that it has not
// happened yet, under the lock that says so; then unlock, and wait for the count to move on.
class Event {
 public:
  [[nodiscard]] std::uint32_t count() const { return count_; }

  // Safe in a signal handler.
  void announce(int sleepers = every_sleeper) {
    ++count_;
    futex_wake(&count_, sleepers);
  }

  // False means timed out.
  [[nodiscard]] bool sleep_past(std::uint32_t seen, Deadline deadline) const {
    while (futex_wait(&count_, seen, deadline)) {
      if (count_ != seen) return true;
    }
    return false;
  }

 private:
  FutexWord count_{0};
};

// A system call put off until the end of a scope. Declare it before the lock, so that the woken
// thread does not run straight into that lock.
class Wakeup {
 public:
  Wakeup() = default;
  Wakeup(const Wakeup&) = delete;
  Wakeup& operator=(const Wakeup&) = delete;
  ~Wakeup() { send(); }

  void raise(Signal& signal, std::uint32_t marks = 0) {
    send();
    if ((signal.raise(marks) & Signal::sleeper) != 0) word_ = signal.address();
  }

 private:
  void send() {
    if (word_ != nullptr) futex_wake(word_, every_sleeper);
    word_ = nullptr;
  }

  const FutexWord* word_ = nullptr;
};

}  // namespace lifeguard::detail
