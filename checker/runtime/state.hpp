// The machine's own state. Together with the world and the store histories it is a snapshot.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "checker/memory/usage.hpp"
#include "checker/runtime/request.hpp"
#include "checker/search/system.hpp"

namespace lifeguard::checker {

// How an operation uses its object. Two operations commute unless one minds what the other does.
enum Use : std::uint8_t { no_use = 0, reading = 1, writing = 2, any_use = 3 };

enum class Phase : std::uint8_t { live, finished, joined };

struct ClockReads {
  std::uintptr_t site = 0;    // Of the program's last own read.
  std::uint64_t recheck = 0;  // The deadline that libstdc++ is about to compare with the clock.
  std::uint8_t repeats = 0;
  bool unexplained = false;  // That read has not yet been used as a deadline.
};

// The positions that a thread could be in had it left out some of its reads since its last write.
struct Shortcuts {
  std::array<std::uint64_t, 6> positions{};  // Newest first.
  std::uint64_t current = 0;                 // Where it is, if it has only read since then.
  std::uint8_t visited = 0;                  // One bit each: it has been there itself.

  Detour find(std::uint64_t position) const {
    const auto at = std::ranges::find(positions, position) - positions.begin();
    if (at == std::ssize(positions)) return Detour::none;
    return (visited >> at & 1) != 0 ? Detour::full_circle : Detour::shortcut_exists;
  }
  void add(std::uint64_t position, bool was_there) {
    if (find(position) != Detour::none) return;
    std::shift_right(positions.begin(), positions.end(), 1);
    positions[0] = position;
    visited = visited << 1 | (was_there ? 1 : 0);
  }
};

// A loop that looks, sleeps or times out at one place, and what it has allocated in its present
// round.
struct Polling {
  std::uintptr_t site = 0;
  std::uintptr_t heap_top = 0;
  int blocks_kept = 0;
  int rounds = 0;
  int other_sites = 0;  // Passed in this round.
};

struct Thread {
  Request request;  // What it will do next.
  Operation operation;
  Actor actor;
  void* stack_pointer = nullptr;
  mutable std::uintptr_t program_depth = 0;  // Where the hooks' frames end, once worked out.
  std::uintptr_t heap_top = 0;
  int object = -1;  // The request's.
  int error_number = 0;
  Phase phase = Phase::live;
  Use use = no_use;
  Use minds = no_use;
  bool detached = false;
  bool never_blocks = false;  // Its next step.

  int queue = -1;   // The object whose waiters it has joined.
  int relock = -1;  // The lock it will take after that wait.
  int waker = -1;   // Who notified it.
  std::uint32_t woken_at = 0;

  // Its plain accesses since its last step, unless a lock that it just took has always guarded
  // them.
  Footprint exposed;
  std::uint64_t exposed_hash = 0;
  std::uintptr_t guard = 0;
  Usage::User user = 0;  // Names the last mutex that it took, until it releases any.

  ClockReads clock_reads;
  Polling polling;
  Shortcuts shortcuts;

  int id() const { return actor.id; }
  bool will_act() const {
    return phase == Phase::live && request.op != Op::exit && request.op != Op::hang;
  }
};

// A lock, queue, semaphore or atomic. The first operation on an address makes one.
struct Object {
  std::uintptr_t address = 0;
  std::uint64_t time = 0;
  Clock released;
  Clock released_by_readers;
  std::uint32_t last_read = 0;  // Step numbers.
  std::uint32_t last_write = 0;
  int location = -1;
  int next_in_bucket = -1;
  std::int16_t owner = -1;
  std::uint16_t holds = 0;  // By the owner or, without one, by readers.
  std::uint8_t size = 0;    // Of an atomic.
};

struct Totals {
  std::size_t heap_bytes = 0;
  int unjoined = 1;
  int spurious_left = 0;
  int outcome = 0;  // Indexes the outcomes seen; 0 is none.
  bool may_exit = false;
};

struct State {
  std::vector<Thread> threads;
  std::vector<Object> objects;
  Totals totals;
};

}  // namespace lifeguard::checker
