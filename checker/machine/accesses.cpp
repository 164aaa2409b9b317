#include "checker/machine/accesses.hpp"

#include <algorithm>
#include <bit>

#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

std::uint8_t bytes_in_cell(std::uintptr_t cell, Span bytes) {
  const unsigned from = std::max(bytes.begin, cell * 8) - cell * 8;
  const unsigned until = std::min(bytes.end, cell * 8 + 8) - cell * 8;
  return (1U << until) - (1U << from);
}

}  // namespace

void Accesses::access(Thread& thread, Span bytes, AccessKind kind, int event) {
  const bool is_small = bytes.begin % granule + bytes.size() <= granule;
  if (!(is_small && parts_.bounds.glance().allows(bytes)) &&
      !parts_.bounds.check(thread, bytes, event))
    return;
  const std::uintptr_t race = record(thread, bytes, kind, event);
  if (race == 0) return;
  // A relaxed atomic hands over an address without ordering anything.
  if (!parts_.model.has(feature::history)) parts_.bounds.check_for_stale_local(thread, race, event);
  report_race(thread, race, event);
}

void Accesses::access_object(Thread& thread, AccessKind kind, int event) {
  const Request& request = thread.request;
  if ((request.address & phantom_bits) != 0) return;
  const Span bytes{request.address, request.address + std::max<std::size_t>(request.size, 1)};
  if (event < 0 && parts_.tracer.is_on()) {
    const Action action = kind == AccessKind::atomic_read ? Action::read : Action::write;
    event = parts_.tracer.show_if_to_blame(thread, action, bytes);
  }
  if (request.has(flag::unwatched)) {
    parts_.bounds.check(thread, bytes, event);
  } else {
    access(thread, bytes, kind, event);
  }
}

void Accesses::end_life(Thread& thread, Span bytes, int event) {
  const std::uintptr_t race = record(thread, bytes, AccessKind::write, event);
  if (race != 0 && !overlooks_races_with_end_of_life && report_race(thread, race, event)) {
    parts_.conclusion.details.races_with_end_of_life = true;
  }
  if (!parts_.model.has(feature::clocks) || !parts_.conclusion.is_running() ||
      !layout::in_heap(bytes.begin))
    return;
  // Any later access to a block is a use after free, so no state need remember the earlier ones. A
  // local soon has another in its place.
  forget(bytes);
}

void Accesses::forget(Span bytes) {
  for (std::uintptr_t cell = bytes.begin >> 3; cell * 8 < bytes.end; ++cell) {
    if (Usage::is_contended(parts_.usage.at(cell), Usage::both_halves)) races.forget(cell);
  }
}

Accesses::Rivals Accesses::rivals_of(Span bytes) const {
  Rivals rivals = Rivals::none;
  for (std::uintptr_t cell = bytes.begin >> 3; cell * 8 < bytes.end; ++cell) {
    const Usage::Entry usage = parts_.usage.at(cell);
    if (!Usage::is_contended(usage, Usage::halves_of(cell, bytes.begin, bytes.end))) continue;
    if (!is_written_once(usage)) return Rivals::any;
    rivals = Rivals::earlier;
  }
  return rivals;
}

// With histories an allocation is a write. So whoever gets to a block before it is published races
// with that, and nothing can come before the writes that initialise it.
inline bool Accesses::is_written_once(Usage::Entry usage) const {
  const Model& model = parts_.model;
  return (usage & Usage::rewritten) == 0 && model.fidelity == Fidelity::exhaustive &&
         model.has(feature::history);
}

// Whole blocks are written as they end, and mostly as they were in the last execution.
inline std::uintptr_t Accesses::first_of_note(const Thread& thread, Span bytes,
                                              AccessKind kind) const {
  const Usage usage = parts_.usage;
  const std::uintptr_t end = (bytes.end + 7) >> 3;
  std::uintptr_t cell = bytes.begin >> 3;
  if (parts_.threads.alone()) {
    while (cell < end && (usage.at(cell) & Usage::holds_object) == 0) ++cell;
  } else if (parts_.model.fidelity != Fidelity::complete) {
    const Usage::User user = thread.user_at(bytes.begin);
    while (cell < end && Usage::is_routine(usage.at(cell), Usage::both_halves, user, kind)) ++cell;
  }
  return cell;
}

std::uintptr_t Accesses::record(Thread& thread, Span bytes, AccessKind kind, int event) {
  const bool sees_all = parts_.model.fidelity == Fidelity::complete;
  const bool alone = parts_.threads.alone();
  bool ends_held_lock = false;
  for (std::uintptr_t cell = first_of_note(thread, bytes, kind); cell * 8 < bytes.end; ++cell) {
    Usage::Entry usage = parts_.usage.at(cell);
    // A plain write makes a new object of whatever lock or atomic was there.
    if (kind == AccessKind::write && (usage & Usage::holds_object) != 0) {
      parts_.objects.for_each_in(cell, bytes, [&](SyncObject& object) {
        ends_held_lock |= object.holds != 0 && in_library_header(object.locked_at);
        parts_.objects.reset(object);
      });
    }
    if (alone) continue;
    const Usage::Halves halves = Usage::halves_of(cell, bytes.begin, bytes.end);
    if (!Usage::has_seen(usage, halves, thread.user_at(cell * 8), kind)) [[unlikely]] {
      usage = learn(thread, cell, halves, kind);
    }
    const bool contended = Usage::is_contended(usage, halves);
    if (!contended && !sees_all) continue;
    if (parts_.symmetry.has_twins()) {
      parts_.symmetry.note_contention(thread, cell * 8);
      // Its parent has finished with it, and nobody else knows where it is.
      if (thread.twin.is_twin && thread.twin.launch.contains(cell * 8)) continue;
    }
    ++contended_so_far;
    if (races.is_full()) {
      parts_.conclusion.refuse("one execution makes more than 67 million accesses to shared memory",
                               Obstacle::limit);
      return 0;
    }
    const CellAccess part{cell, bytes_in_cell(cell, bytes), kind, event,
                          thread.interrupted.shares(cell * 8) ? thread.interrupted.epoch : 0};
    const bool writes = kind == AccessKind::write;
    if (writes && parts_.model.has(feature::history) && !thread.unpublished().contains(cell * 8))
      parts_.usage.note(cell, Usage::rewritten);
    const RaceDetector::Finding finding = !writes && is_written_once(usage)
                                              ? races.check(thread.actor, part)
                                              : races.access(thread.actor, part);
    if (finding == RaceDetector::Finding::race)
      return cell * 8 + std::countr_zero(races.rival_bytes());
    if (finding == RaceDetector::Finding::recorded && contended) expose(thread, part);
  }
  // libstdc++'s mutexes have no destructor that would say so. C only forbids destroying one.
  if (ends_held_lock)
    parts_.conclusion.fail({FailureKind::misuse}, "a mutex is destroyed while it is locked", event);
  return 0;
}

Usage::Entry Accesses::learn(const Thread& thread, std::uintptr_t cell, Usage::Halves halves,
                             AccessKind kind) {
  const std::uintptr_t address = cell * 8;
  if (kind == AccessKind::write && !layout::in_slots(address) && !parts_.world.covers(address)) {
    parts_.conclusion.spoil_proof(
        "the program writes to memory that libc owns, which cannot be rolled back");
  }
  return parts_.usage.note_access(cell, halves, thread.user_at(address), kind);
}

// Without clocks in a state's hash, a race is found by stopping one thread right after its access.
// Two accesses that both follow taking one lock cannot race, so need no such stop. A race with a
// signal's handler always needs one.
inline void Accesses::expose(Thread& thread, const CellAccess& access) {
  const Model& model = parts_.model;
  const bool has_signals = model.has(feature::interruptions);
  if ((model.has(feature::clocks) && !has_signals) || model.fidelity == Fidelity::sampling) return;
  const bool writes = (conflicts_of(access.kind) & bit_of(AccessKind::read)) != 0;
  Footprint touched;
  (writes ? touched.writes : touched.reads) = parts_.contention.bit_of_cell(access.cell);
  footprint |= touched;
  if (thread.guard != 0 && !has_signals && parts_.usage.guarded_only_by(access.cell, thread.guard))
    return;
  thread.exposed |= touched;
  thread.exposed_hash += hash_of(access.cell, access.bytes << 8 | bit_of(access.kind));
}

bool Accesses::report_race(const Thread& thread, std::uintptr_t address, int event) {
  if (races.rival_thread() == thread.id()) {
    parts_.conclusion.fail({FailureKind::misuse},
                           "a signal handler shares a variable that is neither atomic nor volatile "
                           "with the code that it has interrupted",
                           event, races.rival_event());
    return false;
  }
  if (!parts_.conclusion.fail({FailureKind::data_race}, "", event, races.rival_event()))
    return false;
  parts_.conclusion.details.address = address;
  return true;
}

}  // namespace lifeguard::checker
