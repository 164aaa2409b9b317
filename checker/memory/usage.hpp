// How each 8-byte cell has been used, in any execution so far.
//
// Most cells are private, read-only or always locked, so they can never race and the search may
// ignore them. That is a guess until the search ends. Each correction starts a new generation, and
// only a search that begins and ends in one generation counts as a proof. Cells that collide here
// share an entry, which only makes the guess more cautious.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "checker/base/pages.hpp"

namespace lifeguard::checker {

enum class AccessKind : std::uint8_t { read, write, atomic_read, atomic_write, volatile_write };

constexpr unsigned bit_of(AccessKind kind) { return 1U << static_cast<unsigned>(kind); }

// The kinds that race with this one. A volatile flag may be read at any time, but not written by
// two threads at once.
constexpr unsigned conflicts_of(AccessKind kind) {
  using enum AccessKind;
  constexpr unsigned plain = bit_of(read) | bit_of(write);
  constexpr std::array<unsigned, 5> conflicts{
      bit_of(write) | bit_of(atomic_write) | bit_of(volatile_write), 0x1f, bit_of(write), plain,
      plain | bit_of(volatile_write)};
  return conflicts[static_cast<unsigned>(kind)];
}

class Usage {
 public:
  using Entry = std::uint64_t;
  static constexpr std::size_t cells = std::size_t{1} << 26;

  // The two halves of a cell are told apart, as they often hold two variables. Each has six bits:
  // the kinds of access seen, and whether some of them conflict and several threads use the cell.
  using Halves = Entry;  // The lowest bit of each half that is meant.
  static constexpr Halves both_halves = 1 | 1 << 6;
  static constexpr Entry holds_object = 1 << 12;
  static constexpr Entry modified = 1 << 13;  // By an atomic operation.
  static constexpr Entry weakly_ordered = 1 << 14;
  static constexpr Entry acq_rel_update = 1 << 15;
  static constexpr Entry loaded_or_stored = 1 << 16;
  // An access may race with a later one, and not just with the cell's initialisation.
  static constexpr Entry rewritten = 1 << 19;
  static constexpr Entry observed = 1 << 20;  // By an atomic operation other than a blind addition.

  static Halves halves_of(std::uintptr_t cell, std::uintptr_t begin, std::uintptr_t end) {
    return Halves{begin < cell * 8 + 4} | Halves{end > cell * 8 + 4} << 6;
  }
  static bool is_contended(Entry known, Halves halves) { return (known & halves * contended) != 0; }

  // Each gigabyte, and so each thread's memory, starts a golden section further on. That keeps a
  // few threads' large buffers far apart.
  static std::size_t index_of(std::uintptr_t cell) {
    constexpr std::size_t golden_section = 41'475'559;
    return (cell + (cell >> 27) * golden_section) & (cells - 1);
  }

  Entry at(std::uintptr_t cell) const { return entry(cell).load(std::memory_order_relaxed); }

  // Who makes an access: a thread, and the mutex that it holds, if any.
  using User = Entry;
  static User user_of(int thread, std::uintptr_t mutex) {
    // A thread past the last number counts as several.
    return std::min(Entry(thread + 1) << user_shift, user_mask) |
           (can_guard(mutex) ? guard_of(mutex) : unguarded);
  }
  // An entry has room for no other address. Spin locks may be only 4-aligned.
  static bool can_guard(std::uintptr_t mutex) {
    return mutex != 0 && guard_of(mutex) >> guard_shift << 3 == mutex;
  }

  static User several(User user) { return user | user_mask; }

  static bool has_seen(Entry known, Halves halves, User user, AccessKind kind) {
    const Entry differs = known ^ user;
    return (~known & halves * bit_of(kind)) == 0 &&
           ((differs & user_mask) == 0 || (known & user_mask) == user_mask) &&
           ((known & unguarded) != 0 || (differs & (guard_mask | unguarded)) == 0);
  }

  // Whether such an access teaches nothing, cannot race, and overwrites no lock or atomic. It is
  // asked of every access, so it has no branch.
  static bool is_routine(Entry known, Halves halves, User user, AccessKind kind) {
    const Entry seen = halves * bit_of(kind);
    const Entry unwanted = halves * contended | (kind == AccessKind::write ? holds_object : 0);
    const Entry users = (known & user_mask) == user_mask ? 0 : user_mask;
    const Entry guards = (known & unguarded) != 0 ? 0 : guard_mask | unguarded;
    return (((known ^ seen) & (seen | unwanted)) | ((known ^ user) & (users | guards))) == 0;
  }

  Entry note_access(std::uintptr_t cell, Halves halves, User user, AccessKind kind) {
    return revise(cell, both_halves * contended | rewritten, [&](Entry known) {
      const bool alone =
          user != several(user) && ((known & user_mask) == 0 || ((known ^ user) & user_mask) == 0);
      known |= halves * bit_of(kind) | (alone ? user & user_mask : user_mask) | (user & unguarded);
      if ((known & unguarded) == 0) known = with_guard(known, user & guard_mask);
      if (alone || (known & unguarded) == 0) return known;
      for (const Halves half : {Halves{1}, both_halves - 1}) {
        for (unsigned each = 0; each < 5; ++each) {
          const bool conflict =
              (known & half << each) != 0 && (known & half * conflicts_of(AccessKind(each))) != 0;
          if (conflict) known |= half * contended;
        }
        const auto has = [&](AccessKind each) { return (known & half * bit_of(each)) != 0; };
        if (has(AccessKind::volatile_write) ||
            (has(AccessKind::read) && has(AccessKind::atomic_write)))
          known |= rewritten;
      }
      return known;
    });
  }

  Entry note(std::uintptr_t cell, Entry flags) {
    return revise(cell, loaded_or_stored | rewritten | observed,
                  [&](Entry known) { return known | flags; });
  }

  // Notes an access right after locking a mutex. True if no other mutex has guarded the cell.
  bool guarded_only_by(std::uintptr_t cell, std::uintptr_t mutex) {
    const Entry revised =
        revise(cell, many_guards, [&](Entry known) { return with_guard(known, guard_of(mutex)); });
    return (revised & many_guards) == 0;
  }

  std::uint64_t generation() const { return shared_->generation; }

  // Lives while a guess is corrected. Another process may see the change at once, and so never make
  // it itself; by then its generation must already be over.
  class Correction {
   public:
    explicit Correction(Usage& usage, bool is_one = true)
        : generation_(is_one ? &usage.shared_->generation : nullptr) {
      if (generation_ != nullptr) ++*generation_;
    }
    Correction(const Correction&) = delete;
    Correction& operator=(const Correction&) = delete;
    ~Correction() {
      if (generation_ != nullptr) ++*generation_;
    }

   private:
    std::atomic<std::uint64_t>* generation_;
  };

 private:
  static constexpr Entry contended = 1 << 5;
  static constexpr Entry many_guards = 1 << 17;
  static constexpr Entry unguarded = 1 << 18;  // No one mutex is held at every access.
  static constexpr int user_shift = 21;
  static constexpr Entry user_mask = Entry{0x1ff} << user_shift;  // All ones: several threads.
  static constexpr int guard_shift = 30;
  static constexpr Entry guard_mask = ~Entry{0} << guard_shift;

  struct Shared {
    std::atomic<std::uint64_t> generation;
    alignas(64) std::array<std::atomic<Entry>, cells> entries;
  };

  static Entry guard_of(std::uintptr_t mutex) { return Entry{mutex} >> 3 << guard_shift; }
  static Entry with_guard(Entry known, Entry guard) {
    if ((known & guard_mask) == 0) return known | guard;
    return (known & guard_mask) == guard ? known : known | many_guards | unguarded;
  }
  std::atomic<Entry>& entry(std::uintptr_t cell) const { return shared_->entries[index_of(cell)]; }

  template <class Change>
  Entry revise(std::uintptr_t cell, Entry corrections, Change change) {
    Entry known = at(cell);
    for (;;) {
      const Entry revised = change(known);
      if (revised == known) return known;
      const Correction correction(*this, ((revised ^ known) & corrections) != 0);
      if (entry(cell).compare_exchange_strong(known, revised)) return revised;
    }
  }

  Shared* shared_ = reserve_pages<Shared>(1, Visibility::forked_too);
};

}  // namespace lifeguard::checker
