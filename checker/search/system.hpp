// A concurrent program, as a search sees it: threads, their next operations, and snapshots.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "checker/base/digest.hpp"
#include "checker/base/failure.hpp"
#include "checker/base/readiness.hpp"

namespace lifeguard::checker {

// One way to take a step: which store to read, which waiter to wake. 0 is the ordinary way.
using Option = std::uint32_t;
constexpr Option spurious_option = 1;  // Spends one of the execution's spurious events.
constexpr Option stale_option = 2;     // Misses a newer store.
constexpr int option_index_shift = 2;

// Every choice in an execution is one of these.
struct Move {
  int thread = 0;
  Option option = 0;
  bool operator==(const Move&) const = default;
};
using Schedule = std::vector<Move>;

// What is read and written, a bit for each. Things that share a bit only seem to conflict.
struct Footprint {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;

  bool empty() const { return (reads | writes) == 0; }
  bool overlaps(Footprint other) const {
    return ((reads & other.reads) | (writes & other.writes)) != 0;
  }
  void operator|=(Footprint other) {
    reads |= other.reads;
    writes |= other.writes;
  }
  void operator&=(Footprint other) {
    reads &= other.reads;
    writes &= other.writes;
  }
};

struct Effects {
  Footprint objects;  // Of synchronising operations.
  Footprint data;     // Of accesses that could race.

  bool empty() const { return objects.empty() && data.empty(); }
  bool overlaps(const Effects& other) const {
    return objects.overlaps(other.objects) || data.overlaps(other.data);
  }
  void operator|=(const Effects& other) {
    objects |= other.objects;
    data |= other.data;
  }
  void operator&=(const Effects& other) {
    objects &= other.objects;
    data &= other.data;
  }
};

// What a thread will do next.
struct Operation {
  std::uintptr_t object = 0;  // 0 if the order of this step and any other never matters.
  std::uintptr_t site = 0;
  Footprint touches;
  Effects waits_for;  // What other threads could do that makes it worth taking this step later.
  std::uint8_t kind = 0;
  bool read_only = false;
  bool silent = false;  // Not a step to a reader: starting, ending, waking when notified.
  bool yields = false;
  bool polls = false;             // A waiting loop may be built on it.
  bool follows_accesses = false;  // Plain ones, whether or not they are known to be shared.
  bool branches = false;          // May have several options that are neither stale nor spurious.
  bool can_wait = false;  // Unless it writes, it could be taken in the same way at any later time.
  bool deviates = false;  // May have options that are.
};

// Puts a thread in the sleep set: it may not move until something it waits for happens after this
// many steps.
using Postponement = std::uint32_t;
constexpr Postponement not_postponed = ~0U;
constexpr Postponement until_woken = ~1U;  // By the search itself.

enum class Status {
  running,
  failed,
  unsupported,
  excused,    // It failed, but only after a distant deadline that hold-ups had used up.
  cut_short,  // By the budget, in the middle of a step.
  outgrown,   // The program needs a more general model than this execution began with.
};

// Whether a step has brought its thread to where fewer steps would have.
enum class Detour : std::uint8_t { none, shortcut_exists, full_circle };

enum class Detail {
  values,  // Enough to know what happens if every load reads the newest store.
  exact,   // Enough to know every behaviour, races included.
};

// What the system may leave out to go faster.
enum class Fidelity {
  sampling,       // Old stores, and races on memory that has never been shared.
  interleavings,  // As exhaustive, and all that only weak memory allows.
  exhaustive,     // Only those races; generation() tells when that was wrong.
  complete,       // Nothing.
};

class Chooser {
 public:
  virtual ~Chooser() = default;
  // The next move; its thread is negative to stop.
  virtual Move choose() = 0;
};

class System {
 public:
  virtual ~System() = default;

  // Work beyond the usual, counted in steps, for whoever keeps a budget to collect.
  std::uint64_t extra_effort = 0;

  virtual Status status() const = 0;
  virtual const Failure& failure() const = 0;
  // What is unsupported.
  virtual const std::string& refusal() const = 0;
  // The program may end now. Other threads may still move first.
  virtual bool may_exit() const = 0;

  // Whether the program has behaviours that are not interleavings.
  virtual bool has_weak_memory() const = 0;

  // No fingerprint includes this: a state with more left covers the same one with fewer.
  virtual int spurious_left() const = 0;

  virtual int threads() const = 0;
  virtual Readiness readiness(int thread) const = 0;
  // Lists the threads that are ready, and those that a timeout or a spurious wake-up could move.
  virtual void movable(std::vector<int>& ready, std::vector<int>& waiting) const = 0;
  // The thread with the earliest deadline that is not due, or -1. Where the others only go round in
  // circles, they use up the time, and it may take its ordinary option.
  virtual int first_distant_deadline() const = 0;
  bool takes_distant_deadline(Move move) const {
    return status() == Status::running && move.thread >= 0 &&
           move == Move{first_distant_deadline()};
  }
  // Whether its next step would end a sleep through which another thread has been held up.
  virtual bool would_waste_time(int thread) const = 0;
  // Whether such sleeps may be why its distant deadline has passed.
  virtual bool is_due_by_waste(int thread) const = 0;
  virtual const Operation& operation(int thread) const = 0;
  // The ordinary option comes first. A postponed thread has only the options that are new.
  virtual void options(int thread, std::uint32_t since, std::vector<Option>& options) = 0;

  virtual Effects step(Move move) = 0;
  // The same as calling step() in a loop, but faster: no call returns across a switch of stacks, so
  // the processor predicts the returns.
  virtual void play(Chooser& chooser) = 0;
  // Of the last step. Only Fidelity::exhaustive looks for one.
  virtual Detour detour() const = 0;
  // Removes the options that are known to be detours, and returns the worst of them.
  virtual Detour drop_detours(int thread, std::vector<Option>& options) = 0;
  virtual const Schedule& schedule() const = 0;
  // Ends an execution that cannot go on as a deadlock, or one that cannot end as a livelock.
  virtual void conclude() = 0;

  // Goes back to the first choice.
  virtual void restart(Fidelity fidelity) = 0;
  // Snapshots are a stack: restoring one keeps it, and invalidates those saved after it.
  virtual void save(std::size_t slot) = 0;
  virtual void restore(std::size_t slot) = 0;
  virtual std::size_t snapshot_bytes() const = 0;

  virtual Digest fingerprint(Detail detail, std::span<const Postponement> postponed = {}) = 0;
  // An exact fingerprint does not say which of such threads is where.
  virtual bool is_twin(int thread) const = 0;
  // Changes whenever earlier fingerprints and effects turn out to have left something out.
  virtual std::uint64_t generation() const = 0;
};

}  // namespace lifeguard::checker
