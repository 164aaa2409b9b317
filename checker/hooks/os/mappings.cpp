// mmap and its kin. Mappings come from the checked heap, so that they are rolled back. That of a
// file is a copy.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "checker/hooks/libc/allocation.hpp"
#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/os/files.hpp"

namespace lifeguard::checker {

LIFEGUARD_STATE static bool has_mapped_a_file = false;

static void note_protection(int protection) {
  if ((protection & PROT_WRITE) == 0)
    spoil_proof("the program protects some pages, and accesses to them are not looked for");
}

LIFEGUARD_MODEL(void*, mmap,
                (void* at, std::size_t size, int protection, int flags, int file, off_t offset)) {
  const bool of_file = (flags & MAP_ANONYMOUS) == 0;
  if (at != nullptr && (flags & MAP_FIXED) != 0)
    refuse("the program calls mmap at a fixed address, which is not modelled");
  if (of_file && (flags & MAP_SHARED) != 0 && (protection & PROT_WRITE) != 0) {
    refuse("the program writes to a file through mmap, which is not modelled");
  }
  if (!of_file) note_protection(protection);
  has_mapped_a_file |= of_file;
  void* block = allocate_pages(size, LIFEGUARD_SITE);
  const bool filled = block != nullptr &&
                      (!of_file || read_descriptor(file, block, size, offset, LIFEGUARD_SITE) >= 0);
  if (Inode* inode = filled && of_file ? inode_at(file) : nullptr)
    inode->note_mapping(block, offset + static_cast<off_t>(size));
  return filled ? block : MAP_FAILED;
}
LIFEGUARD_ALIAS(mmap64, mmap);

LIFEGUARD_MODEL(int, munmap, (void* block, std::size_t size)) {
  const std::uintptr_t page = getpagesize();
  const Span pages{address_of(block), (address_of(block) + size + page - 1) & -page};
  if (pages.begin % page != 0 || size == 0) return fail_with(EINVAL);
  if (!layout::in_heap(pages.begin) || malloc_usable_size(block) == pages.size()) {
    deallocate_for_program(block, LIFEGUARD_SITE);
  } else {
    ask(service::unmap, {.address = pages.begin, .other = pages.end});
  }
  return 0;
}

LIFEGUARD_MODEL(int, mprotect, (void* /*pages*/, std::size_t /*size*/, int protection)) {
  note_protection(protection);
  return 0;
}

LIFEGUARD_MODEL(int, madvise, (void* pages, std::size_t size, int advice)) {
  if (advice != MADV_DONTNEED) return 0;
  if (has_mapped_a_file)
    refuse("the program maps a file and calls madvise(MADV_DONTNEED), which is not modelled");
  log_write(std::memset(pages, 0, size), size);
  return 0;
}

// These change nothing that a program can see.
LIFEGUARD_MODEL(int, posix_madvise, ()) { return 0; }
LIFEGUARD_ALIAS(mlock, posix_madvise);
LIFEGUARD_ALIAS(munlock, posix_madvise);
LIFEGUARD_ALIAS(mlockall, posix_madvise);

}  // namespace lifeguard::checker
