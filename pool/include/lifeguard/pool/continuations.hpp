// Tasks that start when others have finished, and hold no worker until then.
//
//   auto page = lifeguard::then(pool, pool.submit(fetch), [](Bytes got) { return parse(got); });
//   auto both = lifeguard::when_all(pool, std::move(page), pool.submit(fetch_style));
//
// Each consumes the futures that it is given, which may come from any pool. `pool` accepts the new
// task at once, whatever its capacity, so its wait() and shutdown() cover it.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "lifeguard/pool/detail/trigger.hpp"
#include "lifeguard/thread_pool.hpp"

namespace lifeguard {
namespace detail {

template <typename F, typename T>
concept TakesResult = (std::is_void_v<T> && Runnable<F>) || std::is_invocable_v<std::decay_t<F>, T>;

// A job that waits for the jobs of the futures that its callable owns. It lives in a slab, where it
// leaves room for its trigger.
template <typename T, typename Jobs>
class Continuation : public JobResult<T> {
 public:
  Continuation(Where where, Scheduler& pool, Jobs inputs)
      : JobResult<T>(where), pool_(pool), inputs_(std::move(inputs)) {}

  static void* operator new(std::size_t size, Share* previous, std::size_t alignment) {
    constexpr std::size_t for_trigger = Share::space_for(sizeof(Trigger), alignof(Trigger));
    return Share::allocate(previous, size, alignment, for_trigger);
  }
  static void operator delete(void* job, Share* /*previous*/, std::size_t /*alignment*/) {
    Share::free(job);
  }
  static void operator delete(void* job) { Share::free(job); }

  Share* share() noexcept override { return &Share::of(this); }

 protected:
  template <typename Callable>
  void keep_result_of(Callable& callable) {
    for (Job* input : inputs_) {
      if (!input->is_finished()) join(*input);
    }
    Trigger::refuse_if_discarding(pool_, this->where());
    JobResult<T>::keep_result_of(callable);
  }

 private:
  using Trigger = Scheduler::Trigger;

  Scheduler& pool_;
  const Jobs inputs_;
};

// `inputs` are the jobs of the futures that `function` owns. All have finished when it is called.
template <typename Jobs, typename F>
auto after(ThreadPool& pool, const Jobs& inputs, F function, Where where) {
  using Link = JobOf<F, Continuation<std::invoke_result_t<F>, Jobs>>;
  Scheduler& scheduler = Access::scheduler_of(pool);
  Share* const previous = inputs.empty() ? nullptr : inputs[0]->share();
  auto* const job =
      new (previous, alignof(Link)) Link(std::move(function), where, scheduler, inputs);
  auto future = Access::future_of(job);
  Scheduler::Trigger::defer(scheduler, *job, inputs);
  return future;
}

template <typename T>
using TupleItem = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <typename T>
TupleItem<T> tuple_item(Future<T>& future) {
  if constexpr (std::is_void_v<T>) {
    future.get();
    return {};
  } else {
    return future.get();
  }
}

}  // namespace detail

// Calls the function with the input's result. If the input failed, the function is not called and
// the new future carries that error. To handle the error, let it take the Future<T> instead.
template <typename T, typename F>
requires detail::TakesResult<F, T> || Runnable<F, Future<T>>
auto then(ThreadPool& pool, Future<T> input, F&& function, Where where = Where::here()) {
  const std::array<detail::Job*, 1> jobs{&detail::Access::job_of(input)};
  auto call = [input = std::move(input),
               function = std::forward<F>(function)]() mutable -> decltype(auto) {
    if constexpr (!detail::TakesResult<F, T>) {
      return std::invoke(std::move(function), std::move(input));
    } else if constexpr (std::is_void_v<T>) {
      input.get();
      return std::invoke(std::move(function));
    } else {
      // The result may refer to the argument, which ends here. So it is returned by value.
      using Result = std::invoke_result_t<std::decay_t<F>, T>;
      using Kept = std::conditional_t<std::is_reference_v<T>, Result, std::remove_cvref_t<Result>>;
      return static_cast<Kept>(std::invoke(std::move(function), input.get()));
    }
  };
  return detail::after(pool, jobs, std::move(call), where);
}

template <typename T>
void then(ThreadPool&, const Future<T>&, detail::NotCallableWithTheseArguments, ...) = delete;

// Gives the results in order once all are ready, or the earliest input's error.
template <typename T>
auto when_all(ThreadPool& pool, std::vector<Future<T>> inputs, Where where = Where::here()) {
  std::vector<detail::Job*> jobs;
  jobs.reserve(inputs.size());
  for (const Future<T>& input : inputs) jobs.push_back(&detail::Access::job_of(input));
  auto gather = [inputs = std::move(inputs)]() mutable {
    if constexpr (std::is_void_v<T>) {
      for (Future<T>& input : inputs) input.get();
    } else {
      std::vector<std::remove_cvref_t<T>> results;
      results.reserve(inputs.size());
      for (Future<T>& input : inputs) results.push_back(input.get());
      return results;
    }
  };
  return detail::after(pool, jobs, std::move(gather), where);
}

// The same as a tuple, in which std::monostate stands for void. Its place is the first input's.
template <typename T, typename... Others>
auto when_all(ThreadPool& pool, Future<T> first, Future<Others>... others) {
  const Where where = first.where();
  const std::array<detail::Job*, 1 + sizeof...(Others)> jobs{&detail::Access::job_of(first),
                                                             &detail::Access::job_of(others)...};
  auto gather = [first = std::move(first), ... others = std::move(others)]() mutable {
    return std::tuple<detail::TupleItem<T>, detail::TupleItem<Others>...>{
        detail::tuple_item(first), detail::tuple_item(others)...};
  };
  return detail::after(pool, jobs, std::move(gather), where);
}

}  // namespace lifeguard
