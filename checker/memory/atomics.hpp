// The stores that atomic loads may still read, under RC11 with C++20's release sequences.
// (Lahav et al., "Repairing Sequential Consistency in C/C++11", PLDI 2017.)
//
// Each location keeps its stores in modification order. An access picks a place in that order, as
// a distance from the newest store: a load reads the store there, and a store goes right after it.
// The newer stores are the ones that it misses. Coherence forbids missing a store that happens
// before the access, or whose reader does. seq_cst.cpp forbids the misses that close a psc cycle.
// Nothing depends on the order in which threads ran, so every consistent execution can be built in
// any order that respects program order and reads-from.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "checker/base/order.hpp"
#include "checker/memory/timeline.hpp"

namespace lifeguard::checker {

struct Store {
  Value value = 0;
  Time time;
  int older = -1;
  int event = -1;
  std::uint32_t step = 0;  // When it was made, counting all threads' steps from 1.
  Epoch epoch = 0;
  std::int16_t writer = 0;
  bool glued = false;  // A read-modify-write: nothing may come between it and the older store.
  Clock released;
  Frontier seen;  // The steps that wrote or read it.

  // The psc relation, reduced to what can still close a cycle.
  Frontier after_access;  // What follows a seq_cst access that misses this store.
  Frontier after_fence;   // What follows a seq_cst fence before any access that misses it.
  Clock seq_cst_users;    // Its seq_cst write and reads.
  Clock writer_fences;    // The seq_cst fences that happen before its write.
  Clock reader_fences;    // And before its reads.

  bool written_before(Clock clock) const { return clock[writer] >= epoch; }
};

struct Location {
  std::uintptr_t address = 0;
  int newest = -1;  // -1 while the bytes are not in use as an atomic.
  int length = 0;
};

struct AtomicAccess {
  bool reads = false;
  bool writes = false;
  Order order = Order::seq_cst;
};

class Atomics {
 public:
  struct State {
    std::vector<Location> locations;
    std::vector<Store> stores;
    int first_free = -1;
  };
  struct Rules {
    bool history = false;        // Without it every access takes the newest store.
    bool fences = false;         // The program has fences.
    bool store_buffers = false;  // TSO takes the place of psc: see machine/memory_models.hpp.
  };

  explicit Atomics(Timeline& timeline) : timeline_(timeline) {}

  State state;
  Rules rules;

  int add_location(std::uintptr_t address);
  // Starts a new history, unless the newest store already has this value.
  void open(int location, Value in_memory);
  void close(int location);
  Store& store_at(int location, int distance);

  // Calls visit(store, distance, permits) for each coherent place, newest first. permits(access)
  // says whether that access may take the place. Stores made before `first_step` are left out.
  template <class Visit>
  void for_each_place(int location, const Actor& actor, std::uint32_t first_step,
                      Visit visit) const;

  // Returns the store made, if the access writes.
  Store* perform(int location, Actor& actor, int distance, AtomicAccess access, Value value);
  void fence(Actor& actor, Order order);

  // Drops the stores that none of these clocks can read any more.
  void prune(int location, std::span<const Clock> readers);
  // Drops all but the newest few. What remains is legal, but no longer complete.
  void truncate(int location, int length);

 private:
  struct Missed {
    Frontier after_access;
    Frontier after_fence;
    bool glued = false;  // The oldest of them.

    void add(const Store& store) {
      after_access.add(store.after_access);
      after_fence.add(store.after_fence);
      glued = store.glued;
    }
  };
  // What precedes an access in psc.
  struct Precedents {
    Clock fences;
    Clock all;  // Only if the access is seq_cst.
  };

  Precedents precedents(int location, const Actor& actor, int place, AtomicAccess access) const;
  bool permits(int location, const Actor& actor, int place, const Missed& missed,
               AtomicAccess access) const;
  void order_access(const Actor& actor, const Precedents& before, const Missed& missed);
  void order_fence(const Actor& actor);
  int allocate_store();
  void drop_older_than(Location& location, int kept);

  Timeline& timeline_;
};

template <class Visit>
void Atomics::for_each_place(int location, const Actor& actor, std::uint32_t first_step,
                             Visit visit) const {
  const ScratchClocks scratch;
  Missed missed;
  int distance = 0;
  const int newest = state.locations[location].newest;
  // The next store to visit, at this place or an older one. Passing a store costs much more.
  const auto next_wanted = [&](int place) {
    while (place >= 0 && state.stores[place].step < first_step) place = state.stores[place].older;
    return place;
  };
  for (int place = newest, wanted = next_wanted(newest); wanted >= 0; ++distance) {
    const Store& store = state.stores[place];
    if (place == wanted) {
      visit(store, distance, [&](AtomicAccess access) {
        return distance == 0 || permits(location, actor, place, missed, access);
      });
      wanted = next_wanted(store.older);
    }
    if (wanted < 0 || store.seen.reached_by(actor.now)) return;
    if (rules.store_buffers && (!actor.lags() || store.step <= actor.view)) return;
    missed.add(store);
    place = store.older;
  }
}

}  // namespace lifeguard::checker
