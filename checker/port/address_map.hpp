// Which bytes of the stacks and heaps belong to a live object.
//
// The map holds one byte for each granule: how many of its bytes are live, whether a heap block
// starts there, and a tag. An object starts on a granule, and a dead one follows it.
#pragma once

#include <cstdint>
#include <cstring>

#include "checker/base/instrumentation.hpp"
#include "checker/port/layout.hpp"

namespace lifeguard::checker::address_map {

constexpr std::uint8_t block_start = 0x80;
constexpr int tag_shift = 5;

inline std::uint8_t* entry(std::uintptr_t address) {
  const std::uintptr_t offset = address % layout::slot_bytes;
  return pointer_to<std::uint8_t>(address - offset + layout::address_map + offset / granule);
}

inline std::size_t live_bytes(std::uintptr_t address) { return *entry(address) % (1 << tag_shift); }

// For a heap block, what allocated it. For a local that is an iterator, its Container. Otherwise 0.
inline int tag_of(std::uintptr_t object) { return (*entry(object) & ~block_start) >> tag_shift; }
inline void set_tag(std::uintptr_t object, int tag) { *entry(object) |= tag << tag_shift; }

inline bool is_live(std::uintptr_t address) { return address % granule < live_bytes(address); }

inline bool is_live(Span bytes) {
  for (std::uintptr_t at = bytes.begin | (granule - 1); at < bytes.end - 1; at += granule) {
    if (!is_live(at)) return false;
  }
  return is_live(bytes.end - 1);
}

inline bool starts_block(std::uintptr_t address) {
  return address % granule == 0 && (*entry(address) & block_start) != 0;
}

inline std::size_t size_of(std::uintptr_t object) {
  std::size_t bytes = 0;
  while (bytes % granule == 0 && live_bytes(object + bytes) != 0)
    bytes += live_bytes(object + bytes);
  return bytes;
}

inline void add(Span object) {
  std::uint8_t* first = entry(object.begin);
  const std::size_t whole = object.size() / granule;
  for (std::size_t at = 0; at < whole; ++at) first[at] = granule;
  first[whole] = object.size() % granule;
}

inline void remove(Span object) {
  std::uint8_t* first = entry(object.begin);
  for (std::size_t at = 0; at <= object.size() / granule; ++at) first[at] = 0;
}

}  // namespace lifeguard::checker::address_map
