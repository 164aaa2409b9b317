// The checked program's heap: one bump allocator for each thread.
//
// Outside polling loops no address is used twice, so every stale pointer is caught. A map holds one
// byte for each 16 of the heap: how many of them are live, and whether a block starts there. Freed
// bytes are zeroed, and so leave no trace in a state's hash.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "checker/runtime/layout.hpp"

namespace lifeguard::checker::heap {

constexpr std::size_t granule = 16;
constexpr std::uint8_t block_start = 0x80;
// A new block starts with junk, which shows up a member that nobody initialises. The rest is zero.
constexpr std::size_t junk_bytes = 384;

inline std::uintptr_t first_address(int thread) {
  return layout::slot(thread) + layout::heap + layout::colour(thread + 2) * 2;
}

inline std::uint8_t* map_entry(std::uintptr_t address) {
  const std::uintptr_t offset = address % layout::slot_bytes;
  return pointer_to<std::uint8_t>(address - offset + layout::heap_map +
                                  (offset - layout::heap) / granule);
}

inline bool is_live(std::uintptr_t address) { return *map_entry(address) != 0; }
inline bool starts_block(std::uintptr_t address) {
  return address % granule == 0 && (*map_entry(address) & block_start) != 0;
}

// Returns the block and moves `top` past it, leaving a gap that catches overruns.
inline std::uintptr_t allocate(std::uintptr_t& top, std::size_t bytes, std::size_t alignment) {
  const std::uintptr_t block = (top + alignment - 1) & -alignment;
  std::uint8_t* map = map_entry(block);
  std::memset(map, granule, bytes / granule);
  map[bytes / granule] = bytes % granule;
  map[0] |= block_start;
  std::memset(pointer_to<void>(block), 0xbe, std::min(bytes, junk_bytes));
  top = block + (bytes + granule - 1) / granule * granule + granule;
  return block;
}

inline std::size_t size_of(std::uintptr_t block) {
  const std::uint8_t* map = map_entry(block);
  std::size_t bytes = *map & ~block_start;
  if (bytes == 0) return 0;
  while (*++map != 0) bytes += *map;
  return bytes;
}

inline void release(std::uintptr_t block, std::size_t bytes) {
  std::memset(pointer_to<void>(block), 0, bytes);
  std::memset(map_entry(block), 0, bytes / granule + 1);
}

}  // namespace lifeguard::checker::heap
