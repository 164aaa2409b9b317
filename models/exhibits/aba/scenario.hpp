#pragma once

#include "models/exhibits/props.hpp"
#include "queues/naive/aba.hpp"

namespace lifeguard::exhibits::aba {

// Each worker borrows two scratch buffers, returns the first and keeps the second.
template <class List>
void scenario(Workload load) {
  List buffers;
  std::vector<oracle::Tally> owners(load.tasks);
  for (int buffer = 0; buffer < load.tasks; ++buffer) buffers.push(buffer);
  const auto borrow = [&] {
    const std::optional<int> buffer = buffers.try_pop();
    if (!buffer) return buffer;
    oracle::note("use buffer %d", *buffer);
    if (owners.at(*buffer).add(1) > 1) {
      oracle::fail("shared-buffer", "two workers were given buffer %d at once", *buffer);
    }
    return buffer;
  };
  Crew("worker", load.workers, [&](int) {
    const std::optional<int> first = borrow();
    borrow();
    if (!first) return;
    owners.at(*first).add(-1);
    buffers.push(*first);
  }).join();
}

inline Exhibit exhibit("aba", scenario<naive::AbaList>, scenario<textbook::FreeList>);

}  // namespace lifeguard::exhibits::aba
