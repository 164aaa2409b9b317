#include "checker/machine/locals.hpp"

namespace lifeguard::checker {

namespace {

// A coroutine's local has a heap block to itself, which stays allocated between its lives.
void keep_block(Span bytes, void (*change)(Span)) {
  const std::uint8_t start = *address_map::entry(bytes.begin) & address_map::block_start;
  change(bytes);
  *address_map::entry(bytes.begin) |= start;
}

}  // namespace

void Locals::begin(Thread& thread, Span bytes) {
  if (layout::in_heap(bytes.begin)) return keep_block(bytes, address_map::add);
  if (!layout::in_stack(bytes.begin, thread.id())) return;
  Slot& slot = parts_.slots[thread.id()];
  slot.lowest_local = std::min(slot.lowest_local, bytes.begin);
  address_map::add(bytes);
  if (slot.stack_top - bytes.begin > thread.stack_bytes) [[unlikely]] {
    check_stack_size(thread);
  }
}

// Checked frames are larger than native ones, so only the locals themselves count.
void Locals::check_stack_size(const Thread& thread) {
  const Slot& slot = parts_.slots[thread.id()];
  std::size_t bytes = 0;
  for (std::uintptr_t at = slot.lowest_local; at < slot.stack_top; at += granule)
    bytes += address_map::live_bytes(at);
  if (bytes > thread.stack_bytes) {
    parts_.conclusion.fail_here(thread, {FailureKind::stack_overflow},
                                "a thread overflows its stack");
  }
}

void Locals::end(Thread& thread, Span bytes, int event) {
  if (layout::in_heap(bytes.begin)) {
    parts_.accesses.end_life(thread, bytes, event);
    parts_.bounds.graves.push_back({bytes, event});
    return keep_block(bytes, address_map::remove);
  }
  if (!layout::in_stack(bytes.begin, thread.id()) || !address_map::is_live(bytes.begin)) return;
  end_life(thread, bytes, event);
  address_map::remove(bytes);
}

void Locals::unwind(Thread& thread, std::uintptr_t stack_pointer) {
  if (!layout::in_stack(stack_pointer - 1, thread.id())) return;
  if (stack_pointer >= thread.library_top) thread.library_top = 0;
  const std::uintptr_t lowest = parts_.slots[thread.id()].lowest_local;
  for (std::uintptr_t at = lowest; at < stack_pointer; at += granule) {
    if (address_map::live_bytes(at) == 0) continue;
    const Span bytes{at, at + address_map::size_of(at)};
    end_unannounced(thread, bytes);
    address_map::remove(bytes);
  }
}

void Locals::end_all(Thread& thread) {
  const Slot& slot = parts_.slots[thread.id()];
  unwind(thread, slot.stack_top);
  if (slot.own_thread_locals.size() != 0) end_unannounced(thread, slot.own_thread_locals);
}

// This is no access: where its order matters, the container's own accesses race.
void Locals::invalidate_iterators(const Thread& thread, const Request& request) {
  const auto is_invalid = reinterpret_cast<IteratorTest>(request.other);
  for (const Thread& owner : parts_.threads) {
    const Slot& slot = parts_.slots[owner.id()];
    for (auto at = address_of(owner.stack_pointer) & -granule;
         layout::in_stack(at, owner.id()) && at < slot.stack_top; at += granule) {
      if (address_map::tag_of(at) != static_cast<int>(request.operand)) continue;
      Span bytes{at, at + address_map::size_of(at)};
      // A string_view's length comes before its pointer, and stays valid.
      if (static_cast<Container>(request.operand) == Container::contiguous)
        bytes.begin = bytes.end - sizeof(void*);
      if (!is_invalid(pointer_to<void>(bytes.begin), pointer_to<void>(request.address))) continue;
      parts_.tracer.show_bytes(thread, Action::end_life, bytes);
      std::memset(pointer_to<void>(bytes.begin),
                  static_cast<std::uint8_t>(__lifeguard_junk ^ destroyed_bit), bytes.size());
    }
  }
}

void Locals::end_unannounced(Thread& thread, Span bytes) {
  end_life(thread, bytes, parts_.tracer.show_if_to_blame(thread, Action::end_life, bytes));
}

void Locals::end_life(Thread& thread, Span bytes, int event) {
  parts_.accesses.end_life(thread, bytes, event);
  if (parts_.model.fidelity == Fidelity::complete && (event >= 0 || !parts_.threads.alone())) {
    parts_.bounds.graves.push_back({bytes, event, thread.actor.epoch()});
  }
}

}  // namespace lifeguard::checker
