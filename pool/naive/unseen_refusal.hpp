// Drops a task that does not fit, and tells the submitter that it was accepted.
#pragma once

#include <mutex>
#include <utility>

#include "pool/textbook/refusing_pool.hpp"

namespace lifeguard::naive {

struct UnseenRefusalSteps : textbook::RefusingSteps {
  static bool accept(SimpleState& pool, Task task) {
    const std::lock_guard lock(pool.mutex);
    if (pool.stopping) return false;
    if (pool.queue.size() == capacity) return true;
    pool.queue.push_back(std::move(task));
    ++pool.unfinished;
    pool.work_ready.notify_one();
    return true;
  }
};

using UnseenRefusalPool = BasicSimplePool<UnseenRefusalSteps>;

}  // namespace lifeguard::naive
