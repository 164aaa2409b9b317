// Wakes one thread when the work is done, although several may be waiting for that.
#pragma once

#include <mutex>

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct OneWaiterSteps : SimpleSteps<OneWaiterSteps> {
  static void finish(SimpleState& pool) {
    const std::lock_guard lock(pool.mutex);
    if (--pool.unfinished == 0) pool.all_done.notify_one();
  }
};

using OneWaiterPool = BasicSimplePool<OneWaiterSteps>;

}  // namespace lifeguard::naive
