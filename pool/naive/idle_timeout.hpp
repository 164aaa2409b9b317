// Decides to retire under one lock and signs off under another. A task that arrives in between
// finds the pool fully staffed, so no worker is started for it.
#pragma once

#include <mutex>
#include <utility>

#include "pool/textbook/elastic_pool.hpp"

namespace lifeguard::naive {

using textbook::ElasticState;

struct IdleTimeoutSteps : textbook::ElasticSteps {
  static Task take(ElasticState& pool) {
    std::unique_lock lock(pool.mutex);
    if (pool.queue.empty() && !pool.stopping) pool.work_ready.wait_for(lock, keep_alive);
    if (pool.queue.empty()) {
      lock.unlock();  // To run a hook, perhaps, or to write to a log.
      lock.lock();
      --pool.live;
      return nullptr;
    }
    Task task = std::move(pool.queue.front());
    pool.queue.pop_front();
    return task;
  }
};

using IdleTimeoutPool = textbook::BasicElasticPool<IdleTimeoutSteps>;

}  // namespace lifeguard::naive
