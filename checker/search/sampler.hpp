// Runs random executions. Each draws its own strategy and its own taste for rare events.
#pragma once

#include "checker/search/livelock.hpp"

namespace lifeguard::checker {

class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  // SplitMix64: unlike the standard engines, it costs nothing to seed for each execution.
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  std::uint32_t below(std::uint32_t bound) { return (next() >> 32) * bound >> 32; }
  bool one_in(std::uint32_t odds) { return odds != 0 && below(odds) == 0; }

 private:
  std::uint64_t state_;
};

class Sampler {
 public:
  explicit Sampler(Campaign& campaign) : campaign_(campaign), probe_(campaign) {}

  // The same seed gives the same execution.
  void sample(std::uint64_t seed);

  // Half of the samples then stop after a few thousand steps, a quarter after twice as many, and so
  // on. One sample of a very long program would otherwise take all the time.
  bool cuts_off = false;

  int most_threads() const { return most_threads_; }
  std::size_t longest() const { return longest_; }

 private:
  // One chance in so many at each step; 0 is never.
  struct Odds {
    std::uint32_t timeout = 0;
    std::uint32_t stale = 0;
    std::uint32_t spurious = 0;
  };

  template <class Picker>
  class Execution;

  template <class Picker>
  void run(Picker picker);
  template <class Picker>
  int pick_thread(Picker& picker, bool after_yield);
  Option pick_option(int thread);

  Campaign& campaign_;
  LivelockProbe probe_;
  Random random_;
  Odds odds_;
  bool is_prompt_ = false;  // This sample wastes no time.
  std::vector<int> ready_;
  std::vector<int> waiting_;
  std::vector<Option> options_;
  std::vector<std::uint64_t> priorities_;
  std::size_t longest_ = 0;         // Of the executions that ended.
  std::uint32_t usual_picks_ = 16;  // A running mean.
  std::size_t most_steps_ = SIZE_MAX;
  int most_threads_ = 1;
};

}  // namespace lifeguard::checker
