// malloc and its kin. What libc allocates for itself outlives executions, so stays in the real
// heap.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/hook.hpp"
#include "checker/runtime/heap.hpp"
#include "checker/runtime/machine.hpp"

extern "C" {
void* __libc_memalign(std::size_t alignment, std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}

namespace lifeguard::checker {
namespace {

constexpr std::size_t usual_alignment = 16;

[[gnu::always_inline]] inline void* allocate(Value size, std::size_t alignment,
                                             std::uintptr_t site) {
  if (!is_checked(site) && !(port.simulating && process.adopts_allocations)) {
    const Unchecked unchecked;
    return __libc_memalign(alignment, static_cast<std::size_t>(size));
  }
  void* block = pointer_to<void>(ask({.op = Op::allocate, .other = alignment, .operand = size}));
  if (block == nullptr) errno = ENOMEM;
  return block;
}

void* zeroed(void* block, std::size_t size) {
  return block == nullptr ? nullptr : std::memset(block, 0, std::min(size, heap::junk_bytes));
}

[[gnu::always_inline]] inline void deallocate(void* block, std::uintptr_t site) {
  const std::uintptr_t address = address_of(block);
  if (address == 0) return;
  if (layout::in_slots(address) || (port.simulating && image().program.contains(address))) {
    if (port.simulating) ask({.op = Op::release, .address = address});
    return;
  }
  // The program may free one of libc's blocks again after a rollback.
  if (is_checked(site) && Machine::instance().is_booted()) return;
  const Unchecked unchecked;
  __libc_free(block);
}

}  // namespace

LIFEGUARD_HOOK void* malloc(std::size_t size) noexcept {
  return allocate(size, usual_alignment, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void* calloc(std::size_t count, std::size_t size) noexcept {
  if (is_checked(LIFEGUARD_SITE))
    return zeroed(allocate(Value{count} * size, usual_alignment, LIFEGUARD_SITE), count * size);
  const Unchecked unchecked;
  return __libc_calloc(count, size);
}

LIFEGUARD_HOOK void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, std::bit_ceil(alignment), LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, std::bit_ceil(alignment), LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* made = allocate(size, alignment, LIFEGUARD_SITE);
  if (made == nullptr) return ENOMEM;
  *block = made;
  return 0;
}

LIFEGUARD_HOOK void free(void* block) noexcept { deallocate(block, LIFEGUARD_SITE); }

LIFEGUARD_HOOK std::size_t malloc_usable_size(void* block) noexcept {
  if (!layout::in_heap(address_of(block))) return LIFEGUARD_LIBC(malloc_usable_size)(block);
  return heap::starts_block(address_of(block)) ? heap::size_of(address_of(block)) : 0;
}

LIFEGUARD_HOOK void* realloc(void* block, std::size_t size) noexcept {
  const bool ours = layout::in_heap(address_of(block));
  if (!ours && !is_checked(LIFEGUARD_SITE)) {
    const Unchecked unchecked;
    return __libc_realloc(block, size);
  }
  void* moved = size == 0 && block != nullptr ? nullptr : malloc(size);
  if (block == nullptr || (moved == nullptr && size != 0)) return moved;
  if (moved != nullptr) std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
  free(block);
  return moved;
}

// Anonymous mappings come from the heap too, so that they are rolled back.
LIFEGUARD_HOOK void* __wrap_mmap(void* at, std::size_t size, int /*protection*/, int flags,
                                 int file, off_t /*offset*/) {
  if (file >= 0 || (at != nullptr && (flags & MAP_FIXED) != 0))
    refuse("mmap of a file or at a fixed address");
  void* block = zeroed(allocate(size, getpagesize(), LIFEGUARD_SITE), size);
  return block == nullptr ? MAP_FAILED : block;
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_mmap")]] decltype(__wrap_mmap) __wrap_mmap64;

LIFEGUARD_HOOK int __wrap_munmap(void* block, std::size_t size) {
  if (size != malloc_usable_size(block)) refuse("munmap of part of a mapping");
  free(block);
  return 0;
}

// Guard pages and advice change nothing that a correct program can see.
LIFEGUARD_HOOK int __wrap_mprotect() { return 0; }
LIFEGUARD_HOOK int __wrap_madvise() { return 0; }

}  // namespace lifeguard::checker
