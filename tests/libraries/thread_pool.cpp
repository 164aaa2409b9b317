// Debian's libthread-pool-dev.
#include <cassert>
#include <thread_pool/thread_pool.hpp>

#include "../programs/case.h"

CASE(gives_a_result, "verified") {
  thread_pool::ThreadPool pool(1);
  assert(pool.Submit([](int number) { return 2 * number; }, 21).get() == 42);
}

LARGE_CASE(destructor_drains) {
  int first = 0;
  int second = 0;
  {
    thread_pool::ThreadPool pool(2);
    pool.Submit([&] { ++first; });
    pool.Submit([&] { ++second; });
  }
  assert(first == 1 && second == 1);
}

// A real defect: a worker asleep on its own queue is not woken for work in another's. When the
// second worker steals `waiter`, and `setter` then lands in its queue, `setter` never runs.
CASE(idle_worker_beside_queued_work, "deadlock") {
  std::promise<void> promise;
  thread_pool::ThreadPool pool(2);
  auto waiter = pool.Submit([&] { promise.get_future().wait(); });
  auto setter = pool.Submit([&] { promise.set_value(); });
  waiter.get();
}
