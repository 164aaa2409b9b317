// The checked program's threads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "checker/memory/timeline.hpp"
#include "checker/memory/usage.hpp"
#include "checker/port/layout.hpp"
#include "checker/port/request.hpp"
#include "checker/search/system.hpp"

namespace lifeguard::checker {

enum Use : std::uint8_t { no_use = 0, reading = 1, writing = 2, any_use = 3 };

// How a thread's next step depends on other steps.
struct Dependency {
  int object = -1;
  Use does = no_use;            // What it does to the object.
  Use conflicts_with = no_use;  // What another step could do first that would change its result.
  bool reads_history = false;   // A store made later adds to its options, and takes none away.
};

enum class Phase : std::uint8_t { live, finished, joined };

// What virtual_time.hpp keeps for each thread.
struct ThreadClock {
  std::uintptr_t site = 0;     // Of the program's last own read.
  std::uint64_t recheck = 0;   // The deadline that libstdc++ is about to compare with the clock.
  std::uint64_t due = 0;       // The Time::slept at which its present sleep or timed wait ends.
  std::uint64_t used_up = 0;   // Of its last distant deadline, if that was as old as it could be.
  std::uint64_t sleeps = 0;    // A Bloom filter of the sleeps that it has slept.
  std::uint32_t began_at = 0;  // The step before its present sleep or timed wait.
  std::uint32_t last_tick = 0;
  std::uint8_t repeats = 0;
  std::uint8_t idle_polls = 0;  // Since it last slept, or wrote outside its stack.
  bool has_leapt = false;
  bool keeps_recheck = false;             // Past the next reading.
  bool unexplained = false;               // That read has not yet been used as a deadline.
  Readiness expiry = Readiness::blocked;  // How its present wait may end if nobody ends it.
};

// What hold_ups.hpp keeps: Bloom filters of the objects that a thread has polled, at one
// Time::slept and at the one before.
struct Looks {
  std::uint64_t at = 0;
  std::uint64_t latest = 0;
  std::uint64_t before = 0;
};

// What detours.hpp keeps: where a thread could be, had it left out some reads since its last write.
struct Shortcuts {
  std::array<std::uint64_t, 6> positions{};  // Newest first.
  std::uint64_t current = 0;                 // Where it is, if it has only read since then.
  std::uint64_t streak = 1;  // Names these reads, in this execution and those that go on from it.
  std::uint8_t visited = 0;  // One bit each: it has been there itself.
};

// What heap.hpp keeps: a loop that polls at one place, and what it has allocated in this round.
struct Polling {
  std::uintptr_t site = 0;
  std::uintptr_t heap_top = 0;
  Span shelf{};
  int blocks_kept = 0;
  std::int16_t rounds = 0;
  std::int16_t other_sites = 0;  // Passed in this round.
};

// What steps/barriers.cpp keeps. Barriers are objects, or -1.
struct Barriers {
  std::array<int, 3> met{-1, -1, -1};  // Those that have counted it as a user.
  int awaited = -1;
  bool is_serial = false;
  bool ignores_serial = false;  // In its present wait. Its place in the code tells that too.
};

// What a signal's handler has interrupted. The signal could as well have come in the middle of the
// plain accesses since the thread's last step, so the handler's own are not ordered after those.
struct Interrupted {
  Epoch epoch = 0;  // 0 unless a handler is running.
  std::uint64_t exposed_hash = 0;
  Span handlers_frames{};
  std::uintptr_t error_number = 0;  // A handler may use errno, if it puts the value back.

  bool shares(std::uintptr_t address) const {
    return epoch != 0 && !handlers_frames.contains(address) && address / 8 != error_number / 8;
  }
};

// What symmetry.hpp keeps.
struct Twin {
  std::uint64_t family = 0;
  Span launch{};
  std::uint32_t spawned_at = 0;
  bool is_twin = false;
  std::uint64_t first_looks = 0;
  Digest in_world{};    // Of its territory, as the world hashes that,
  Digest by_offsets{};  // and as it would be for any twin in its place.
};

struct Thread {
  Request request;  // What it will do next.
  Operation operation;
  Dependency dependency;
  Actor actor;
  void* stack_pointer = nullptr;
  std::uintptr_t heap_top = 0;
  Span shelf{};                      // Free room below the top, if the heap descends.
  std::uintptr_t published_top = 0;  // Its heap top when it last told another thread anything.
  std::uintptr_t argument = 0;       // Of its function.
  std::uintptr_t library_top = 0;    // Frames below this may be a compiled library's.
  std::uint32_t stack_bytes = 0;
  int error_number = 0;
  Phase phase = Phase::live;
  bool detached = false;
  bool is_daemon = false;
  bool never_blocks = false;      // Its next step.
  std::uint8_t hidden_locks = 0;  // It is inside an operation that must not be interrupted.
  std::int16_t handle_of = 0;     // The slot whose pthread_t it has.
  std::int16_t joined_by = -1;

  int queue = -1;   // The object whose waiters it has joined.
  int relock = -1;  // The lock it will take after that wait.
  int waker = -1;   // Who notified it.
  std::uint32_t woken_at = 0;
  std::array<int, 4> read_locks{-1, -1, -1, -1};  // Objects, or -1.
  int more_read_locks = 0;

  // Its plain accesses since its last step, unless a lock that it just took has always guarded
  // them.
  Footprint exposed;
  std::uint64_t exposed_hash = 0;
  std::uintptr_t guard = 0;
  Usage::User user = 0;  // Names the last mutex that it took, until it releases any.

  ThreadClock clock;
  Looks looks;
  Polling polling;
  Shortcuts shortcuts;
  // A Bloom filter of where it has read since it last changed anything.
  std::uint64_t sites_read = 0;
  Barriers barriers;
  Interrupted interrupted;
  Twin twin;

  int id() const { return actor.id; }
  // What any twin does outside its territory, each of them may do in a state with the same hash.
  bool stands_for_twins(std::uintptr_t address) const {
    return twin.is_twin && address - layout::slot(id()) >= layout::slot_bytes &&
           !twin.launch.contains(address);
  }
  Usage::User user_at(std::uintptr_t address) const {
    if (interrupted.shares(address)) return Usage::several(Usage::user_of(id(), 0));
    return stands_for_twins(address) ? Usage::several(user) : user;
  }
  // No other thread can touch these blocks without racing with their allocation.
  Span unpublished() const { return {std::min(published_top, heap_top), heap_top}; }
  bool is_gone() const { return phase == Phase::joined || (phase == Phase::finished && detached); }
  bool will_act() const {
    return phase == Phase::live && !request.is(step::exit) && !request.is(step::hang);
  }
  bool has_distant_deadline() const {
    return request.has(flag::timed) && !request.is(step::sleep) &&
           clock.expiry == Readiness::distant;
  }
};

class Threads {
 public:
  struct State {
    std::vector<Thread> all;
    int unjoined = 0;
    bool has_twins = false;
  } state;
  std::string fresh_thread_locals;  // What a thread's are when it starts.

  // References to threads outlive a spawn.
  Threads() { state.all.reserve(limits::threads); }

  Thread& operator[](int id) { return state.all[id]; }
  const Thread& operator[](int id) const { return state.all[id]; }
  auto begin() { return state.all.begin(); }
  auto end() { return state.all.end(); }
  auto begin() const { return state.all.begin(); }
  auto end() const { return state.all.end(); }
  int size() const { return static_cast<int>(state.all.size()); }

  // No other thread has started, or all have been joined: nothing is concurrent.
  bool alone() const { return state.unjoined == 1; }

  // A thread that takes the place of an ended one comes after it, and goes on counting its epochs.
  Thread& add(int id) {
    if (id == size()) state.all.emplace_back().phase = Phase::joined;
    Thread& thread = state.all[id];
    if (thread.phase == Phase::joined) ++state.unjoined;
    thread = {.actor = {.id = id, .now = thread.actor.now}, .heap_top = thread.heap_top};
    thread.handle_of = static_cast<std::int16_t>(thread.id());
    thread.user = Usage::user_of(thread.id(), 0);
    return thread;
  }
};

}  // namespace lifeguard::checker
