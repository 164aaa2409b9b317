// Groups, continuations and loops, in each library that has them, by its quickest way. A library
// whose caller runs items too gets one thread fewer of its own, so all use the same number.
#pragma once

#include <benchmark/benchmark.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <lifeguard/pool/continuations.hpp>
#include <lifeguard/pool/loops.hpp>
#include <lifeguard/pool/task_group.hpp>
#include <string>
#include <vector>

#include "workloads.hpp"

#if __has_include(<taskflow/taskflow.hpp>)
#include <taskflow/taskflow.hpp>
#endif

namespace lifeguard::bench {

// inside(f) calls f as a task, and outside(f) on the calling thread. In either, group() gives
// something with post() and wait().
class LifeguardFeatures {
 public:
  static constexpr const char* name = "lifeguard";
  explicit LifeguardFeatures(int workers) : pool_(workers) {}

  void inside(auto function) { pool_.submit(function).get(); }
  static void outside(auto function) { function(); }
  TaskGroup group() { return TaskGroup(pool_); }

  int chain(int length) {
    auto last = pool_.submit([] { return 0; });
    for (int link = 0; link < length; ++link) {
      last = then(pool_, std::move(last), [](int before) { return before + 1; });
    }
    return last.get();
  }

  void loop(int items, auto body) { parallel_for(pool_, 0, items, body); }
  std::uint64_t sum(int items, auto item) {
    return parallel_reduce(pool_, 0, items, std::uint64_t{0}, std::plus(), item);
  }

 private:
  ThreadPool pool_;
};

class TbbFeatures {
 public:
  static constexpr const char* name = "oneTBB";
  explicit TbbFeatures(int workers) : arena_(workers) {}

  struct Group : tbb::task_group {
    void post(auto function) { run(function); }
  };

  void inside(auto function) { arena_.execute(function); }
  void outside(auto function) { inside(function); }  // The caller joins the arena.
  static Group group() { return {}; }

  int chain(int length) {
    using tbb::flow::continue_msg;
    int count = 0;
    inside([&] {
      tbb::flow::graph graph;
      std::deque<tbb::flow::continue_node<continue_msg>> nodes;
      for (int link = 0; link < length; ++link) {
        nodes.emplace_back(graph, [&](continue_msg) { ++count; });
        if (link > 0) tbb::flow::make_edge(nodes[link - 1], nodes[link]);
      }
      nodes.front().try_put({});
      graph.wait_for_all();
    });
    return count;
  }

  void loop(int items, auto body) {
    const auto run = [&](const tbb::blocked_range<int>& range) {
      for (int i = range.begin(); i < range.end(); ++i) body(i);
    };
    inside([&] { tbb::parallel_for(tbb::blocked_range(0, items), run); });
  }

  std::uint64_t sum(int items, auto item) {
    const auto add = [&](const tbb::blocked_range<int>& range, std::uint64_t total) {
      for (int i = range.begin(); i < range.end(); ++i) total += item(i);
      return total;
    };
    return arena_.execute([&] {
      return tbb::parallel_reduce(tbb::blocked_range(0, items), std::uint64_t{0}, add, std::plus());
    });
  }

 private:
  tbb::task_arena arena_;
};

#if __has_include(<taskflow/taskflow.hpp>)
class TaskflowFeatures {
 public:
  static constexpr const char* name = "Taskflow";
  explicit TaskflowFeatures(int workers) : executor_(workers) {}

  struct Group {
    void post(auto function) { tasks.silent_async(function); }
    void wait() { tasks.corun(); }
    tf::TaskGroup tasks;
  };

  void inside(auto function) { executor_.async(function).get(); }
  Group group() { return {executor_.task_group()}; }

  int chain(int length) {
    int count = 0;
    tf::AsyncTask last = executor_.silent_dependent_async([] {});
    for (int link = 0; link < length; ++link) {
      last = executor_.silent_dependent_async([&] { ++count; }, last);
    }
    executor_.wait_for_all();
    return count;
  }

 private:
  tf::Executor executor_;
};
#endif

#ifdef _OPENMP
class OpenMp {
 public:
  static constexpr const char* name = "OpenMP";
  explicit OpenMp(int workers) : workers_(workers) {}

  void loop(int items, auto body) {
#pragma omp parallel for simd num_threads(workers_)
    for (int i = 0; i < items; ++i) body(i);
  }

  std::uint64_t sum(int items, auto item) {
    std::uint64_t total = 0;
#pragma omp parallel for simd num_threads(workers_) reduction(+ : total)
    for (int i = 0; i < items; ++i) total += item(i);
    return total;
  }

 private:
  int workers_;
};
#endif

void time_groups(benchmark::State& state, auto& library, int tasks) {
  for ([[maybe_unused]] auto _ : state) {
    auto group = library.group();
    for (int task = 0; task < tasks; ++task) group.post([] { tiny_task(); });
    group.wait();
  }
  report(state, tasks);
}

// Only the group is timed, and not the way into the pool, which round_trip measures.
template <typename Library>
void flat_group(benchmark::State& state, int workers, int tasks) {
  Library library(workers);
  library.inside([&] { time_groups(state, library, tasks); });
}

template <typename Library>
void outside_group(benchmark::State& state, int workers, int tasks) {
  Library library(workers);
  library.outside([&] { time_groups(state, library, tasks); });
}

template <typename Library>
int group_fib(Library& library, int n) {
  if (n < 2) return n;
  int first = 0;
  auto group = library.group();
  group.post([&library, &first, n] { first = group_fib(library, n - 1); });
  const int second = group_fib(library, n - 2);
  group.wait();
  return first + second;
}

template <typename Library>
void nested_groups(benchmark::State& state, int workers) {
  Library library(workers);
  for ([[maybe_unused]] auto _ : state) {
    library.inside([&] {
      if (group_fib(library, 27) != fib_27) state.SkipWithError("wrong result");
    });
  }
  report(state, forks_in_fib_27);
}

template <typename Library>
void chain(benchmark::State& state, int workers, int length) {
  Library library(workers);
  for ([[maybe_unused]] auto _ : state) {
    if (library.chain(length) != length) state.SkipWithError("wrong result");
  }
  report(state, length);
}

// These two report the time for the whole loop.
template <typename Library>
void loop(benchmark::State& state, int workers, int items) {
  Library library(workers);
  std::vector<float> values(items);
  for ([[maybe_unused]] auto _ : state) {
    library.loop(items, [data = values.data()](int i) { data[i] = data[i] * 0.5F + 1; });
  }
  report(state, 1);
}

template <typename Library>
void sum(benchmark::State& state, int workers, int items) {
  Library library(workers);
  const std::vector<std::uint32_t> values(items, 1);
  for ([[maybe_unused]] auto _ : state) {
    const std::uint64_t total =
        library.sum(items, [data = values.data()](int i) { return data[i]; });
    if (total != values.size()) state.SkipWithError("wrong result");
  }
  report(state, 1);
}

template <typename Library>
void register_features() {
  for (const int workers : {1, 2}) {
    const auto add = registrar<Library>(workers);
    if constexpr (requires(Library library) { library.group(); }) {
      for (const int tasks : {1000, 10'000, 100'000}) {
        add("group_" + std::to_string(tasks), flat_group<Library>, tasks);
        add("then_" + std::to_string(tasks), chain<Library>, tasks);
      }
      add("group_fork_join", nested_groups<Library>);
    }
    if constexpr (requires(Library library) { library.outside(tiny_task); }) {
      add("group_outside", outside_group<Library>, 10'000);
    }
    if constexpr (requires(Library library) { library.loop(0, std::identity()); }) {
      for (const int items : {100, 1000, 10'000, 100'000, 10'000'000}) {
        add("loop_" + std::to_string(items), loop<Library>, items);
        add("sum_" + std::to_string(items), sum<Library>, items);
      }
    }
  }
}

}  // namespace lifeguard::bench
