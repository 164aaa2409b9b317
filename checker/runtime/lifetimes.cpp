// Allocating and freeing, and catching the use of memory whose life is over.
#include <fmt/core.h>

#include "checker/runtime/dead_values.hpp"
#include "checker/runtime/heap.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {

bool Machine::in_returned_frame(const Thread& thread, std::uintptr_t address) const {
  const int owner = layout::owner(address);
  if (owner == thread.id() || owner >= threads() || !layout::in_stack(address, owner)) return false;
  const Thread& other = state_.threads[owner];
  if (other.phase != Phase::live) return true;
  const std::uintptr_t depth = address_of(other.stack_pointer);
  constexpr std::size_t largest_hook_frames = 256;
  if (!layout::in_stack(depth, owner) || other.request.op == Op::hang ||
      address >= depth + largest_hook_frames)
    return false;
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

}  // namespace lifeguard::checker
