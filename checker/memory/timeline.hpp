// What each step of each thread did, as far as the memory model needs to look back.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "checker/memory/clock.hpp"

namespace lifeguard::checker {

// Virtual time, in nanoseconds since the program began. It travels with every synchronisation.
struct Time {
  std::uint64_t clock = 0;  // What a reading shows.
  std::uint64_t slept = 0;  // The part of it that went by in sleeps and waits.

  void operator|=(Time other) {
    clock = std::max(clock, other.clock);
    slept = std::max(slept, other.slept);
  }
};

// A thread, as the memory model sees it.
struct Actor {
  int id = 0;
  Clock now;         // Everything that happens before its next step.
  Clock acquirable;  // What an acquire fence would add.
  Clock fenced;      // What it knew at its last release fence.
  Time time;
  // For TSO, as numbers of steps: how far back its loads may read, and its last buffered store.
  std::uint32_t view = 0;
  std::uint32_t buffered = 0;

  Epoch epoch() const { return now[id]; }
  bool lags() const { return view < buffered; }
};

struct Moment {
  // Sums of the hashes of its accesses that can still race: the plain writes, and the rest. A byte
  // has one live write, so it does not matter whose. It may have many reads.
  std::array<std::uint64_t, 2> accesses{};
  std::uintptr_t seq_cst_write = 0;  // The address, if the step was one.
  Epoch last_fence = 0;              // The latest seq_cst fence up to this step.
};

class Timeline {
 public:
  Moment& at(int thread, Epoch epoch) { return threads_[thread][epoch]; }
  const Moment& at(int thread, Epoch epoch) const { return threads_[thread][epoch]; }

  // Starts the actor's next epoch.
  void advance(Actor& actor) {
    const Epoch next = actor.epoch() + 1;
    actor.now = actor.now.raised(actor.id, next);
    if (std::ssize(threads_) <= actor.id) threads_.resize(actor.id + 1);
    std::vector<Moment>& moments = threads_[actor.id];
    if (moments.size() <= next) moments.resize(std::size_t{2} * next);
    moments[next] = {};
    moments[next].last_fence = moments[next - 1].last_fence;
  }

  // Forgets what the actor's current step did in an execution since abandoned.
  void reopen(const Actor& actor) {
    Moment* moment = &at(actor.id, actor.epoch());
    moment->seq_cst_write = 0;
    moment->last_fence = moment[-1].last_fence;
  }

  // The seq_cst fences that happen before a clock.
  Clock fences_before(Clock clock) const {
    return Clock::build(clock.size(),
                        [&](int thread) { return at(thread, clock[thread]).last_fence; });
  }

 private:
  std::vector<std::vector<Moment>> threads_;
};

}  // namespace lifeguard::checker
