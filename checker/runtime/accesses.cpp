// Plain memory accesses.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "checker/runtime/heap.hpp"
#include "checker/runtime/machine.hpp"
#include "checker/runtime/port.hpp"

namespace lifeguard::checker {
namespace {

std::uint8_t bytes_in_cell(std::uintptr_t cell, Span bytes) {
  const unsigned from = std::max(bytes.begin, cell * 8) - cell * 8;
  const unsigned until = std::min(bytes.end, cell * 8 + 8) - cell * 8;
  return (1U << until) - (1U << from);
}

}  // namespace

void Machine::access(Thread& thread, Span bytes, AccessKind kind, int event) {
  const bool sees_all = fidelity_ == Fidelity::complete;
  for (std::uintptr_t cell = bytes.begin >> 3; cell * 8 < bytes.end; ++cell) {
    Usage::Entry usage = usage_.at(cell);
    if (kind == AccessKind::write && (usage & Usage::holds_object) != 0)
      forget_objects(cell, bytes);
    if (alone()) continue;
    const Usage::Halves halves = Usage::halves_of(cell, bytes.begin, bytes.end);
    if (!Usage::has_seen(usage, halves, thread.user, kind)) [[unlikely]] {
      usage = note_new_use(thread, cell, halves, kind);
    }
    const bool contended = Usage::is_contended(usage, halves);
    if (contended || sees_all) {
      access_shared(thread, {cell, bytes_in_cell(cell, bytes), kind, event}, contended);
    }
  }
}

// Most accesses are within one cell, used as it has been before, that cannot race.
void Machine::drain_log(Thread& thread) {
  const Usage usage = usage_;
  const Usage::User user = thread.user;
  const bool is_alone = alone();
  const bool sees_all = fidelity_ == Fidelity::complete;
  const std::uintptr_t mapped = layout::slot(slots_.size()) - layout::base;
  for (const LoggedAccess logged : std::span(port.log.data(), port.cursor)) {
    const Span bytes = bytes_of(logged);
    const AccessKind kind = (logged & 1) != 0 ? AccessKind::write : AccessKind::read;
    const std::uintptr_t cell = bytes.begin >> 3;
    const bool is_live = bytes.begin - layout::base >= mapped ||
                         (layout::in_heap(bytes.begin) ? heap::is_live(bytes.begin)
                                                       : !in_returned_frame(thread, bytes.begin));
    if (bytes.end <= cell * 8 + 8 && is_live) {
      const Usage::Entry known = usage.at(cell);
      const Usage::Halves halves = Usage::halves_of(cell, bytes.begin, bytes.end);
      const bool renews = kind == AccessKind::write && (known & Usage::holds_object) != 0;
      if (!renews && (is_alone || (!sees_all && Usage::has_seen(known, halves, user, kind) &&
                                   !Usage::is_contended(known, halves)))) {
        continue;
      }
    }
    if (!check_live(thread, bytes, -1)) return;
    access(thread, bytes, kind, -1);
  }
}

Usage::Entry Machine::note_new_use(const Thread& thread, std::uintptr_t cell, Usage::Halves halves,
                                   AccessKind kind) {
  const std::uintptr_t address = cell * 8;
  if (kind == AccessKind::write && !layout::in_slots(address) && address >= 65536 &&
      !world_.covers(address)) {
    spoil_proof("the program writes to memory that libc owns, which cannot be rolled back");
  }
  return usage_.note_access(cell, halves, thread.user, kind);
}

bool Machine::is_contended(Span bytes) const {
  for (std::uintptr_t cell = bytes.begin >> 3; cell * 8 < bytes.end; ++cell) {
    if (Usage::is_contended(usage_.at(cell), Usage::halves_of(cell, bytes.begin, bytes.end)))
      return true;
  }
  return false;
}

inline void Machine::access_shared(Thread& thread, const CellAccess& access, bool contended) {
  if (races_.is_full())
    return give_up_on("one execution makes more than 67 million accesses to shared memory");
  const RaceDetector::Finding finding = races_.access(thread.actor, access);
  if (finding == RaceDetector::Finding::race) {
    const bool with_free = freeing_;
    if (with_free && overlooks_free_races_) return;
    if (status_ != Status::running) return;
    fail("data-race", "", access.event, races_.rival_event());
    raced_with_free_ = with_free;
    failing_address_ = access.cell * 8 + std::countr_zero(races_.rival_bytes());
    return;
  }

  // Without clocks in a state's hash, a race is found by stopping one thread right after its
  // access. Two accesses that both follow taking one lock cannot race, so need no such stop.
  if (finding == RaceDetector::Finding::redundant || !contended || has(feature::clocks) ||
      fidelity_ == Fidelity::sampling) {
    return;
  }
  const bool writes = (conflicts_of(access.kind) & bit_of(AccessKind::read)) != 0;
  Footprint footprint;
  (writes ? footprint.writes : footprint.reads) = bloom_bit(access.cell);
  effects_.data |= footprint;
  if (thread.guard != 0 && usage_.guarded_only_by(access.cell, thread.guard)) return;
  thread.exposed |= footprint;
  thread.exposed_hash += hash_of(access.cell, access.bytes << 8 | bit_of(access.kind));
}

void Machine::access_object(Thread& thread, AccessKind kind, int event) {
  const Request& request = thread.request;
  if ((request.address & phantom_bits) != 0) return;
  const Span bytes{request.address, request.address + std::max<std::size_t>(request.size, 1)};
  if (!check_live(thread, bytes, event)) return;
  access(thread, bytes, kind, event);
}

// A plain write makes a new object of whatever lock or atomic was there.
void Machine::forget_objects(std::uintptr_t cell, Span bytes) {
  for (int at = first_in_bucket(cell); at >= 0; at = state_.objects[at].next_in_bucket) {
    Object& object = state_.objects[at];
    if (object.address < bytes.end &&
        bytes.begin < object.address + std::max<int>(object.size, 1)) {
      reset(object);
    }
  }
}

// Whether the thread keeps filling the log with reads, and coming back to one state.
bool Machine::repeats_without_progress(const Thread& thread) {
  const std::uintptr_t depth = address_of(thread.stack_pointer);
  const auto writes = [](LoggedAccess logged) { return (logged & 1) != 0; };
  if (!layout::in_stack(depth, thread.id()) || std::ranges::any_of(port.log, writes)) {
    idle_stacks_.clear();
    return false;
  }
  constexpr std::size_t frames = 2048;
  constexpr std::size_t remembered = 64;
  constexpr int repeats = 4;
  const std::uint64_t hash =
      XXH3_64bits(thread.stack_pointer, std::min(frames, slots_[thread.id()].stack_top - depth));
  if (idle_stacks_.size() == remembered) idle_stacks_.clear();
  idle_stacks_.push_back(hash);
  return std::ranges::count(idle_stacks_, hash) == repeats;
}

}  // namespace lifeguard::checker
