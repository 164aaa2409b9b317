#pragma once

#include <memory>
#include <utility>

#include "models/exhibits/props.hpp"
#include "pool/naive/kept_captures.hpp"

namespace lifeguard::exhibits::kept_captures {

template <class Pool>
void scenario(Workload load) {
  oracle::Tally open_files;
  Pool pool(load.workers);
  for (int task = 0; task < load.tasks; ++task) {
    open_files.add(1);
    std::shared_ptr<void> file(nullptr, [&open_files](void*) { open_files.add(-1); });
    pool.post([file = std::move(file)] {});
  }
  pool.wait();
  if (open_files.read() > 0) {
    oracle::fail("captures-kept", "wait() returned while a task still held its file open");
  }
}

inline Exhibit exhibit("kept-captures", scenario<naive::KeptCapturesPool>, scenario<SimplePool>);

}  // namespace lifeguard::exhibits::kept_captures
