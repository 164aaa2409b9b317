// How a pool is set up. Give only what differs: ThreadPool pool({.workers = 4, .capacity = 100});
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <thread>

#include "lifeguard/pool/errors.hpp"
#include "lifeguard/pool/stats.hpp"

namespace lifeguard {

// What post() and submit() do when the queue is full.
enum class Overload : std::uint8_t {
  block,          // Wait for room. The pool's own tasks never wait: they go past the capacity.
  abort,          // Throw Rejected.
  caller_runs,    // Run the task on the submitting thread, in addition to the workers.
  discard,        // Drop the new task.
  discard_oldest  // Drop the task that has waited longest.
};

// What becomes of the tasks that have not started.
enum class Shutdown : std::uint8_t { drain, discard };

struct PoolOptions {
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

  std::size_t workers = std::max(1U, std::thread::hardware_concurrency());
  // While tasks wait and no worker is free, the pool grows up to this size. 0 means `workers`.
  std::size_t max_workers = 0;
  // The pool shrinks back to `workers` as workers stay idle for this long.
  std::chrono::nanoseconds keep_alive = std::chrono::seconds(60);

  // The most tasks that may wait. Memory is taken only as the queue grows.
  std::size_t capacity = 65536;
  Overload overload = Overload::block;

  // Threads are called name-0, name-1, ...
  std::string name = "pool";

  // Called on the thread that caught the exception. Without it, one line goes to stderr.
  std::function<void(const TaskFailure&)> on_error = nullptr;

  // Called on the worker. A task that runs inside another's get() counts as part of that one.
  std::function<void(std::size_t worker)> on_worker_start = nullptr;
  std::function<void(std::size_t worker)> on_worker_stop = nullptr;
  std::function<void(Where)> before_task = nullptr;
  std::function<void(Where)> after_task = nullptr;

  // If not zero, one more thread watches for tasks that run for longer, and reports each once.
  std::chrono::nanoseconds stuck_after{0};
  // Without it, one line goes to stderr.
  std::function<void(const StuckTask&)> on_stuck = nullptr;
};

}  // namespace lifeguard
