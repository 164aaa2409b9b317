// The pool in a process that has many cores, plug-ins or a fork(). The checker runs neither of the
// last two, so these scenarios change the pool's globals as those would.
#pragma once

#include <lifeguard/pool/task_group.hpp>
#include <memory>
#include <stdexcept>

#include "models/thread_pool/support.hpp"

namespace lifeguard::pool_scenarios {

inline void default_size(Size /*size*/) {
  ThreadPool pool({.max_workers = 1});
  expect(pool.submit([&] { return pool.stats().live_workers; }).get() == 1,
         "the pool is larger than max_workers");
}

// The pool's home has a thread-local of its own, so the one that this code sees stays null.
inline void plug_in(Size size) {
  detail::this_home.innermost = []() -> detail::Inside*& {
    static thread_local detail::Inside* of_other_module = nullptr;
    return of_other_module;
  };
  ThreadPool pool(size.workers);
  const auto parent = [&] { return pool.submit([] { return 1; }).get(); };
  expect(pool.submit(parent).get() == 1, "a future gave the wrong value");
}

// The task stands for the threads that a child lacks: it does not go on until the pool has gone.
inline void forked_child(Size /*size*/) {
  static Signal& never = *new Signal;
  auto pool = std::make_unique<ThreadPool>(1);
  auto unfinished = pool->submit([] { never.take(); });
  auto group = std::make_unique<TaskGroup>(*pool);
  group->post([] {});
  ++detail::this_home.forks;
  expect_throws<std::logic_error>([&] { pool->post([] {}); });
  expect_throws<std::logic_error>([&] { unfinished.get(); });
  group.reset();
  pool->shutdown();
  pool.reset();
}

}  // namespace lifeguard::pool_scenarios
