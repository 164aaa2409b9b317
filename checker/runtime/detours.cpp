// Recognises a thread that has come to where fewer of the same reads would have brought it: a
// spin that found nothing new, or a compare-and-swap loop that started from a stale value.
//
// Leaving reads out of an execution keeps it legal, and only lessens what the thread knows; the
// same goes for a read-modify-write that writes what it read. So whatever can go wrong after the
// detour can also go wrong without it, in a shorter execution. With weak memory this matters, as
// each detour leaves the thread with a different view.
#include <algorithm>
#include <utility>

#include "checker/runtime/heap.hpp"
#include "checker/runtime/machine.hpp"
#include "checker/runtime/port.hpp"

namespace lifeguard::checker {

void Machine::begin_look(const Thread& thread) {
  const Request& request = thread.request;
  const bool looks = reads_history(thread) || request.op == Op::yield;
  if (looks && fidelity_ == Fidelity::exhaustive && !has(feature::absolute_time) && !alone() &&
      !is_contended({request.address, request.address + request.size})) {
    const World::Mark memory = commit();
    const std::uint64_t known = thread.shortcuts.current;
    look_ = {known != 0 ? known : position_of(thread), memory, served_, request.address};
  }
}

// Hashes all that a thread keeps for itself. Memory must have been committed.
std::uint64_t Machine::position_of(const Thread& thread) {
  const Span stack = stack_of(thread.id());
  const std::uintptr_t depth = address_of(thread.stack_pointer);
  if (!stack.contains(depth)) return 0;
  return XXH3_64bits(thread.stack_pointer, stack.end - depth) + digest_thread(thread).low;
}

// Hashes what these accesses read outside the thread's stack. Empty if another thread could race.
std::optional<std::uint64_t> Machine::inputs_of(const Thread& thread,
                                                std::span<const LoggedAccess> accesses) const {
  std::uint64_t hash = 0;
  for (const LoggedAccess logged : accesses) {
    const Span bytes = bytes_of(logged);
    if (layout::in_heap(bytes.begin) && !heap::is_live(bytes.begin)) return std::nullopt;
    if (is_contended(bytes)) return std::nullopt;
    if (layout::in_stack(bytes.begin, thread.id())) continue;
    hash = XXH3_64bits_withSeed(pointer_to<void>(bytes.begin), bytes.end - bytes.begin, hash);
  }
  return hash;
}

// Call after a step that only read, and the code that follows it.
void Machine::look_for_detour(Thread& thread) {
  const Look look = *std::exchange(look_, std::nullopt);
  const std::span<const LoggedAccess> accesses(port.log.data(), port.cursor);
  commit();
  const std::optional inputs = inputs_of(thread, accesses);
  const std::uint64_t position = position_of(thread);
  Shortcuts& shortcuts = thread.shortcuts;
  if (!inputs || position == 0 || look.from == 0 || served_ != look.served ||
      !world_.changed_only(stack_of(thread.id()), look.memory)) {
    shortcuts = {};
    return;
  }
  const auto key_from = [&](std::uint64_t from) {
    return hash_of(from, look.address, look.value, look.value >> 64);
  };
  constexpr std::size_t most_edges = 1 << 18;
  if (look.is_load && edges_.size() < most_edges && !edges_.contains(key_from(look.from))) {
    edges_[key_from(look.from)] = {
        position, *inputs, look.order, {accesses.begin(), accesses.end()}};
  }

  // Each shortcut may leave this read out as well, or use it.
  const Shortcuts before = shortcuts;
  shortcuts.current = position;
  shortcuts.add(look.from, true);
  for (const std::uint64_t from : before.positions) {
    const auto edge = from == 0 ? edges_.end() : edges_.find(key_from(from));
    if (edge != edges_.end() && edge->second.order <= look.order &&
        inputs_of(thread, edge->second.accesses) == edge->second.inputs) {
      shortcuts.add(edge->second.to, false);
    }
  }
  // A yield is never postponed, so the search must not stop at one.
  if (look.address != 0) detour_ = shortcuts.find(position);
}

}  // namespace lifeguard::checker
