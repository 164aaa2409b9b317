// Does not count pops. If the top is popped and pushed back while this pop is under way, the
// compare-and-swap sees no change, and installs a `next` that somebody else now holds.
#pragma once

#include <optional>

#include "queues/textbook/free_list.hpp"

namespace lifeguard::naive {

struct AbaList : textbook::FreeList {
  std::optional<int> try_pop() {
    Top top = top_.load();
    while (top.number != none) {
      const int next = next_[top.number].load();
      if (top_.compare_exchange_strong(top, {next, top.pops})) return top.number;
    }
    return std::nullopt;
  }
};

}  // namespace lifeguard::naive
