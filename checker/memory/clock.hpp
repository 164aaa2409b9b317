// Vector clocks. They are immutable and live in one pool, so a state is copied by copying handles,
// and backtracking frees every later clock by moving one number.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace lifeguard::checker {

// A thread's steps are numbered from 1. A step includes the plain accesses just before it.
using Epoch = std::uint32_t;

class Clock {
 public:
  static constexpr std::uint32_t pool_words = 1U << 28;
  static inline Epoch* pool = nullptr;  // pool[0] is 0: the empty clock.
  static inline std::uint32_t pool_used = 1;

  template <class EpochOf>
  static Clock build(int threads, EpochOf epoch_of) {
    Clock made;
    made.offset_ = pool_used;
    Epoch* words = pool + pool_used;
    words[0] = threads;
    for (int thread = 0; thread < threads; ++thread) words[1 + thread] = epoch_of(thread);
    pool_used += 1 + threads;
    return made;
  }

  bool empty() const { return offset_ == 0; }
  int size() const { return static_cast<int>(pool[offset_]); }
  Epoch operator[](int thread) const { return thread < size() ? pool[offset_ + 1 + thread] : 0; }

  std::span<const Epoch> epochs() const { return {pool + offset_ + 1, pool[offset_]}; }

  Clock raised(int thread, Epoch epoch) const {
    if ((*this)[thread] >= epoch) return *this;
    const Clock made = widened(thread + 1);
    pool[made.offset_ + 1 + thread] = epoch;
    return made;
  }

  bool covers(Clock other) const {
    const std::span own = epochs();
    const std::span others = other.epochs();
    for (std::size_t thread = others.size(); thread-- > 0;) {
      if (others[thread] > (thread < own.size() ? own[thread] : 0)) return false;
    }
    return true;
  }

  Clock operator|(Clock other) const {
    if (empty()) return other;
    if (covers(other)) return *this;
    const Clock made = widened(other.size());
    Epoch* into = pool + made.offset_ + 1;
    for (const Epoch epoch : other.epochs()) {
      *into = std::max(*into, epoch);
      ++into;
    }
    return made;
  }
  Clock& operator|=(Clock other) { return *this = *this | other; }

 private:
  // A copy with room for at least this many threads.
  Clock widened(int threads) const {
    const std::span own = epochs();
    const int known = size();
    return build(std::max(known, threads),
                 [&](int thread) { return thread < known ? own[thread] : 0; });
  }

  std::uint32_t offset_ = 0;
};

// The mirror image of a clock: for each thread, the first step that has some property.
class Frontier {
 public:
  static constexpr Epoch never = ~Epoch{0};

  bool empty() const { return inverted_.empty(); }
  int size() const { return inverted_.size(); }
  Epoch operator[](int thread) const { return ~inverted_[thread]; }
  void add(int thread, Epoch epoch) { inverted_ = inverted_.raised(thread, ~epoch); }
  void add(Frontier other) { inverted_ |= other.inverted_; }

  bool reached_by(Clock clock) const {
    const std::span own = inverted_.epochs();
    const std::span others = clock.epochs();
    // With no early exit, the loop takes several threads at once.
    unsigned reached = 0;
    for (std::size_t thread = 0, end = std::min(own.size(), others.size()); thread < end; ++thread)
      reached |= others[thread] >= ~own[thread] ? 1 : 0;
    return reached != 0;
  }

 private:
  Clock inverted_;
};

// Frees the clocks made while it lives.
class ScratchClocks {
 public:
  ScratchClocks() = default;
  ScratchClocks(const ScratchClocks&) = delete;
  ScratchClocks& operator=(const ScratchClocks&) = delete;
  ~ScratchClocks() { Clock::pool_used = mark_; }

 private:
  std::uint32_t mark_ = Clock::pool_used;
};

}  // namespace lifeguard::checker
