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
      std::array{"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"}, [](const char* name) {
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

LIFEGUARD_LOGGED(void*, _Znwm, (std::size_t size)) {
  return allocated_by(Allocator::new_object, LIFEGUARD_NEXT(void*(std::size_t), "_Znwm")(size));
}

LIFEGUARD_LOGGED(void*, _Znam, (std::size_t size)) {
  return allocated_by(Allocator::new_array, LIFEGUARD_NEXT(void*(std::size_t), "_Znam")(size));
}

LIFEGUARD_LOGGED(void, _ZdaPv, (void* block)) {
  if (replaces_new_or_delete()) return LIFEGUARD_NEXT(void(void*), "_ZdaPv")(block);
  expect_allocator(block, Allocator::new_array, LIFEGUARD_SITE);
  deallocate_for_program(block, LIFEGUARD_SITE);
}

LIFEGUARD_LOGGED(void, _ZdaPvm, (void* block, std::size_t size)) {
  if (replaces_new_or_delete())
    return LIFEGUARD_NEXT(void(void*, std::size_t), "_ZdaPvm")(block, size);
  expect_allocator(block, Allocator::new_array, LIFEGUARD_SITE);
  deallocate_for_program(block, LIFEGUARD_SITE);
}

LIFEGUARD_LOGGED(void, _ZdlPv, (void* block)) {
  if (replaces_new_or_delete()) return LIFEGUARD_NEXT(void(void*), "_ZdlPv")(block);
  expect_allocator(block, Allocator::new_object, LIFEGUARD_SITE);
  deallocate_for_program(block, LIFEGUARD_SITE);
}

LIFEGUARD_LOGGED(void, _ZdlPvm, (void* block, std::size_t size)) {
  if (replaces_new_or_delete())
    return LIFEGUARD_NEXT(void(void*, std::size_t), "_ZdlPvm")(block, size);
  expect_allocator(block, Allocator::new_object, LIFEGUARD_SITE);
  const std::uintptr_t address = address_of(block);
  if (layout::in_heap(address) && address_map::starts_block(address) &&
      address_map::size_of(address) != std::max<std::size_t>(size, 1)) {
    fail_thread(FailureKind::crash,
                "an object is deleted as one of another size, as through a base class with no "
                "virtual destructor",
                LIFEGUARD_SITE);
  }
  deallocate_for_program(block, LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
