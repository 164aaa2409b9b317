// Debian's libasio-dev.
#include <asio/post.hpp>
#include <asio/strand.hpp>
#include <asio/thread_pool.hpp>
#include <cassert>

#include "../programs/case.h"

CASE(runs_each_task_once, "verified") {
  int first = 0;
  int second = 0;
  asio::thread_pool pool(2);
  asio::post(pool, [&] { ++first; });
  asio::post(pool, [&] { ++second; });
  pool.join();
  assert(first == 1 && second == 1);
}

CASE(tasks_share_a_counter, "data-race") {
  int count = 0;
  asio::thread_pool pool(2);
  for (int i = 0; i < 2; ++i) asio::post(pool, [&] { ++count; });
  pool.join();
}

LARGE_CASE(strand_orders_its_tasks) {
  int count = 0;
  asio::thread_pool pool(2);
  const auto strand = asio::make_strand(pool);
  for (int i = 0; i < 2; ++i) asio::post(strand, [&count, i] { assert(count++ == i); });
  pool.join();
}

// Asio's manual says so: the destructor stops the pool without running what is queued.
CASE(destructor_drops_tasks, "assertion") {
  bool ran = false;
  {
    asio::thread_pool pool(1);
    asio::post(pool, [&] { ran = true; });
  }
  assert(ran);
}
