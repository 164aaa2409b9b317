#include "checker/machine/symmetry.hpp"

#include <algorithm>

#include "checker/port/address_map.hpp"
#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

// The others bring time, signals or addresses into play, in which twins may differ.
constexpr Features symmetric_features = feature::history | feature::clocks | feature::fences |
                                        feature::attempts | feature::crowded_barriers;

// std::thread passes a block of its own, which starts with a virtual table for the user's code.
Span launch_of(Value function, Value argument) {
  const auto block = static_cast<std::uintptr_t>(argument);
  const bool is_launch = image().standard_library.contains(static_cast<std::uintptr_t>(function)) &&
                         layout::in_heap(block) && address_map::starts_block(block);
  return is_launch ? Span{block, block + whole_granules(address_map::size_of(block))} : Span{};
}

bool are_siblings(const Thread& one, const Thread& other) {
  return one.id() != other.id() && one.twin.family == other.twin.family &&
         other.phase != Phase::joined;
}

}  // namespace

std::uint64_t Symmetry::family_for(const Request& spawn) const {
  const Model& model = parts_.model;
  if (model.fidelity != Fidelity::exhaustive || !model.reductions.symmetry ||
      (model.features() & ~symmetric_features) != 0 || spawn.has(flag::daemon)) {
    return 0;
  }
  const Span launch = launch_of(spawn.operand, spawn.expected);
  const std::uint64_t code = launch.size() == 0 ? 0 : *pointer_to<std::uint64_t>(launch.begin);
  const std::uint64_t family = hash_of(spawn.operand, code, spawn.other) | std::uint64_t{1} << 63;
  return kinship_of(family) == Kinship::distinct ? 0 : family;
}

void Symmetry::enrol(Thread& child, std::uint64_t family, std::uint32_t step) {
  Twin& twin = child.twin;
  twin = {.family = family,
          .launch = launch_of(child.request.operand, child.request.expected),
          .spawned_at = step};
  if (!is_known(family)) return;
  twin.is_twin = parts_.threads.state.has_twins = true;
  if (child.handle_of != child.id()) dissolve(child);
  for (std::uintptr_t at = twin.launch.begin; at < twin.launch.end; at += sizeof at)
    add_word(child, at, 0, *pointer_to<std::uint64_t>(at));
}

bool Symmetry::may_have_twin(const Thread& thread) const {
  return thread.twin.family != 0 && kinship_of(thread.twin.family) == Kinship::unknown &&
         std::ranges::any_of(parts_.threads,
                             [&](const Thread& other) { return are_siblings(thread, other); });
}

void Symmetry::compare_with_siblings(Thread& thread) {
  const Span stack = parts_.slots.stack_of(thread.id());
  if (!stack.contains(address_of(thread.stack_pointer))) return;
  std::uint64_t looks = relative(thread, thread.request.address);
  for (const Span words : {Span{address_of(thread.stack_pointer), stack.end}, thread.twin.launch}) {
    for (std::uintptr_t at = words.begin; at < words.end; at += sizeof at)
      looks = hash_of(looks, relative(thread, *pointer_to<std::uint64_t>(at)));
  }
  thread.twin.first_looks = looks;
  const bool has_twin = std::ranges::any_of(parts_.threads, [&](const Thread& other) {
    return are_siblings(thread, other) && other.twin.first_looks == looks;
  });
  if (has_twin) learn(thread.twin.family, Kinship::twins);
}

void Symmetry::dissolve(const Thread& twin) { learn(twin.twin.family, Kinship::distinct); }

void Symmetry::learn(std::uint64_t family, Kinship kinship) {
  std::atomic<Kinship>& shared = kinships_[family % families];
  for (Kinship known = shared; known < kinship;) {
    const Usage::Correction correction(parts_.usage);
    if (shared.compare_exchange_strong(known, kinship)) return;
  }
}

std::uint64_t Symmetry::relative(const Thread& thread, std::uint64_t value) {
  // Far from any address, and any number that a program is likely to hold.
  constexpr std::uint64_t in_slot = 0x9d3b7e5100000000;
  constexpr std::uint64_t in_launch = 0xc6a4f28d00000000;
  if (thread.twin.launch.contains(value)) return in_launch + (value - thread.twin.launch.begin);
  const std::uint64_t offset = value - layout::slot(thread.id());
  return offset < layout::slot_bytes ? in_slot + layout::without_colour(thread.id(), offset)
                                     : value;
}

Thread* Symmetry::twin_owning(std::uintptr_t address) const {
  if (!layout::in_slots(address) || layout::owner(address) >= parts_.threads.size()) return nullptr;
  Thread& owner = parts_.threads[layout::owner(address)];
  if (owner.twin.is_twin) return &owner;
  if (!layout::in_heap(address)) return nullptr;
  const auto launched = std::ranges::find_if(parts_.threads, [&](const Thread& each) {
    return each.twin.launch.contains(address) && each.twin.is_twin;
  });
  return launched == parts_.threads.end() ? nullptr : &*launched;
}

void Symmetry::add_word(Thread& twin, std::uintptr_t address, std::uint64_t before,
                        std::uint64_t after) {
  const std::uint64_t place = relative(twin, address);
  if (before != 0) {
    twin.twin.in_world -= digest_of(address, before);
    twin.twin.by_offsets -= digest_of(place, relative(twin, before));
  }
  if (after != 0) {
    twin.twin.in_world += digest_of(address, after);
    twin.twin.by_offsets += digest_of(place, relative(twin, after));
  }
}

void Symmetry::follow_changes(const World::Mark& since) {
  parts_.world.for_each_change(
      since, [&](std::uintptr_t address, std::uint64_t before, std::uint64_t after) {
        if (Thread* twin = twin_owning(address)) add_word(*twin, address, before, after);
        if (layout::in_slots(after)) note_pointer(address, after);
      });
}

Digest Symmetry::digest_territories() const {
  Digest digest;
  // A launch's entries in the address map share their words with other blocks' entries.
  const std::uint64_t* word = nullptr;
  std::uint64_t rest = 0;
  const auto finish_word = [&] {
    if (word != nullptr && *word != 0) digest += digest_of(address_of(word), *word);
    if (rest != 0) digest -= digest_of(address_of(word), rest);
  };
  for (const Thread& thread : parts_.threads) {
    if (!thread.twin.is_twin) continue;
    digest += thread.twin.in_world;
    for (std::uintptr_t at = thread.twin.launch.begin; at < thread.twin.launch.end; at += granule) {
      const std::uintptr_t entry = address_of(address_map::entry(at));
      if (const auto* its_word = pointer_to<std::uint64_t>(entry & ~7UL); its_word != word) {
        finish_word();
        rest = *(word = its_word);
      }
      rest &= ~(std::uint64_t{0xff} << entry % 8 * 8);
    }
  }
  finish_word();
  return digest;
}

void Symmetry::note_pointer(std::uintptr_t place, std::uint64_t value) {
  const Thread* twin = twin_owning(value);
  if (twin == nullptr || twin == twin_owning(place)) return;
  // Its parent keeps its handle, and may not yet have dropped its launch.
  const bool is_parents = twin->twin.launch.contains(value)
                              ? twin->request.is(step::start)
                              : value == parts_.slots[twin->id()].handle;
  if (!is_parents) dissolve(*twin);
}

// What a parent does to its child before anything else can happen is part of starting it.
void Symmetry::note_number(std::uintptr_t address, std::uint32_t step) {
  const Thread* twin = twin_owning(address);
  // A handle is a number from the start, and the hooks say when it tells anything.
  if (twin != nullptr && twin->twin.spawned_at != step &&
      address != parts_.slots[twin->id()].handle)
    dissolve(*twin);
}

void Symmetry::note_contention(const Thread& user, std::uintptr_t address) {
  const Thread* twin = twin_owning(address);
  if (twin != nullptr && (twin != &user || !user.twin.launch.contains(address))) dissolve(*twin);
}

bool Symmetry::holds_back_join_of(const Thread& target) const {
  return target.twin.is_twin && std::ranges::any_of(parts_.threads, [&](const Thread& other) {
           return are_siblings(target, other) && other.phase == Phase::live && !other.detached;
         });
}

void Symmetry::note_join(const Thread& joined, int joined_straight_after) {
  if (!joined.twin.is_twin) return;
  const bool goes_on =
      joined_straight_after >= 0 && are_siblings(joined, parts_.threads[joined_straight_after]);
  for (const Thread& other : parts_.threads) {
    if (are_siblings(joined, other) &&
        (!goes_on || other.detached || other.request.operand != joined.request.operand)) {
      dissolve(joined);
    }
  }
}

bool Symmetry::note_end() {
  bool was_held_back = false;
  for (const Thread& thread : parts_.threads) {
    if (thread.phase != Phase::live || !thread.request.is(step::join)) continue;
    const Thread& target = parts_.threads[static_cast<int>(thread.request.other)];
    if (!target.twin.is_twin) continue;
    dissolve(target);
    was_held_back = true;
  }
  return was_held_back;
}

}  // namespace lifeguard::checker
