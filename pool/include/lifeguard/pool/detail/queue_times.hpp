// Measures how long tasks wait in the queue.
//
// Reading the clock costs more than posting a task. So every task is stamped only while they come
// at a leisurely rate; in a flood one in 64 is, and it counts for the others.
//
// Each reading also multiplies the schedules that a proof has to cover. So in a program that never
// calls stats(), where nobody could tell, a pool's first few tasks are not stamped.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "lifeguard/pool/detail/os.hpp"
#include "lifeguard/pool/detail/task.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

inline std::uint64_t microseconds_now() {
  return std::chrono::floor<std::chrono::microseconds>(Clock::now().time_since_epoch()).count();
}

inline std::uint64_t weight_of(unsigned level) { return std::uint64_t{1} << (level - 1); }

inline std::atomic<bool> program_reads_stats{false};

// Code that names this sets that flag as the program starts.
template <typename Unused>
inline const bool reads_stats = program_reads_stats = true;

// Picks the tasks to stamp.
class Stamper {
 public:
  void consider(Task& task) {
    if (--countdown_ == 0) stamp(task);
  }

  [[nodiscard]] bool sees_flood() const { return level_ == top_level; }

 private:
  static constexpr unsigned top_level = 7;

  void stamp(Task& task) {
    if (skipped_ < tuning.untimed && !wanted_) {
      ++skipped_;
      countdown_ = 1;
      return;
    }
    const std::uint64_t now = microseconds_now();
    task.set_stamp({now, level_});
    if (++stamps_ == tuning.flood_window || level_ > 1) {
      const std::uint64_t tasks = stamps_ * weight_of(level_);
      const bool flood = now - window_start_ < tasks * tuning.flood_gap.count();
      level_ = flood ? top_level : 1;
      window_start_ = now;
      stamps_ = 0;
    }
    countdown_ = weight_of(level_);
  }

  std::uint64_t countdown_ = 1;
  std::uint64_t window_start_ = 0;
  unsigned stamps_ = 0;
  unsigned level_ = 1;
  unsigned skipped_ = 0;
  const std::atomic<bool>& wanted_ = program_reads_stats;  // The copy that the pool's maker sees.
};

// A histogram with eight buckets to each doubling, so a percentile is right to within 7%.
class QueueTimes {
 public:
  void record(Stamp stamp) {
    if (stamp.level == 0) return;
    add((microseconds_now() - stamp.time) % (1ULL << Stamp::time_bits), weight_of(stamp.level));
  }

  void add(std::uint64_t microseconds, std::uint64_t tasks) {
    counts_[bucket_of(microseconds)] += tasks;
    total_ += tasks;
  }

  [[nodiscard]] std::chrono::microseconds percentile(unsigned percent) const {
    std::size_t bucket = 0;
    for (std::uint64_t sum = counts_[0]; sum * 100 < total_ * percent; sum += counts_[bucket]) {
      ++bucket;
    }
    return std::chrono::microseconds((start_of(bucket) + start_of(bucket + 1)) / 2);
  }

 private:
  static constexpr unsigned step_bits = 3;
  static constexpr std::size_t steps = 1U << step_bits;

  static std::size_t bucket_of(std::uint64_t time) {
    const std::size_t shift = std::bit_width(time >> (step_bits + 1));
    return shift * steps + (time >> shift);
  }

  static std::uint64_t start_of(std::size_t bucket) {
    if (bucket < steps) return bucket;
    return (steps + bucket % steps) << (bucket / steps - 1);
  }

  std::uint64_t total_ = 0;
  std::array<std::uint64_t, (Stamp::time_bits - step_bits + 1) * steps> counts_{};
};

}  // namespace lifeguard::detail
