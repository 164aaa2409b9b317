// The thread pool of Debian's libeigen3-dev.
#define EIGEN_DONT_VECTORIZE  // The pool needs no vector headers, and they are slow to compile.
#include <cassert>
#include <eigen3/unsupported/Eigen/CXX11/ThreadPool>

#include "../programs/case.h"

namespace {

constexpr bool allow_spinning = false;

}  // namespace

CASE(one_worker_runs_a_task, "verified") {
  int runs = 0;
  {
    Eigen::ThreadPool pool(1, allow_spinning);
    pool.Schedule([&] { ++runs; });
  }
  assert(runs == 1);
}

// A real defect under the C++ memory model: EventCount::Prewait() is a seq_cst update with no fence
// after it. A worker may then miss a task while Notify() misses the worker, and both go to sleep.
CASE(workers_sleep_beside_a_task, "deadlock") {
  int first = 0;
  int second = 0;
  Eigen::Barrier done(2);
  Eigen::ThreadPool pool(2, allow_spinning);
  for (int* runs : {&first, &second}) {
    pool.Schedule([runs, &done] {
      ++*runs;
      done.Notify();
    });
  }
  done.Wait();
  assert(first == 1 && second == 1);
}

CASE(tasks_share_a_counter, "data-race") {
  int count = 0;
  Eigen::ThreadPool pool(2, allow_spinning);
  for (int i = 0; i < 2; ++i) pool.Schedule([&] { ++count; });
}
