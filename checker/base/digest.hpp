// 128-bit hashes that add up, so that a set's hash can follow each change to the set.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>

namespace lifeguard::checker {

struct Digest {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  void operator+=(Digest other) {
    low += other.low;
    high += other.high;
  }
  void operator-=(Digest other) {
    low -= other.low;
    high -= other.high;
  }
  bool operator==(const Digest&) const = default;

  struct Hash {
    std::size_t operator()(Digest digest) const { return digest.low; }
  };
};

template <class... Words>
[[gnu::flatten]] inline Digest digest_of(Words... words) {
  const std::array packed{static_cast<std::uint64_t>(words)...};
  const XXH128_hash_t hash = XXH3_128bits(packed.data(), sizeof packed);
  return {hash.low64, hash.high64};
}

template <class... Words>
[[gnu::flatten]] inline std::uint64_t hash_of(Words... words) {
  const std::array packed{static_cast<std::uint64_t>(words)...};
  return XXH3_64bits(packed.data(), sizeof packed);
}

// One bit of a 64-bit Bloom filter.
inline std::uint64_t bloom_bit(std::uint64_t key) {
  return std::uint64_t{1} << ((key * 0x9e3779b97f4a7c15) >> 58);
}

}  // namespace lifeguard::checker
