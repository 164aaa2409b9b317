// Looks for data races, and learns which memory can have them.
#pragma once

#include "checker/machine/bounds.hpp"
#include "checker/machine/contention.hpp"
#include "checker/machine/model.hpp"
#include "checker/machine/symmetry.hpp"
#include "checker/machine/sync_objects.hpp"
#include "checker/memory/races.hpp"

namespace lifeguard::checker {

class Accesses {
 public:
  struct Parts {
    Usage& usage;
    Contention& contention;
    Symmetry& symmetry;
    Timeline& timeline;
    const World& world;
    const Threads& threads;
    SyncObjects& objects;
    Bounds& bounds;
    Model& model;
    Conclusion& conclusion;
    Tracer& tracer;
  };

  explicit Accesses(const Parts& parts) : races(parts.timeline), parts_(parts) {}

  // Checks the bounds too.
  void access(Thread& thread, Span bytes, AccessKind kind, int event);
  // Of the lock or atomic that the thread's present step uses.
  void access_object(Thread& thread, AccessKind kind, int event);
  // The end of an object's life is a write to all of it.
  void end_life(Thread& thread, Span bytes, int event);
  // Drops the accesses so far, which nothing can race with any more.
  void forget(Span bytes);

  // Which accesses, in any execution so far, could race with a read of the bytes.
  enum class Rivals : std::uint8_t { none, earlier, any };
  Rivals rivals_of(Span bytes) const;

  RaceDetector races;
  Footprint footprint;                 // Of the present step's accesses that could race.
  std::uint64_t contended_so_far = 0;  // Accesses, in all executions.
  // Makes a race with the end of a life count only once it is a use after free.
  bool overlooks_races_with_end_of_life = false;

 private:
  bool is_written_once(Usage::Entry usage) const;
  // The first of the cells that record() has anything to do for.
  std::uintptr_t first_of_note(const Thread& thread, Span bytes, AccessKind kind) const;
  // Returns the address of a race, or 0.
  std::uintptr_t record(Thread& thread, Span bytes, AccessKind kind, int event);
  Usage::Entry learn(const Thread& thread, std::uintptr_t cell, Usage::Halves halves,
                     AccessKind kind);
  void expose(Thread& thread, const CellAccess& access);
  bool report_race(const Thread& thread, std::uintptr_t address, int event);

  Parts parts_;
};

}  // namespace lifeguard::checker
