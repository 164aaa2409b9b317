#include "checker/machine/detours.hpp"

#include <algorithm>
#include <utility>

#include "checker/machine/fingerprint.hpp"
#include "checker/machine/log_reader.hpp"
#include "checker/machine/step.hpp"

namespace lifeguard::checker {
namespace {

using Rivals = Accesses::Rivals;

Detour find_shortcut(const Shortcuts& shortcuts, std::uint64_t position) {
  const auto at = std::ranges::find(shortcuts.positions, position) - shortcuts.positions.begin();
  if (at == std::ssize(shortcuts.positions)) return Detour::none;
  return (shortcuts.visited >> at & 1) != 0 ? Detour::full_circle : Detour::shortcut_exists;
}

void add_shortcut(Shortcuts& shortcuts, std::uint64_t position, bool was_there) {
  if (find_shortcut(shortcuts, position) != Detour::none) return;
  std::shift_right(shortcuts.positions.begin(), shortcuts.positions.end(), 1);
  shortcuts.positions[0] = position;
  shortcuts.visited = shortcuts.visited << 1 | (was_there ? 1 : 0);
}

Order as_read(Order order) {
  return !acquires(order)          ? Order::relaxed
         : order == Order::seq_cst ? Order::seq_cst
                                   : Order::acquire;
}

// As much of its unpublished heap as is worth hashing at every read.
Span own_blocks(const Thread& thread) {
  constexpr std::size_t most_bytes = 1024;
  const Span blocks = thread.unpublished();
  return {std::max(blocks.begin, blocks.end - most_bytes), blocks.end};
}

Span bytes_of(const Request& request) { return {request.address, request.address + request.size}; }

// Who reads, and under which lock, is something that a step teaches.
std::uint64_t key_of(const Thread& thread, std::uint64_t from, std::uintptr_t address, Value read) {
  return hash_of(from, thread.user, address, read, read >> 64);
}

}  // namespace

bool Detours::may_take_one(const Thread& thread) const {
  const Request& request = thread.request;
  const Model& model = execution_.model;
  const bool is_private = request.is(step::sleep) || is_unpublished(execution_, thread);
  return (thread.dependency.reads_history || is_private) &&
         model.fidelity == Fidelity::exhaustive && model.reductions.detours &&
         !model.has(feature::absolute_time) && !execution_.threads.alone() &&
         (is_private || execution_.accesses.rivals_of(bytes_of(request)) != Rivals::any);
}

// Watching a step takes two commits, so it is kept for the reads that loops are made of.
bool Detours::may_loop(Thread& thread) {
  const std::uint64_t site = bloom_bit(thread.operation.site);
  if ((thread.sites_read & site) != 0) sites_in_loops_ |= thread.sites_read;
  thread.sites_read |= site;
  return (sites_in_loops_ & site) != 0;
}

bool Detours::begin(Thread& thread) {
  if (!may_take_one(thread) || !may_loop(thread)) return false;
  memory_ = snapshots_.commit();
  from_ = position_of(thread);
  address_ = thread.request.address;
  began_in_hook_ = thread.request.has(flag::hidden);
  may_fail_spuriously_ = static_cast<AtomicKind>(thread.request.other) == AtomicKind::weak_swap;
  execution_.last_read =
      thread.request.is(step::sleep) ? std::optional(Execution::Read()) : std::nullopt;
  return true;
}

const Detours::Edge* Detours::edge_from(const Thread& thread, std::uint64_t key,
                                        Rivals allowed) const {
  const auto edge = edges_.find(key);
  if (edge == edges_.end()) return nullptr;
  const Edge& known = edge->second;
  const bool holds = (known.streak == 0 || known.streak == thread.shortcuts.streak) &&
                     inputs_of(thread, known.entries, allowed) == known.inputs;
  return holds ? &known : nullptr;
}

Detour Detours::drop_known(const Thread& thread, std::vector<Option>& options) {
  const Request& request = thread.request;
  if ((sites_in_loops_ & bloom_bit(thread.operation.site)) == 0 ||
      !thread.dependency.reads_history || !may_take_one(thread) ||
      execution_.model.has(feature::interruptions) ||
      execution_.accesses.rivals_of(bytes_of(request)) != Rivals::none ||
      !execution_.bounds.glance().allows(bytes_of(request))) {
    return Detour::none;
  }
  snapshots_.commit();
  const std::uint64_t from = position_of(thread);
  Shortcuts shortcuts = thread.shortcuts;
  add_shortcut(shortcuts, from, true);
  Detour worst = Detour::none;
  std::erase_if(options, [&](Option option) {
    if (from == 0 || (option & spurious_option) != 0) return false;
    const Value value = execution_.atomics
                            .store_at(execution_.objects.of(thread).location,
                                      static_cast<int>(option >> option_index_shift))
                            .value;
    const Edge* edge =
        edge_from(thread, key_of(thread, from, request.address, value), Rivals::none);
    const Detour detour = edge == nullptr ? Detour::none : find_shortcut(shortcuts, edge->to);
    worst = std::max(worst, option == 0 ? detour : std::min(detour, Detour::shortcut_exists));
    return detour != Detour::none;
  });
  return worst;
}

// Hashes all that a thread keeps for itself. Memory must have been committed.
std::uint64_t Detours::position_of(const Thread& thread) const {
  if (thread.shortcuts.current != 0) return thread.shortcuts.current;
  const Span stack = execution_.slots.stack_of(thread.id());
  const std::uintptr_t depth = address_of(thread.stack_pointer);
  if (!stack.contains(depth)) return 0;
  const Span blocks = own_blocks(thread);
  const std::uint64_t rest = digest_thread(execution_, thread, 0).low;
  if (thread.twin.is_twin) return rest + thread.twin.by_offsets.low;
  return rest + XXH3_64bits(thread.stack_pointer, stack.end - depth) +
         XXH3_64bits(pointer_to<void>(blocks.begin), blocks.size());
}

// Hashes what these entries read outside the thread's stack. Empty if they have more rivals.
std::optional<std::uint64_t> Detours::inputs_of(const Thread& thread,
                                                std::span<const LogEntry> entries,
                                                Rivals allowed) const {
  std::uint64_t hash = 0;
  for (const LogEntry entry : entries) {
    if (entry.kind() > LogKind::end_local) continue;
    const Span bytes = entry.bytes();
    if (layout::in_slots(bytes.begin) && !layout::in_stack(bytes.begin, thread.id()) &&
        !layout::in_thread_locals(bytes.begin) && !address_map::is_live(bytes.begin)) {
      return std::nullopt;
    }
    if (own_blocks(thread).contains(bytes.begin)) continue;
    if (execution_.accesses.rivals_of(bytes) > allowed) return std::nullopt;
    if (layout::in_stack(bytes.begin, thread.id())) continue;
    hash = XXH3_64bits_withSeed(pointer_to<void>(bytes.begin), bytes.size(), hash);
  }
  return hash;
}

Detour Detours::finish(Thread& thread) {
  Shortcuts& shortcuts = thread.shortcuts;
  const Shortcuts before = shortcuts;
  end_streak(thread);
  if (!execution_.last_read || from_ == 0) return Detour::none;
  const Execution::Read read = *execution_.last_read;
  const std::span entries = logged_entries();
  snapshots_.commit();
  const std::optional inputs = inputs_of(thread, entries, Rivals::earlier);
  const std::uint64_t position = position_of(thread);
  const Span stack = execution_.slots.stack_of(thread.id());
  const Span map{address_of(address_map::entry(stack.begin)),
                 address_of(address_map::entry(stack.end))};
  if (!inputs || position == 0 ||
      !execution_.world.changed_only({stack, map, own_blocks(thread)}, memory_))
    return Detour::none;

  shortcuts = before;
  const auto key_from = [&](std::uint64_t from) {
    return key_of(thread, from, address_, read.value);
  };
  constexpr std::size_t most_edges = 1 << 18;
  if (edges_.size() == most_edges) edges_.clear();
  // A weak swap that reads what it expects may succeed or fail.
  if ((read.is_load || !may_fail_spuriously_) &&
      edge_from(thread, key_from(from_), Rivals::earlier) == nullptr) {
    const bool calls_out =
        began_in_hook_ || std::ranges::count(entries, LogKind::call_out, &LogEntry::kind) != 0;
    edges_[key_from(from_)] = {position,
                               *inputs,
                               calls_out ? before.streak : 0,
                               as_read(read.order),
                               read.is_load,
                               {entries.begin(), entries.end()}};
  }

  // Each shortcut may leave this read out as well, or use it.
  shortcuts.current = position;
  add_shortcut(shortcuts, from_, true);
  // Only a round of ordinary reads can go on for ever.
  if (execution_.schedule.back().option != 0) shortcuts.visited = 0;
  for (const std::uint64_t from : before.positions) {
    const Edge* edge = from == 0 ? nullptr : edge_from(thread, key_from(from), Rivals::earlier);
    if (edge != nullptr && edge->is_load && edge->order <= as_read(read.order))
      add_shortcut(shortcuts, edge->to, false);
  }
  // A yield is never postponed, so the search must not stop at one.
  return address_ != 0 ? find_shortcut(shortcuts, position) : Detour::none;
}

}  // namespace lifeguard::checker
