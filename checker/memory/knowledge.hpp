// Hashes clocks and store histories by what they mean, not by their numbers.
//
// Two executions reach the same state with different epochs. A clock matters only through what it
// covers: the accesses that can still race, and the stores that it may no longer miss. Whatever
// every live thread knows is left out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "checker/base/digest.hpp"
#include "checker/memory/atomics.hpp"

namespace lifeguard::checker {

// A thread that will read only a store made after a given step.
struct AwaitedStore {
  int name = 0;
  int location = 0;
  std::uint32_t since = 0;
};

class Knowledge {
 public:
  Knowledge(const Timeline& timeline, const Atomics& atomics)
      : timeline_(timeline), atomics_(atomics) {}

  // Takes stock of the state and returns the digest of all histories. `latest` covers every step
  // so far; `readers` has a clock for each live thread. `names` says what each thread is called.
  Digest survey(Clock latest, std::span<const Clock> readers, std::span<const AwaitedStore> awaited,
                std::span<const int> names, bool with_time);

  // What the clock means in the state last surveyed; 0 if it adds nothing to any thread.
  std::uint64_t describe(Clock clock) const {
    return clock.empty() ? 0 : meaning_of(clock) - common_;
  }

 private:
  using Stores = __uint128_t;  // One bit for each store that some thread may miss.

  // What a thread's steps up to some epoch add up to.
  struct Known {
    std::uint64_t accesses = 0;
    Stores seen = 0;
    Stores written = 0;
    Stores after_access = 0;
    Stores after_fence = 0;

    void operator+=(const Known& other) {
      accesses += other.accesses;
      seen |= other.seen;
      written |= other.written;
      after_access |= other.after_access;
      after_fence |= other.after_fence;
    }
    bool operator==(const Known&) const = default;
  };
  struct Lane {
    Epoch first = 0;  // The epoch of known_[offset].
    std::size_t offset = 0;
  };
  struct Entry {
    const Store* store = nullptr;
    int location = 0;
    bool oldest = false;
    bool repeats = false;  // Taken to be one more copy of the entry before it.
    Stores mask = 0;       // This store and the older ones of its location.
  };

  void list_stores();
  bool number_stores();
  void sum_lanes(Clock latest, std::span<const Clock> readers, std::span<const int> names);
  const Known& known(int thread, Epoch epoch) const;
  std::uint64_t meaning_of(Clock clock) const;
  std::uint64_t describe_precedents(Clock clock) const;
  std::uint64_t describe_store(const Entry& entry, std::span<const AwaitedStore> awaited,
                               bool with_time) const;

  const Timeline& timeline_;
  const Atomics& atomics_;
  std::vector<int> locations_;
  std::vector<Entry> entries_;
  std::vector<Lane> lanes_;
  std::vector<Epoch> floors_;  // Known to every live thread.
  std::vector<Known> known_;
  Known known_to_all_;
  std::vector<int> telling_lanes_;  // Those that add something above their floor.
  bool has_psc_ = false;
  std::uint64_t common_ = 0;
  std::uint64_t unnumbered_ = 0;
};

}  // namespace lifeguard::checker
