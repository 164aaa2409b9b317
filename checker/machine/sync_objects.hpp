// Locks, queues, semaphores and atomics. The first operation on an address makes one.
#pragma once

#include <vector>

#include "checker/machine/threads.hpp"
#include "checker/memory/atomics.hpp"

namespace lifeguard::checker {

struct SyncObject {
  std::uintptr_t address = 0;
  std::uintptr_t locked_at = 0;
  Time time{};
  Clock released{};
  Clock released_by_readers{};
  std::uint32_t last_read = 0;  // Step numbers.
  std::uint32_t last_write = 0;
  int location = -1;  // Of an atomic's history.
  int next_in_bucket = -1;
  std::int16_t owner = -1;
  std::uint16_t holds = 0;  // By the owner or, without one, by readers.
  std::uint8_t waiting_writers = 0;
  std::uint8_t size = 0;  // Of an atomic.

  void hand_to(Thread& thread) const {
    thread.actor.now |= released;
    thread.actor.time |= time;
  }
  void take_from(const Thread& thread) {
    released |= thread.actor.now;
    time |= thread.actor.time;
  }
  // Whether a step since then has used it so.
  bool was_used(Use use, std::uint32_t since) const {
    return ((use & reading) != 0 && last_read > since) ||
           ((use & writing) != 0 && last_write > since);
  }
};

class SyncObjects {
 public:
  using State = std::vector<SyncObject>;
  State state;

  SyncObjects(Usage& usage, Atomics& atomics) : usage_(usage), atomics_(atomics) {}

  SyncObject& operator[](int object) { return state[object]; }
  const SyncObject& operator[](int object) const { return state[object]; }
  SyncObject& of(const Thread& thread) { return state[thread.dependency.object]; }
  const SyncObject& of(const Thread& thread) const { return state[thread.dependency.object]; }

  int at(std::uintptr_t address) {
    const std::uintptr_t cell = address >> 3;
    int* link = &bucket_hints_[Usage::index_of(cell)];
    for (int object = first_in_bucket(cell); object >= 0; object = *link) {
      if (state[object].address == address) return object;
      link = &state[object].next_in_bucket;
    }
    const int made = *link = static_cast<int>(state.size());
    state.push_back({.address = address});
    if ((address & phantom_bits) == 0) usage_.note(cell, Usage::holds_object);
    return made;
  }

  // Visits those that start in the cell and overlap the bytes.
  void for_each_in(std::uintptr_t cell, Span bytes, auto visit) {
    for (int object = first_in_bucket(cell); object >= 0; object = state[object].next_in_bucket) {
      SyncObject& found = state[object];
      if (found.address < bytes.end && bytes.begin < found.address + std::max<int>(found.size, 1))
        visit(found);
    }
  }

  // Makes it as new.
  void reset(SyncObject& object) {
    if (object.location >= 0) atomics_.close(object.location);
    object.released = object.released_by_readers = {};
    object.time = {};
    object.holds = object.size = object.waiting_writers = 0;
    object.owner = -1;
  }

 private:
  // A hint outlives backtracking: it is right exactly when its object still exists in this bucket.
  int first_in_bucket(std::uintptr_t cell) const {
    const std::size_t bucket = Usage::index_of(cell);
    const int hint = bucket_hints_[bucket];
    return hint < std::ssize(state) && Usage::index_of(state[hint].address >> 3) == bucket ? hint
                                                                                           : -1;
  }

  Usage& usage_;
  Atomics& atomics_;
  int* bucket_hints_ = reserve_pages<int>(Usage::cells);
};

}  // namespace lifeguard::checker
