// The checked program's heap: one bump allocator for each thread.
//
// An address is used again only in a polling loop's later rounds, or by a choice of the search, so
// stale pointers are caught. Freed bytes are zeroed, and so leave no trace in a state's hash.
//
// For a program that orders blocks by address, the heap also descends: it then grows by a shelf at
// a time, which is filled from the top.
#pragma once

#include <vector>

#include "checker/machine/accesses.hpp"

namespace lifeguard::checker {

class Heap {
 public:
  struct Parts {
    const Threads& threads;
    Slots& slots;
    SyncObjects& objects;
    Bounds& bounds;
    Accesses& accesses;
    Model& model;
    Conclusion& conclusion;
    Tracer& tracer;
  };
  struct State {
    std::size_t bytes_taken = 0;
  } state;

  explicit Heap(const Parts& parts) : parts_(parts) {}

  std::uintptr_t allocate(Thread& thread, const Request& request);
  void deallocate(Thread& thread, std::uintptr_t block);
  // Frees what is still live of a part of a mapping. The rest becomes a block of its own.
  void unmap(Thread& thread, Span pages);
  // Only a vector's elements are live, not the rest of its capacity.
  void move_end(Thread& thread, std::uintptr_t block, std::uintptr_t from, std::uintptr_t to);

  // The program compares this address with another.
  void note_comparison(std::uintptr_t address);
  // The freed blocks that could serve the thread's request.
  std::vector<Span> reusable(const Request& request) const;
  void reuse(Thread& thread, std::uintptr_t block);
  Digest digest_reusable() const;

  // Call whenever the thread stops at a step that a loop may poll with.
  static void note_poll(Thread& thread);

 private:
  void hand_out(Thread& thread, Span block, const Request& request);
  void bury(Thread& thread, Span bytes, int event);
  bool is_vacant(Span block) const;

  Parts parts_;
};

}  // namespace lifeguard::checker
