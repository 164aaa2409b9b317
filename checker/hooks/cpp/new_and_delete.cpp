// The program's calls to new and delete, which must match in kind and size.
#include <algorithm>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/libc/allocation.hpp"
#include "checker/port/address_map.hpp"

namespace lifeguard::checker {
namespace {

// The library's forms then hand over to the program's, which may do anything.
bool replaces_new_or_delete() {
  static const bool replaces = std::ranges::any_of(
      std::array{"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZnwmSt11align_val_t",
                 "_ZnamSt11align_val_t", "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t"},
      [](const char* name) {
        const Unchecked unchecked;
        return image().is_instrumented(address_of(dlsym(RTLD_DEFAULT, name)));
      });
  return replaces;
}

void* allocated_by(Allocator allocator, void* block) {
  if (layout::in_heap(address_of(block)) && !replaces_new_or_delete())
    set_allocator(address_of(block), allocator);
  return block;
}

}  // namespace

// Each takes one or two numbers besides a block: a size, an alignment, or both.
#define LIFEGUARD_NEW(symbol, allocator)                                                      \
  LIFEGUARD_LOGGED(void*, symbol, (std::size_t size, std::size_t alignment)) {                \
    return allocated_by(Allocator::allocator, LIFEGUARD_NEXT(void*(std::size_t, std::size_t), \
                                                             #symbol)(size, alignment));      \
  }
#define LIFEGUARD_DELETE(symbol, allocator)                                                        \
  LIFEGUARD_LOGGED(void, symbol, (void* block, std::size_t first, std::size_t second)) {           \
    if (replaces_new_or_delete())                                                                  \
      return LIFEGUARD_NEXT(void(void*, std::size_t, std::size_t), #symbol)(block, first, second); \
    expect_allocator(block, Allocator::allocator, LIFEGUARD_SITE);                                 \
    deallocate_for_program(block, LIFEGUARD_SITE);                                                 \
  }
LIFEGUARD_NEW(_Znwm, new_object)
LIFEGUARD_NEW(_ZnwmSt11align_val_t, new_object)
LIFEGUARD_NEW(_Znam, new_array)
LIFEGUARD_NEW(_ZnamSt11align_val_t, new_array)
LIFEGUARD_DELETE(_ZdlPv, new_object)
LIFEGUARD_DELETE(_ZdlPvSt11align_val_t, new_object)
LIFEGUARD_DELETE(_ZdlPvmSt11align_val_t, new_object)
LIFEGUARD_DELETE(_ZdaPv, new_array)
LIFEGUARD_DELETE(_ZdaPvm, new_array)
LIFEGUARD_DELETE(_ZdaPvSt11align_val_t, new_array)
LIFEGUARD_DELETE(_ZdaPvmSt11align_val_t, new_array)

LIFEGUARD_LOGGED(void, _ZdlPvm, (void* block, std::size_t size)) {
  if (replaces_new_or_delete())
    return LIFEGUARD_NEXT(void(void*, std::size_t), "_ZdlPvm")(block, size);
  expect_allocator(block, Allocator::new_object, LIFEGUARD_SITE);
  const std::uintptr_t address = address_of(block);
  if (layout::in_heap(address) && address_map::starts_block(address) &&
      address_map::size_of(address) != std::max<std::size_t>(size, 1)) {
    fail_thread(FailureKind::crash,
                "a block is freed with the wrong size, as by a delete through a base class with no "
                "virtual destructor, or a deallocate with the wrong count",
                LIFEGUARD_SITE);
  }
  deallocate_for_program(block, LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
