// Pools and workers that end while tasks still come.
#pragma once

#include <memory>
#include <thread>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

template <Shutdown mode>
void shutdown_race(Size size) {
  oracle::Ledger ledger(2);
  ThreadPool pool({.workers = size.workers, .capacity = 1});
  auto early = pool.submit([&] { ledger.ran(0); });
  std::thread late([&] {
    expect_ran_or_rejected(ledger, 1, Reason::shut_down,
                           [&] { pool.submit([&] { ledger.ran(1); }).get(); });
  });
  pool.shutdown(mode);
  expect(early.ready(), "shutdown() left a future waiting");
  expect_ran_or_rejected(ledger, 0, Reason::shut_down, [&] { early.get(); });
  if (mode == Shutdown::drain) ledger.expect_ran(0);
  late.join();
}

inline void two_shutdowns(Size size) {
  int result = 0;
  ThreadPool pool(size.workers);
  pool.post([&] { result = 1; });
  const auto shut_down = [&] {
    pool.shutdown();
    expect(result == 1, "shutdown() returned early");
  };
  std::thread other(shut_down);
  shut_down();
  other.join();
}

inline void discard_child(Size size) {
  oracle::Ledger ledger(1);
  ThreadPool pool(size.workers);
  pool.post([&] {
    expect_ran_or_rejected(ledger, 0, Reason::shut_down,
                           [&] { pool.submit([&] { ledger.ran(0); }).get(); });
  });
  pool.shutdown(Shutdown::discard);
}

// The only worker stays busy, so nothing but the request can release the blocked submitter.
inline void stop_request(Size /*size*/) {
  Signal release;
  ThreadPool pool({.workers = 1, .capacity = 1});
  pool.post([&] { release.take(); });
  pool.post([] {});
  std::thread handler([&] { pool.request_stop(); });
  try {
    pool.post([] {});
    expect(false, "a task was accepted by a full queue");
  } catch (const Rejected& rejected) {
    expect(rejected.reason() == Reason::shut_down, "a task was rejected for the wrong reason");
  }
  release.give();
  handler.join();
}

// Main destroys the pool as soon as it sees the request, perhaps before request_stop() has
// returned.
inline void stop_then_destroy(Size size) {
  auto pool = std::make_unique<ThreadPool>(size.workers);
  int signal = 0;
  std::thread handler([&signal, &target = *pool] {
    signal = 15;
    target.request_stop();
  });
  pool->wait_for_stop_request();
  expect(signal == 15, "the request came before what preceded it");
  pool.reset();
  handler.join();
}

// The first task holds one worker, so each later task needs the extra one, which may be retiring.
inline void retire(Size size) {
  Signal release;
  ThreadPool pool({.workers = 1, .max_workers = 2});
  pool.post([&] { release.take(); });
  for (int task = 0; task < size.tasks; ++task) pool.submit([] {}).get();
  release.give();
}

}  // namespace lifeguard::pool_scenarios
