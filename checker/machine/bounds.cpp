#include "checker/machine/bounds.hpp"

#include <algorithm>
#include <span>

#include "checker/port/arch.hpp"
#include "checker/port/image.hpp"

namespace lifeguard::checker {

Bounds::Bounds(const World& world, const Threads& threads, const Slots& slots,
               Conclusion& conclusion)
    : world_(world),
      threads_(threads),
      slots_(slots),
      conclusion_(conclusion),
      program_(image().program) {
  global_gaps.cover(program_);
  for (const GlobalBounds& global :
       std::span(image().bounds.globals_begin, image().bounds.globals_end)) {
    if (image().is_instrumented(global.address)) {
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t (*)()>(global.address)() - arch::thread_pointer();
      thread_local_gaps_.push_back({offset + global.size, offset + global.size_with_gap});
    } else {
      global_gaps.add(global);
    }
  }
}

const Bounds::Grave* Bounds::grave_at(std::uintptr_t address) const {
  const auto found = std::find_if(graves.rbegin(), graves.rend(), [&](const Grave& grave) {
    return grave.bytes.contains(address) || grave.bytes.begin == address;
  });
  return found == graves.rend() ? nullptr : &*found;
}

bool Bounds::check(const Thread& thread, Span bytes, int event) {
  if (program_.contains(bytes.begin)) return check_global(bytes, event);
  const int owner = layout::owner(bytes.begin);
  // Elsewhere the access itself faults, or the memory is a library's.
  if (!layout::in_slots(bytes.begin) || owner >= slots_.size()) return true;
  if (layout::in_thread_locals(bytes.begin)) return check_thread_local(owner, bytes, event);
  if (layout::owner(bytes.end) == owner && address_map::is_live(bytes)) return true;
  if (!layout::in_heap(bytes.begin)) return check_local(thread, bytes, event);
  const bool was_freed = !address_map::is_live(bytes.begin) && grave_at(bytes.begin) != nullptr;
  return was_freed ? reject(bytes, event, FailureKind::use_after_free, "")
                   : reject(bytes, event, FailureKind::out_of_bounds,
                            "an access falls outside a heap block, or past the end of a vector");
}

bool Bounds::check_global(Span bytes, int event) {
  return bytes.size() == 0 ||
         !global_gaps.overlap({bytes.begin, std::min(bytes.end, program_.end)}) ||
         reject(bytes, event, FailureKind::out_of_bounds,
                "an access falls outside a global variable");
}

bool Bounds::check_thread_local(int owner, Span bytes, int event) {
  if (owner >= threads_.size() || threads_[owner].phase != Phase::live) {
    return reject(bytes, event, FailureKind::use_after_free,
                  "a thread-local variable is used after its thread has ended");
  }
  const std::uintptr_t origin = slots_[owner].thread_pointer;
  const auto is_hit = [&](Span gap) {
    return bytes.begin < origin + gap.end && origin + gap.begin < bytes.end;
  };
  return std::ranges::none_of(thread_local_gaps_, is_hit) ||
         reject(bytes, event, FailureKind::out_of_bounds,
                "an access falls outside a thread-local variable");
}

bool Bounds::check_local(const Thread& thread, Span bytes, int event) {
  const bool is_beside_one = address_map::live_bytes(bytes.begin) != 0 ||
                             address_map::live_bytes(bytes.begin - granule) != 0 ||
                             address_map::live_bytes(bytes.begin + granule) != 0;
  const bool may_be_a_librarys =
      layout::in_stack(bytes.begin, thread.id()) && bytes.begin < thread.library_top;
  if (may_be_a_librarys && address_map::live_bytes(bytes.begin) == 0) return true;
  return is_beside_one && !is_through_stale_pointer(thread, bytes)
             ? reject(bytes, event, FailureKind::out_of_bounds,
                      "an access falls outside a local variable")
             : reject(bytes, event, FailureKind::use_after_free,
                      "a local variable is used after its scope has ended");
}

// A stack is full of graves, so one counts only if its local's address is still kept elsewhere.
bool Bounds::is_through_stale_pointer(const Thread& thread, Span bytes) const {
  const Grave* grave = grave_at(bytes.begin);
  return grave != nullptr && bytes.end <= grave->bytes.end &&
         (grave->bytes.contains(thread.argument) ||
          world_.holds_word(grave->bytes.begin, slots_.stack_of(layout::owner(bytes.begin))));
}

// The thread knows nothing of the new local, so it cannot have been given its address.
void Bounds::check_for_stale_local(const Thread& thread, std::uintptr_t address, int event) {
  const int owner = layout::owner(address);
  const Grave* grave = layout::in_stack(address, owner) ? grave_at(address) : nullptr;
  if (grave == nullptr || owner == thread.id() || thread.actor.now[owner] >= grave->epoch) return;
  // A loop's variable comes back in each round, and a reader thinks of it as one.
  const Span old = grave->bytes;
  if (address_map::live_bytes(old.begin - granule) == 0 &&
      address_map::size_of(old.begin) == old.size())
    return;
  reject({address, address + 1}, event, FailureKind::use_after_free,
         "a local variable is used after its scope has ended");
}

// With the event that ended the object's life, the explainer words the message.
bool Bounds::reject(Span bytes, int event, FailureKind kind, const char* message) {
  const Grave* grave = kind == FailureKind::use_after_free ? grave_at(bytes.begin) : nullptr;
  const int earlier = grave != nullptr ? grave->event : -1;
  if (conclusion_.fail({kind}, earlier >= 0 ? "" : message, event, earlier))
    conclusion_.details.address = bytes.begin;
  return false;
}

}  // namespace lifeguard::checker
