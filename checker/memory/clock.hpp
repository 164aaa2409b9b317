// Vector clocks. They are immutable and live in one pool, so a state is copied by copying handles,
// and backtracking frees every later clock by moving one number.
#pragma once

#include <algorithm>
#include <cstdint>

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

  Clock raised(int thread, Epoch epoch) const {
    if ((*this)[thread] >= epoch) return *this;
    return build(std::max(size(), thread + 1),
                 [&](int each) { return each == thread ? epoch : (*this)[each]; });
  }

  bool covers(Clock other) const {
    for (int thread = 0, end = other.size(); thread < end; ++thread) {
      if (other[thread] > (*this)[thread]) return false;
    }
    return true;
  }

  Clock operator|(Clock other) const {
    if (empty()) return other;
    if (covers(other)) return *this;
    return build(std::max(size(), other.size()),
                 [&](int thread) { return std::max((*this)[thread], other[thread]); });
  }
  Clock& operator|=(Clock other) { return *this = *this | other; }

 private:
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
    for (int thread = 0, end = size(); thread < end; ++thread) {
      if (clock[thread] >= (*this)[thread]) return true;
    }
    return false;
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
