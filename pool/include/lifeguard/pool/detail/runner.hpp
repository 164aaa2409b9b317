// Calls the user's code: tasks, hooks and handlers. No exception gets past it, and none is lost.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "lifeguard/pool/detail/task.hpp"
#include "lifeguard/pool/detail/watchdog.hpp"
#include "lifeguard/pool/options.hpp"

namespace lifeguard::detail {

class Runner {
 public:
  [[gnu::cold]] explicit Runner(const PoolOptions& options)
      : options_(options),
        observed_(options.before_task || options.after_task || options.stuck_after.count() > 0) {
    if (options.stuck_after.count() == 0) return;
    watchdog_ = std::make_unique<Watchdog>(options.max_workers, options.stuck_after,
                                           [this](const StuckTask& task) { report_stuck(task); });
  }

  [[gnu::cold]] void worker_started(std::size_t worker) {
    guarded({"a worker's start"}, [&] {
      name_this_thread(options_.name, std::to_string(worker));
      if (options_.on_worker_start) options_.on_worker_start(worker);
    });
  }

  [[gnu::cold]] void worker_stopped(std::size_t worker) {
    if (!options_.on_worker_stop) return;
    guarded({"a worker's stop"}, [&] { options_.on_worker_stop(worker); });
  }

  void run(Task& task) {
    guarded(task.where(), [&] { task.run(); });
  }

  void run_on_worker(Task& task, std::size_t worker) {
    if (!observed_) return run(task);
    const Where where = task.where();
    if (watchdog_) watchdog_->task_began(worker, where);
    if (options_.before_task) guarded(where, [&] { options_.before_task(where); });
    run(task);
    if (options_.after_task) guarded(where, [&] { options_.after_task(where); });
    if (watchdog_) watchdog_->task_ended(worker);
  }

  // Whether anything is told of each task that a worker takes.
  [[nodiscard]] bool observes_tasks() const { return observed_; }

  // Whether a task may run on any thread without the user's hooks noticing.
  [[nodiscard]] bool is_unobserved() const {
    return !observed_ && !options_.on_worker_start && !options_.on_worker_stop;
  }

  template <typename Action>
  void guarded(Where where, Action action) noexcept {
    try {
      action();
    } catch (...) {
      report_current_exception(where);
    }
  }

  [[nodiscard]] std::uint64_t failures() const { return failures_; }

  [[nodiscard]] std::vector<StuckTask> stuck_tasks() const {
    return watchdog_ ? watchdog_->stuck_tasks() : std::vector<StuckTask>();
  }

 private:
  [[gnu::cold]] void report_current_exception(Where where) noexcept {
    ++failures_;
    try {
      if (!options_.on_error) throw;
      options_.on_error({std::current_exception(), where});
    } catch (const std::exception& error) {
      print(where, "threw: ", error.what());
    } catch (...) {
      print(where, "threw", "");
    }
  }

  [[gnu::cold]] void report_stuck(const StuckTask& task) noexcept {
    if (!options_.on_stuck) return print(task.where, "is stuck", "");
    guarded(task.where, [&] { options_.on_stuck(task); });
  }

  void print(Where where, const char* event, const char* detail) const noexcept {
    static_cast<void>(std::fprintf(stderr, "%s: the task from %s:%u %s%s\n", options_.name.c_str(),
                                   where.file, where.line, event, detail));
  }

  const PoolOptions& options_;
  const bool observed_;
  std::atomic<std::uint64_t> failures_{0};
  std::unique_ptr<Watchdog> watchdog_;
};

}  // namespace lifeguard::detail
