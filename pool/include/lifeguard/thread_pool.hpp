// A thread pool for production. Every accepted task runs exactly once, unless the overload policy,
// a cancellation or a discarding shutdown says otherwise, and then its future and stats() say why.
//
//   lifeguard::ThreadPool pool(4);
//   pool.post([] { work(); });                    // No result.
//   int n = pool.submit([] { return 1; }).get();  // Safe from inside a task too.
//   pool.wait();                                  // The pool stays usable.
//
// Any thread may call any function at any time, until the destructor starts. After that only the
// pool's own tasks may. The manual is docs/pool-api.md; pool/detail/scheduler.hpp has the design.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/admission.hpp"
#include "lifeguard/pool/detail/callables.hpp"
#include "lifeguard/pool/detail/lifecycle.hpp"
#include "lifeguard/pool/detail/map.hpp"
#include "lifeguard/pool/detail/working.hpp"
#include "lifeguard/pool/future.hpp"
#include "lifeguard/pool/options.hpp"

namespace lifeguard {

template <typename F, typename... Args>
using FutureOf = Future<std::invoke_result_t<std::decay_t<F>, std::decay_t<Args>...>>;

namespace detail {

// A template's member exists only if it is used, which tells the pool whether the program calls
// stats(): see queue_times.hpp.
template <typename Pool>
struct StatsOf {
  [[nodiscard]] PoolStats stats() const {
    static_cast<void>(reads_stats<Pool>);
    return Access::scheduler_of(static_cast<const Pool&>(*this)).stats();
  }
};

}  // namespace detail

class ThreadPool : public detail::StatsOf<ThreadPool> {
 public:
  using Timeout = detail::Timeout;

  // Throws std::invalid_argument for senseless options, std::system_error if a thread cannot start.
  explicit ThreadPool(PoolOptions options = {})
      : scheduler_(new detail::Scheduler(std::move(options))) {}
  explicit ThreadPool(std::size_t workers) : ThreadPool(PoolOptions{.workers = workers}) {}

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Drains. In one of the pool's own tasks it returns at once, and the pool drains behind it. In
  // the child of a fork() it does nothing.
  ~ThreadPool() {
    if (scheduler_->id().is_inherited()) return;
    if (!detail::Inside::of(scheduler_->id())) {
      delete scheduler_;
      return;
    }
    scheduler_->shut_down(Shutdown::drain, detail::never);
    try {
      std::thread([scheduler = scheduler_] { delete scheduler; }).detach();
    } catch (const std::exception&) {
      return;  // The workers still drain and leave. Only the memory is lost.
    }
  }

  // post() and submit() follow the overload policy, and throw Rejected once the pool is stopping.
  // False means that Overload::discard dropped the task.
  template <Runnable F>
  bool post(F&& function, Where where = Where::here()) {
    detail::Task task = detail::Task::posted(std::forward<F>(function), where);
    return scheduler_->admit(task);
  }

  template <Runnable F>
  FutureOf<F> submit(F&& function, Where where = Where::here()) {
    return detail::launch(std::forward<F>(function), where,
                          [this](detail::Job& job) { scheduler_->submit(job); });
  }

  // With arguments. C++ allows no default after a pack, so beyond three the place goes first.
  template <typename A, Runnable<A> F>
  FutureOf<F, A> submit(F&& function, A&& a, Where where = Where::here()) {
    return submit(where, std::forward<F>(function), std::forward<A>(a));
  }

  template <typename A, typename B, Runnable<A, B> F>
  FutureOf<F, A, B> submit(F&& function, A&& a, B&& b, Where where = Where::here()) {
    return submit(where, std::forward<F>(function), std::forward<A>(a), std::forward<B>(b));
  }

  template <typename A, typename B, typename C, Runnable<A, B, C> F>
  FutureOf<F, A, B, C> submit(F&& function, A&& a, B&& b, C&& c, Where where = Where::here()) {
    return submit(where, std::forward<F>(function), std::forward<A>(a), std::forward<B>(b),
                  std::forward<C>(c));
  }

  template <typename F, typename... Args>
  requires(sizeof...(Args) > 3 && Runnable<F, Args...>) auto submit(F&& function,
                                                                    Args&&... arguments) {
    return submit(Where{}, std::forward<F>(function), std::forward<Args>(arguments)...);
  }

  template <typename F, typename... Args>
  requires Runnable<F, Args...>
  auto submit(Where where, F&& function, Args&&... arguments) {
    return submit(
        [function = std::forward<F>(function),
         ... arguments = std::forward<Args>(arguments)]() mutable -> decltype(auto) {
          return std::invoke(std::move(function), std::move(arguments)...);
        },
        where);
  }

  // If a stop has been requested when the task's turn comes, it does not run. A callable that takes
  // a std::stop_token is given this one, so that it can stop part-way.
  template <StopToken Token, Cancellable<Token> F>
  bool post(Token stop, F&& function, Where where = Where::here()) {
    auto task = [&pool = *scheduler_, stop = std::move(stop),
                 function = std::forward<F>(function)]() mutable {
      if (stop.stop_requested()) return pool.count_skipped(Reason::cancelled);
      static_cast<void>(call_with_token(function, stop));
    };
    return post(std::move(task), where);
  }

  template <StopToken Token, Cancellable<Token> F>
  auto submit(Token stop, F&& function, Where where = Where::here()) {
    auto task = [&pool = *scheduler_, stop = std::move(stop), function = std::forward<F>(function),
                 where]() mutable -> decltype(auto) {
      if (!stop.stop_requested()) return call_with_token(function, stop);
      pool.count_skipped(Reason::cancelled);
      throw Rejected(Reason::cancelled, where);
    };
    return submit(std::move(task), where);
  }

  // The try and timed forms ignore the overload policy. If the queue stays full or the pool is
  // stopping, they return false or nothing, and leave the callable untouched.
  template <Runnable F>
  [[nodiscard]] bool post_for(Timeout timeout, F&& function, Where where = Where::here()) {
    const auto make_task = [&] { return detail::Task::posted(std::forward<F>(function), where); };
    return scheduler_->offer(std::cref(make_task), detail::deadline_after(timeout));
  }

  template <Runnable F>
  [[nodiscard]] std::optional<FutureOf<F>> submit_for(Timeout timeout, F&& function,
                                                      Where where = Where::here()) {
    std::optional<FutureOf<F>> future;
    const auto make_task = [&] {
      detail::Task task;
      future = detail::launch(std::forward<F>(function), where, [&](detail::Job& job) {
        job.place().set_id(scheduler_->id());
        task = detail::Task(job);
      });
      return task;
    };
    scheduler_->offer(std::cref(make_task), detail::deadline_after(timeout));
    return future;
  }

  template <Runnable F>
  [[nodiscard]] bool try_post(F&& function, Where where = Where::here()) {
    return post_for(Timeout::zero(), std::forward<F>(function), where);
  }

  template <Runnable F>
  [[nodiscard]] std::optional<FutureOf<F>> try_submit(F&& function, Where where = Where::here()) {
    return submit_for(Timeout::zero(), std::forward<F>(function), where);
  }

  // Calls the function on each item, in parallel, as one submission. The future gives the results
  // in order, or the earliest item's exception. An lvalue range must live until the future is
  // ready, unless it can be read only once: then this call copies its items.
  template <typename Range, detail::Mapper<Range> F>
  auto map(Range&& range, F function, Where where = Where::here()) {
    if constexpr (std::forward_iterator<detail::IteratorOf<Range>>) {
      return submit(
          [&pool = *scheduler_, items = std::tuple<Range>(std::forward<Range>(range)),
           function = std::move(function),
           where]() mutable { return detail::map_now(pool, std::get<0>(items), function, where); },
          where);
    } else {
      return map(detail::items_of(range), std::move(function), where);
    }
  }

  // These turn a wrong callable into one short error at the caller's line.
  using Wrong = detail::NotCallableWithTheseArguments;
  void post(Wrong, ...) = delete;
  void submit(Wrong, ...) = delete;
  void try_post(Wrong, ...) = delete;
  void try_submit(Wrong, ...) = delete;
  void post_for(Timeout, Wrong, ...) = delete;
  void submit_for(Timeout, Wrong, ...) = delete;
  void map(detail::Anything, Wrong, ...) = delete;

  // Returns once no task is queued or running, and their captures are destroyed. In one of the
  // pool's own tasks it throws std::logic_error. False means timed out.
  void wait() { scheduler_->wait(detail::never); }
  [[nodiscard]] bool wait_for(Timeout timeout) {
    return scheduler_->wait(detail::deadline_after(timeout));
  }

  // Stops accepting tasks, drains or discards the queue, and joins the workers. In one of the
  // pool's own tasks it only starts that. False means that tasks still run; the shutdown goes on.
  void shutdown(Shutdown mode = Shutdown::drain) { scheduler_->shut_down(mode, detail::never); }
  [[nodiscard]] bool shutdown_for(Timeout timeout, Shutdown mode = Shutdown::drain) {
    return scheduler_->shut_down(mode, detail::deadline_after(timeout));
  }

  // Refuses further tasks from outside the pool. Safe in a signal handler.
  void request_stop() noexcept { scheduler_->request_stop(); }

  // True after request_stop(), or once a shutdown has begun.
  [[nodiscard]] bool stop_requested() const noexcept { return scheduler_->stop_requested(); }
  bool wait_for_stop_request(Timeout timeout = Timeout::max()) {
    return scheduler_->wait_for_stop_request(detail::deadline_after(timeout));
  }

  [[nodiscard]] const PoolOptions& options() const { return scheduler_->options(); }
  using StatsOf::stats;  // PoolStats stats() const
  void reset_queue_times() { scheduler_->reset_queue_times(); }

  // The tasks that have been running for longer than options().stuck_after.
  [[nodiscard]] std::vector<StuckTask> stuck_tasks() const { return scheduler_->stuck_tasks(); }

  // Below options().max_workers. Nothing, unless the calling thread is one of this pool's workers.
  [[nodiscard]] std::optional<std::size_t> worker_index() const {
    const detail::Worker* const worker = scheduler_->own_worker();
    return worker != nullptr ? std::optional(worker->index) : std::nullopt;
  }

 private:
  friend struct detail::Access;

  template <typename F, typename Token>
  static decltype(auto) call_with_token(F& function, const Token& stop) {
    if constexpr (Runnable<F, Token>) {
      return std::invoke(std::move(function), Token(stop));
    } else {
      return std::invoke(std::move(function));
    }
  }

  // Not a unique_ptr: tasks use it while it is being destroyed.
  detail::Scheduler* const scheduler_;
};

}  // namespace lifeguard
