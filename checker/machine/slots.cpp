#include "checker/machine/slots.hpp"

#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "checker/base/pages.hpp"
#include "checker/port/address_map.hpp"
#include "checker/port/arch.hpp"
#include "checker/port/image.hpp"
#include "checker/port/libc.hpp"

namespace lifeguard::checker {
namespace {

// Once it has posted, the donor runs beside the checked threads, so it must reach no hook.
struct Donation {
  Slot* slot;
  sem_t made{};
  decltype(sem_post)* post = LIFEGUARD_LIBC(sem_post);
};

void* donate(void* argument) {
  auto* donation = static_cast<Donation*>(argument);
  donation->slot->thread_pointer = arch::thread_pointer();
  donation->slot->error_number = &errno;
  donation->slot->thread_locals = thread_local_spans();
  donation->slot->own_thread_locals = program_thread_locals();
  donation->post(&donation->made);
  for (;;) pause();
}

void start_donor(Slot& slot, std::uintptr_t stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, pointer_to<void>(stack), layout::donor_stack_bytes);
  sigset_t all;
  sigfillset(&all);
  sigdelset(&all, donor_signal);
  pthread_attr_setsigmask_np(&attributes, &all);
  Donation donation{&slot};
  LIFEGUARD_LIBC(sem_init)(&donation.made, 0, 0);
  const int error = LIFEGUARD_LIBC(pthread_create)(&slot.handle, &attributes, donate, &donation);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "the checker could not start a thread");
  }
  while (LIFEGUARD_LIBC(sem_wait)(&donation.made) != 0) continue;
}

}  // namespace

Slots::Slots(World& world) : world_(world) { slots_.reserve(limits::threads); }

void* Slots::prepare(int thread, std::size_t stack_bytes) {
  if (thread == size()) add_slot();
  Slot& slot = slots_[thread];
  constexpr std::size_t spare = megabyte / 4;  // For our frames, and a multiple of any page size.
  const std::uintptr_t limit = (slot.stack_top - stack_bytes - spare) & -spare;
  if (limit < slot.stack_limit) {
    mprotect(pointer_to<void>(limit), slot.stack_limit - limit, PROT_READ | PROT_WRITE);
    slot.stack_limit = limit;
  }
  slot.ran = true;
  return arch::prepare_stack(slot.stack_top);
}

void Slots::add_slot() {
  const int thread = size();
  const std::uintptr_t base = layout::slot(thread);
  reserve_pages<char>(layout::slot_bytes, Visibility::this_process, pointer_to<void>(base));
  mprotect(pointer_to<void>(base), layout::stack_top, PROT_NONE);
  Slot& slot = slots_.emplace_back();
  slot.stack_limit = base + layout::stack_top;
  slot.stack_top = slot.stack_limit - layout::colour(thread);
  slot.deepest = slot.stack_top - 64;
  slot.lowest_local = slot.stack_top;
  slot.highest = first_heap_address(thread);
  start_donor(slot, base + layout::donor_stack);
  if (following_) follow_slot(thread);
}

void Slots::follow(std::uintptr_t stack_pointer) {
  following_ = true;
  Slot& first = slots_[0];
  first.deepest = stack_pointer;
  follow_slot(0);
  tidy(0, stack_pointer);
}

void Slots::follow_slot(int thread) {
  Slot& slot = slots_[thread];
  const std::uintptr_t base = layout::slot(thread);
  for (const Span span : slot.thread_locals) world_.add(span);
  const std::uintptr_t used = thread == 0 ? slot.deepest : slot.stack_top;
  slot.stack_region = world_.add_growing({used, slot.stack_top}, {base, slot.stack_top});
  const std::uintptr_t map_top = address_of(address_map::entry(slot.stack_top));
  slot.stack_map_region =
      world_.add_growing({address_of(address_map::entry(slot.lowest_local)), map_top},
                         {address_of(address_map::entry(base)), map_top});

  // A large heap that was filled before the first choice is mostly left alone after it.
  Span blocks{first_heap_address(thread), slot.highest};
  Span map{address_of(address_map::entry(blocks.begin)),
           address_of(address_map::entry(blocks.end))};
  if (constexpr std::size_t large = 32768; blocks.end - blocks.begin > large) {
    map.end &= ~7UL;
    world_.add_quiet(blocks);
    world_.add_quiet(map);
    blocks.begin = blocks.end;
    map.begin = map.end;
    map.end = address_of(address_map::entry(blocks.end));
  }
  slot.heap_region = world_.add_growing(blocks, {blocks.begin, base + layout::slot_bytes});
  slot.heap_map_region = world_.add_growing(map, {map.begin, base + layout::heap});
}

void Slots::set_heap_top(int thread, std::uintptr_t top) {
  Slot& slot = slots_[thread];
  if (top == slot.highest) return;
  slot.highest = top;
  world_.set_end(slot.heap_region, top);
  world_.set_end(slot.heap_map_region, address_of(address_map::entry(top)));
}

void Slots::tidy(int thread, std::uintptr_t stack_pointer) {
  Slot& slot = slots_[thread];
  slot.ran = false;
  constexpr std::size_t below_steps = 256;
  const std::uintptr_t from = std::max(slot.deepest - below_steps, slot.stack_limit);
  if (stack_pointer > from) std::memset(pointer_to<void>(from), 0, stack_pointer - from);
  world_.grow_down(slot.stack_region, slot.deepest);
  world_.grow_down(slot.stack_map_region, address_of(address_map::entry(slot.lowest_local)));
  // A polling loop may have taken the heap's top back into the quiet part, which has its own
  // mirror.
  world_.grow_up(slot.heap_region, slot.highest);
  world_.grow_up(slot.heap_map_region, address_of(address_map::entry(slot.highest)));
}

}  // namespace lifeguard::checker
