// malloc and its kin. What libc allocates for itself outlives executions, so stays in the real
// heap.
#include "checker/hooks/libc/allocation.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/os/unsafe_calls.hpp"
#include "checker/hooks/scenario.hpp"
#include "checker/port/address_map.hpp"

extern "C" {
void* __libc_memalign(std::size_t alignment, std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}

namespace lifeguard::checker {
namespace {

bool adopts_allocations = false;

// The hooks allocate between steps, where no other thread may come in.
bool may_take_steps(std::uintptr_t site) {
  return !image().runtime.contains(site) && !adopts_allocations;
}

[[gnu::always_inline]] inline void note_use_of_allocator(std::uintptr_t site) {
  if (has_feature(feature::interruptions) && may_take_steps(site)) [[unlikely]] {
    offer_interruption_within(&adopts_allocations, "allocates or frees memory", site);
  }
}

[[gnu::always_inline]] inline void* allocate(Value size, std::size_t alignment, std::uint32_t flags,
                                             std::uintptr_t site) {
  if (!is_checked(site) && !(port.simulating && adopts_allocations)) {
    const Unchecked unchecked;
    return __libc_memalign(alignment, static_cast<std::size_t>(size));
  }
  // The models' own tables pass between threads as the kernel's do, with no race. The runtime's
  // first address stands for a block that is the program's.
  if (image().runtime.contains(site) && site != image().runtime.begin) flags |= flag::unwatched;
  note_use_of_allocator(site);
  const bool fails =
      port.rules.faults != 0 && may_take_steps(site) && has_fault(Fault::allocation, site);
  Value block = 0;
  if (!fails && has_feature(feature::address_reuse) && may_take_steps(site)) [[unlikely]] {
    block = ask(step::reuse_block,
                {.flags = flags | flag::hidden, .site = site, .other = alignment, .operand = size});
  }
  if (!fails && block == 0)
    block = ask(service::allocate, {.flags = flags, .other = alignment, .operand = size});
  if (block == 0) errno = ENOMEM;
  if (block != 0 && image().is_instrumented(site)) set_allocator(block, Allocator::malloc);
  return pointer_to<void>(static_cast<std::uintptr_t>(block));
}

[[gnu::noinline]] void deallocate_for_reuse(std::uintptr_t address, std::uintptr_t site) {
  if (may_take_steps(site))
    ask(step::touch,
        {.flags = flag::hidden, .order = Order::relaxed, .site = site, .address = freed_blocks});
  ask(service::deallocate, {.address = address});
  release(pointer_to<void>(address));
}

[[gnu::always_inline]] inline void deallocate(void* block, std::uintptr_t site) {
  const std::uintptr_t address = address_of(block);
  if (address == 0) return;
  if (layout::in_slots(address) || (port.simulating && image().program.contains(address))) {
    note_use_of_allocator(site);
    if (has_feature(feature::address_reuse)) return deallocate_for_reuse(address, site);
    ask(service::deallocate, {.address = address});
    return;
  }
  // The program may free one of libc's blocks again after a rollback.
  if (is_checked(site) && port.booted) return;
  const Unchecked unchecked;
  __libc_free(block);
}

void* reallocate(void* block, Value size, std::uintptr_t site) {
  if (!layout::in_heap(address_of(block)) && !is_checked(site)) {
    const Unchecked unchecked;
    return __libc_realloc(block, static_cast<std::size_t>(size));
  }
  // libc grows a block of the checked heap within that heap.
  const std::uintptr_t owner = is_checked(site) ? site : image().runtime.begin;
  void* moved = size == 0 && block != nullptr ? nullptr : allocate(size, granule, 0, owner);
  if (block == nullptr || (moved == nullptr && size != 0)) return moved;
  if (moved != nullptr) std::memcpy(moved, block, std::min<Value>(size, malloc_usable_size(block)));
  deallocate(block, owner);
  return moved;
}

}  // namespace

void* allocate_for_program(std::size_t size, std::uintptr_t site) {
  return allocate(size, granule, 0, site);
}

void* allocate_pages(std::size_t size, std::uintptr_t site) {
  const std::size_t page = getpagesize();
  return allocate((Value{size} + page - 1) / page * page, page, flag::zeroed, site);
}

void deallocate_for_program(void* block, std::uintptr_t site) { deallocate(block, site); }

void set_allocator(Value block, Allocator allocator) {
  address_map::set_tag(static_cast<std::uintptr_t>(block), static_cast<int>(allocator));
}

void expect_allocator(const void* block, Allocator expected, std::uintptr_t site) {
  const std::uintptr_t address = address_of(block);
  if (!layout::in_heap(address) || !address_map::starts_block(address)) return;
  const int tag = address_map::tag_of(address);
  if (tag == 0 || tag == static_cast<int>(expected)) return;
  constexpr std::array allocators{"", "malloc", "new", "new[]"};
  constexpr std::array deallocators{"", "free", "delete", "delete[]"};
  fail_thread(FailureKind::misuse,
              formatted("a block from %s is given to %s", allocators[tag],
                        deallocators[static_cast<int>(expected)]),
              site);
}

AdoptedAllocations::AdoptedAllocations() { adopts_allocations = true; }
AdoptedAllocations::~AdoptedAllocations() { adopts_allocations = false; }

LIFEGUARD_HOOK void* malloc(std::size_t size) noexcept {
  return allocate(size, granule, 0, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void* calloc(std::size_t count, std::size_t size) noexcept {
  if (is_checked(LIFEGUARD_SITE))
    return allocate(Value{count} * size, granule, flag::zeroed, LIFEGUARD_SITE);
  const Unchecked unchecked;
  return __libc_calloc(count, size);
}

LIFEGUARD_HOOK void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, std::bit_ceil(alignment), 0, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, std::bit_ceil(alignment), 0, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(void*, valloc, (std::size_t size)) {
  return allocate(size, getpagesize(), 0, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* made = allocate(size, alignment, 0, LIFEGUARD_SITE);
  if (made == nullptr) return ENOMEM;
  *block = made;
  if (image().program.contains(LIFEGUARD_SITE)) log_write(block, sizeof made);
  return 0;
}

LIFEGUARD_HOOK void free(void* block) noexcept { deallocate(block, LIFEGUARD_SITE); }

// The caller's address does not tell whose call it is: libstdc++'s delete ends in a jump to free.
LIFEGUARD_LOGGED(void, free, (void* block)) {
  if (port.simulating) expect_allocator(block, Allocator::malloc, LIFEGUARD_SITE);
  deallocate(block, LIFEGUARD_SITE);
}

// The block of a coroutine's local. See checker/pass/locals.cpp.
LIFEGUARD_HOOK void* __lifeguard_new_local(std::size_t size, std::size_t alignment) {
  return port.simulating ? allocate(size, alignment, 0, image().runtime.begin) : nullptr;
}
LIFEGUARD_HOOK void __lifeguard_delete_local(void* block, std::size_t size) {
  log_entry(block, size, LogKind::begin_local);
  deallocate(block, image().runtime.begin);
}

LIFEGUARD_HOOK std::size_t malloc_usable_size(void* block) noexcept {
  if (!layout::in_heap(address_of(block))) return LIFEGUARD_LIBC(malloc_usable_size)(block);
  return address_map::starts_block(address_of(block)) ? address_map::size_of(address_of(block)) : 0;
}

LIFEGUARD_HOOK void* realloc(void* block, std::size_t size) noexcept {
  return reallocate(block, size, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(void*, reallocarray, (void* block, std::size_t count, std::size_t size)) {
  return reallocate(block, Value{count} * size, LIFEGUARD_SITE);
}

// These change nothing that a program can see.
LIFEGUARD_MODEL(int, malloc_trim, ()) { return 0; }
LIFEGUARD_ALIAS(mallopt, malloc_trim);

}  // namespace lifeguard::checker
