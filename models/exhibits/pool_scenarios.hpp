// Scenarios that several pool exhibits share.
#pragma once

#include "models/exhibits/props.hpp"

namespace lifeguard::exhibits {

struct BadImage {};

inline bool post_image(auto& pool, oracle::Ledger& ledger, int task) {
  oracle::note("post resize#%d", first_image + task);
  return pool.post([&ledger, task] { ledger.ran(task); });
}

inline void post_bad_images(auto& pool, int count) {
  for (int task = 0; task < count; ++task) {
    oracle::note("post a bad image");
    pool.post([] { throw BadImage(); });
  }
}

inline void post_images(auto& pool, oracle::Ledger& ledger, Workload load) {
  for (int task = 0; task < load.tasks; ++task) post_image(pool, ledger, task);
}

// Returns how many tasks were accepted.
inline int post_until_refused(auto& pool, oracle::Ledger& ledger, Workload load) {
  int task = 0;
  while (task < load.tasks && post_image(pool, ledger, task)) ++task;
  return task;
}

template <class Pool>
void construct_and_destroy(Workload load) {
  Pool pool(load.workers);
}

template <class Pool>
void post_and_destroy(Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  {
    Pool pool(load.workers);
    post_images(pool, ledger, load);
  }
  ledger.expect_all_ran();
}

template <class Pool>
void post_and_wait(Workload load) {
  oracle::Ledger ledger = image_ledger(load.tasks);
  Pool pool(load.workers);
  post_images(pool, ledger, load);
  pool.wait();
  for (int task = 0; task < load.tasks; ++task) {
    if (ledger.runs(task).read() > 0) continue;
    oracle::fail("early-wait", "wait() returned before resize#%d had run", first_image + task);
  }
}

template <class Pool>
void throw_and_wait(Workload load) {
  Pool pool(load.workers);
  post_bad_images(pool, load.tasks);
  pool.wait();
}

// Posts more tasks than the pool has workers, and counts those that run at once.
template <class Pool>
void overload(Workload load) {
  oracle::Gauge running(load.workers);
  Pool pool(load.workers);
  for (int task = 0; task < load.workers + load.tasks; ++task) {
    pool.post([&running, task] {
      oracle::note("start resize#%d", first_image + task);
      running.enter();
      std::this_thread::yield();  // On real threads, lets another task start.
      running.leave();
    });
  }
}

}  // namespace lifeguard::exhibits
