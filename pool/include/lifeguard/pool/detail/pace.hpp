// When a thread does better to hold back.
//
// Moving a cache line between cores takes as long as several tiny tasks. So one worker taking big
// batches is faster than two that compete, or one that snatches each task as it arrives. All that
// is decided here is a short delay: no task's fate depends on it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

#include "lifeguard/pool/detail/os.hpp"
#include "lifeguard/pool/detail/processor.hpp"
#include "lifeguard/pool/detail/queue_times.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

// Threads spin only in a pool that has shown some traffic. One that runs a handful of tasks gains
// nothing by it.
inline bool is_warm(std::uint64_t taken) { return taken >= tuning.warm_after; }

// How long a worker stands by before it looks at the queue again.
inline void nap() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

// Whether the other workers can do without one that has been away for about a nap.
inline bool others_keep_up(std::uint64_t taken_meanwhile, std::size_t backlog) {
  return taken_meanwhile >= tuning.torrent ||
         (taken_meanwhile >= tuning.steady && backlog * 4 < taken_meanwhile);
}

// For a submitter that finds a long queue full. If the tasks are tiny, it then has room for many,
// instead of stopping the workers for each.
inline void let_workers_catch_up(std::size_t capacity) {
  constexpr std::size_t longest = 256;
  pause(std::min(capacity / 4, longest));
}

// Submitters that flood the queue together go faster in long turns than task by task. So one that
// collides with another steps aside, and its core can go to a worker.
class SubmitterTurns {
 public:
  std::unique_lock<Mutex> lock(Mutex& mutex, const Stamper& stamper) {
    constexpr unsigned long_turn = 1024;
    if (patience == 0 || !wait_for_turn(mutex)) mutex.lock();
    if (stamper.sees_flood() && std::exchange(last_submitter_, &patience) != &patience) {
      patience = long_turn;
    }
    return {mutex, std::adopt_lock};
  }

 private:
  // True means that it has the lock.
  static bool wait_for_turn(Mutex& mutex) {
    constexpr int attempts = 4;
    --patience;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (mutex.try_lock()) return true;
      std::this_thread::yield();
    }
    return false;
  }

  // For how many more submissions this thread expects a rival.
  static inline thread_local unsigned patience = 0;

  const unsigned* last_submitter_ = nullptr;  // The address of its patience. Guarded by the mutex.
};

// One worker's view of its own recent tasks.
class Pace {
 public:
  // A worker that snatches each task slows the submitter so much that batches never grow, and the
  // stream looks like a trickle. So once in a window it holds back to find out.
  void ends_batch(std::size_t size, std::uint64_t taken) {
    constexpr std::size_t longest = 512;
    // A slow submitter adds only a few meanwhile. One that adds as many each time waits for them.
    const bool is_slow_stream = std::exchange(lingered_, 0) >= enough_for_dozens &&
                                size >= tuning.stream && size != last_size_;
    last_size_ = size;
    if (size >= tuning.big_batch) return;
    if (size >= tuning.stream) delay_ = std::min(size * 2, longest);
    if (is_slow_stream) delay_ = std::max(delay_, longest / 2);
    if (size >= tuning.stream * 4 || taken % tuning.pace_window == 0) {
      delay_ = std::max(delay_, enough_for_dozens);
    }
  }

  // A long chain of continuations may still be growing. Running each link as it comes would slow
  // its maker tenfold.
  void follows_long_chain() { delay_ = enough_for_dozens; }

  // After a small batch, gives a stream of submissions the time to build a bigger one.
  void linger() {
    if (delay_ == 0) return;
    lingered_ = std::exchange(delay_, 0);
    pause(lingered_);
  }

  // Nothing came meanwhile.
  void runs_dry() { lingered_ = 0; }

  // Call once for each task, with the number that all workers have taken. True means that this
  // worker's tasks are tiny and others are competing for them.
  bool is_crowded(std::uint64_t taken) {
    const unsigned window = tuning.pace_window;
    if (taken < window || ++tasks_ < window) return false;
    const Clock::time_point now = Clock::now();
    const bool crowded = now - window_start_ < window * tuning.tiny_task &&
                         taken - taken_at_start_ > window + window / 8;
    tasks_ = 0;
    window_start_ = now;
    taken_at_start_ = taken;
    return crowded;
  }

 private:
  static constexpr std::size_t enough_for_dozens = 128;

  std::size_t delay_ = 0;
  std::size_t lingered_ = 0;  // Before the present batch.
  std::size_t last_size_ = 0;
  unsigned tasks_ = 0;
  Clock::time_point window_start_;
  std::uint64_t taken_at_start_ = 0;
};

// One worker's view of the jobs that it steals. A steal costs the parent as much as dozens of tiny
// children, so a parent that has such children is faster alone.
class Loot {
 public:
  template <typename Action>
  void run(Action run_stolen_job) {
    const bool timed = ++steals_ > tuning.steal_window;
    const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
    run_stolen_job();
    if (timed) spent_ += Clock::now() - start;
  }

  // Call after each. It is true at most once in a window.
  bool was_tiny() {
    if (steals_ < tuning.steal_window * 2) return false;
    steals_ = 0;
    return std::exchange(spent_, {}) < tuning.steal_window * tuning.tiny_task;
  }

 private:
  unsigned steals_ = 0;
  Clock::duration spent_{};
};

}  // namespace lifeguard::detail
