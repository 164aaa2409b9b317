#pragma once

#include <cstddef>
#include <cstdint>

#include "checker/port/request.hpp"

namespace lifeguard::checker {

// For a block that the program will own, so that it may be a fault or a freed block's address.
void* allocate_for_program(std::size_t size, std::uintptr_t site);
// Whole pages, of zeros.
void* allocate_pages(std::size_t size, std::uintptr_t site);
void deallocate_for_program(void* block, std::uintptr_t site);

// Each has its own way to give a block back. A block that a library allocated has none.
enum class Allocator : std::uint8_t { malloc = 1, new_object, new_array };
void set_allocator(Value block, Allocator allocator);
void expect_allocator(const void* block, Allocator expected, std::uintptr_t site);

// While it lives, libc allocates from the checked heap.
class AdoptedAllocations {
 public:
  AdoptedAllocations();
  AdoptedAllocations(const AdoptedAllocations&) = delete;
  AdoptedAllocations& operator=(const AdoptedAllocations&) = delete;
  ~AdoptedAllocations();
};

}  // namespace lifeguard::checker
