// Each pool behind one interface, using its default options and its quickest way to do each thing.
#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <atomic>
#include <cstddef>
#include <future>
#include <lifeguard/thread_pool.hpp>
#include <memory>
#include <thread_pool/thread_pool.hpp>
#include <utility>

#if __has_include(<BS_thread_pool.hpp>)
#include <BS_thread_pool.hpp>
#endif
#if __has_include(<taskflow/taskflow.hpp>)
#include <taskflow/taskflow.hpp>
#endif

namespace lifeguard::bench {

// For the pools that cannot wait without ending.
class Pending {
 public:
  template <typename F>
  auto counted(F function) {
    ++count_;
    return [this, function] {
      function();
      if (--count_ == 0) count_.notify_all();
    };
  }

  void wait() {
    for (int count = count_; count != 0; count = count_) count_.wait(count);
  }

 private:
  std::atomic<int> count_{0};
};

// For the pools that have no futures.
template <typename F, typename Post>
std::future<int> with_promise(F function, Post post) {
  auto promise = std::make_unique<std::promise<int>>();
  std::future<int> future = promise->get_future();
  post([function, promise = std::move(promise)] { promise->set_value(function()); });
  return future;
}

class Lifeguard {
 public:
  static constexpr const char* name = "lifeguard";
  explicit Lifeguard(int workers) : pool_(workers) {}

  void post_all(auto post_tasks) {
    post_tasks([this](auto function) { pool_.post(function); });
  }
  void wait() { pool_.wait(); }
  auto submit(auto function) { return pool_.submit(function); }
  int fib(int n) {
    return pool_.submit([this, n] { return fork_join(n); }).get();
  }

 private:
  int fork_join(int n) {
    if (n < 2) return n;
    auto first = pool_.submit([this, n] { return fork_join(n - 1); });
    const int second = fork_join(n - 2);
    return first.get() + second;
  }

  ThreadPool pool_;
};

// The arena has a slot for each worker and one for a submitter, who also runs tasks as it waits.
class Tbb {
 public:
  static constexpr const char* name = "oneTBB";
  explicit Tbb(int workers)
      : limit_(tbb::global_control::max_allowed_parallelism, workers + 1),
        arena_(workers + 1),
        workers_only_(workers, 0) {}

  // With long tasks the extra thread would decide the result.
  void count_submitter_as_worker() { arena_.initialize(workers_only_.max_concurrency()); }

  void post_all(auto post_tasks) {
    arena_.execute([&] { post_tasks([this](auto function) { group_.run(function); }); });
  }
  void wait() {
    arena_.execute([this] { group_.wait(); });
  }
  auto submit(auto function) {
    return with_promise(function, [this](auto task) { workers_only_.enqueue(std::move(task)); });
  }
  int fib(int n) {
    return submit([n] { return fork_join(n); }).get();
  }

 private:
  static int fork_join(int n) {
    if (n < 2) return n;
    int first = 0;
    tbb::task_group group;
    group.run([&first, n] { first = fork_join(n - 1); });
    const int second = fork_join(n - 2);
    group.wait();
    return first + second;
  }

  tbb::global_control limit_;
  tbb::task_arena arena_;
  tbb::task_arena workers_only_;
  tbb::task_group group_;
};

class Asio {
 public:
  static constexpr const char* name = "Asio";
  explicit Asio(int workers) : pool_(workers) {}

  void post_all(auto post_tasks) {
    post_tasks([this](auto function) { asio::post(pool_, pending_.counted(function)); });
  }
  void wait() { pending_.wait(); }
  auto submit(auto function) {
    return with_promise(function, [this](auto task) { asio::post(pool_, std::move(task)); });
  }

 private:
  Pending pending_;
  asio::thread_pool pool_;
};

class Debian {
 public:
  static constexpr const char* name = "libthread-pool";
  explicit Debian(int workers) : pool_(workers) {}

  void post_all(auto post_tasks) {
    post_tasks([this](auto function) { pool_.Submit(pending_.counted(function)); });
  }
  void wait() { pending_.wait(); }
  auto submit(auto function) { return pool_.Submit(function); }

 private:
  Pending pending_;
  thread_pool::ThreadPool pool_;
};

#if __has_include(<BS_thread_pool.hpp>)
class Bs {
 public:
  static constexpr const char* name = "BS";
  explicit Bs(int workers) : pool_(workers) {}

  void post_all(auto post_tasks) {
    post_tasks([this](auto function) { pool_.detach_task(function); });
  }
  void wait() { pool_.wait(); }
  auto submit(auto function) { return pool_.submit_task(function); }

 private:
  BS::thread_pool<> pool_;
};
#endif

#if __has_include(<taskflow/taskflow.hpp>)
class Taskflow {
 public:
  static constexpr const char* name = "Taskflow";
  explicit Taskflow(int workers) : executor_(workers) {}

  void post_all(auto post_tasks) {
    post_tasks([this](auto function) { executor_.silent_async(function); });
  }
  void wait() { executor_.wait_for_all(); }
  auto submit(auto function) { return executor_.async(function); }
  int fib(int n) {
    return submit([this, n] { return fork_join(n); }).get();
  }

 private:
  int fork_join(int n) {
    if (n < 2) return n;
    int first = 0;
    tf::TaskGroup group = executor_.task_group();
    group.silent_async([this, &first, n] { first = fork_join(n - 1); });
    const int second = fork_join(n - 2);
    group.corun();
    return first + second;
  }

  tf::Executor executor_;
};
#endif

}  // namespace lifeguard::bench
