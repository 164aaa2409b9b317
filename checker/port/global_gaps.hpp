// Which bytes of the program's data lie in the gaps that the pass puts after its globals.
#pragma once

#include <algorithm>

#include "checker/base/pages.hpp"
#include "checker/port/layout.hpp"

namespace lifeguard::checker {

class GlobalGaps {
 public:
  void cover(Span image) {
    begin_ = image.begin;
    gaps_ = reserve_pages<std::uint8_t>(image.size() / granule + 1);
  }
  void add(const GlobalBounds& global) {
    for (std::size_t at = global.size / granule * granule; at < global.size_with_gap; at += granule)
      *entry(global.address + at) = std::min(granule, at + granule - global.size);
  }

  // How many of the last bytes of the address's granule are a gap.
  std::size_t in_granule(std::uintptr_t address) const { return *entry(address); }
  bool overlap(Span bytes) const {
    const std::uint8_t* last = entry(bytes.end - 1);
    return std::any_of(entry(bytes.begin), entry(bytes.end - 1), std::identity()) ||
           (bytes.end - 1) % granule + *last >= granule;
  }

 private:
  std::uint8_t* entry(std::uintptr_t address) const { return gaps_ + (address - begin_) / granule; }

  std::uintptr_t begin_ = 0;
  std::uint8_t* gaps_ = nullptr;
};

inline constinit GlobalGaps global_gaps;

}  // namespace lifeguard::checker
