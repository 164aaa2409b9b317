// Plain memory accesses and the heap.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "checker/runtime/dead_values.hpp"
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

std::uint64_t first_bytes(const Event& event) {
  std::uint64_t value = 0;
  std::memcpy(&value, pointer_to<void>(event.address), std::min(event.size, sizeof value));
  return value;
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

inline bool Machine::in_returned_frame(const Thread& thread, std::uintptr_t address) const {
  const int owner = layout::owner(address);
  if (owner == thread.id() || owner >= threads() || !layout::in_stack(address, owner)) return false;
  const Thread& other = state_.threads[owner];
  if (other.phase != Phase::live) return true;
  const std::uintptr_t depth = address_of(other.stack_pointer);
  constexpr std::size_t largest_hook_frames = 256;
  if (!layout::in_stack(depth, owner) || other.request.op == Op::hang || address >= depth + largest_hook_frames) return false;
  if (other.program_depth == 0) other.program_depth = end_of_hook_frames(depth);
  return address < other.program_depth;
}

bool Machine::check_live(const Thread& thread, Span bytes, int event) {
  if (!layout::in_slots(bytes.begin)) return true;
  failing_address_ = status_ == Status::running ? bytes.begin : failing_address_;
  if (in_returned_frame(thread, bytes.begin)) {
    fail("use-after-free",
         "a thread uses a local variable of another thread's function, which has returned", event);
    return false;
  }
  if (!layout::in_heap(bytes.begin)) return true;
  // Elsewhere the access itself faults.
  if (layout::owner(bytes.begin) >= slots_.size() || !layout::in_heap(bytes.end)) return true;
  if (heap::is_live(bytes.begin) && heap::is_live(bytes.end - 1)) [[likely]]
    return true;
  for (const FreedBlock& block : freed_) {
    if (!block.bytes.contains(bytes.begin)) continue;
    fail("use-after-free", "", event, block.event);
    return false;
  }
  fail("out-of-bounds", "an access falls outside every heap block", event);
  return false;
}

void Machine::trace_access(Thread& thread, const Request& request) {
  const bool writes = request.has(flag::writes);
  Event event = event_of(thread, writes ? Action::write : Action::read);
  event.address = request.address;
  event.size = static_cast<std::size_t>(request.operand);
  // A hook comes before its access, so a write's value is known only at the next request.
  unfinished_write_ = std::move(event);
  if (!writes) finish_traced_write(thread);
}

void Machine::finish_traced_write(Thread& thread) {
  if (!unfinished_write_) return;
  Event event = *std::exchange(unfinished_write_, std::nullopt);
  const Span bytes{event.address, event.address + event.size};
  const AccessKind kind = event.action == Action::write ? AccessKind::write : AccessKind::read;
  event.value = first_bytes(event);
  const int number = emit(std::move(event));
  if (check_live(thread, bytes, number)) {
    access(thread, bytes, kind, number);
  }
}

Value Machine::allocate(Thread& thread, const Request& request) {
  constexpr std::size_t absurd = std::size_t{1} << 40;
  if (request.operand >= absurd || request.other >= absurd) return 0;
  const auto bytes = static_cast<std::size_t>(request.operand);
  const std::size_t alignment = std::max(request.other, heap::granule);
  state_.totals.heap_bytes += bytes + alignment + heap::granule;
  if (state_.totals.heap_bytes > limits::heap_bytes - megabyte) {
    give_up_on(fmt::format("one execution allocates more than the limit of {} MB of memory",
                           limits::heap_bytes / megabyte));
    return 0;
  }
  const std::uintptr_t block = heap::allocate(thread.heap_top, bytes, alignment);
  ++thread.polling.blocks_kept;
  Slot& slot = slots_[thread.id()];
  slot.highest = std::max(slot.highest, thread.heap_top);
  if (tracing()) {
    Event event = event_of(thread, Action::allocate);
    event.address = block;
    event.size = bytes;
    emit(std::move(event));
  }
  return block;
}

void Machine::release(Thread& thread, std::uintptr_t block) {
  const bool valid =
      layout::in_heap(block) && layout::owner(block) < slots_.size() && heap::starts_block(block);
  const Span bytes{block, block + (valid ? heap::size_of(block) : 0)};
  int number = -1;
  if (tracing()) {
    Event event = event_of(thread, Action::free);
    event.address = block;
    event.size = bytes.end - block;
    number = emit(std::move(event));
  }
  if (!valid) {
    for (const FreedBlock& freed : freed_) {
      if (freed.bytes.begin == block) return fail("double-free", "", number, freed.event);
    }
    return fail("crash", "a pointer that was never allocated is freed", number);
  }
  freeing_ = true;
  access(thread, bytes, AccessKind::write, number);
  freeing_ = false;
  if (status_ != Status::running) return;
  if (has(feature::clocks)) {
    for (std::uintptr_t cell = block >> 3; cell * 8 < bytes.end; ++cell) {
      if (Usage::is_contended(usage_.at(cell), Usage::both_halves)) races_.forget(cell);
    }
  }
  heap::release(block, bytes.end - block);
  freed_.push_back({bytes, number});
  if (block >= thread.polling.heap_top && block < thread.heap_top) --thread.polling.blocks_kept;
}

// With fresh addresses in every round, a polling loop that allocates would never repeat a state.
// Its first rounds keep theirs, so that a pointer carried from one round to the next is caught.
void Machine::reuse_polling_memory(Thread& thread) {
  constexpr int fresh_rounds = 3;
  Polling& polling = thread.polling;
  constexpr int longest_round = 8;
  if (polling.site != thread.request.site && polling.other_sites++ < longest_round) return;
  const bool repeats = polling.site == thread.request.site && polling.blocks_kept == 0;
  const int rounds = repeats ? std::min(polling.rounds + 1, fresh_rounds) : 0;
  if (rounds == fresh_rounds) thread.heap_top = polling.heap_top;
  polling = {thread.request.site, thread.heap_top, 0, rounds, 0};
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
