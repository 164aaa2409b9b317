// Finds out, with concepts, how a C++ pool is used. Given the names worth trying:
//
//   Subject subject() {
//     return Shape<MyPool>::describe(LIFEGUARD_CONSTRUCTOR(workers))
//         .submits(LIFEGUARD_MEMBER(post), LIFEGUARD_MEMBER(submit))
//         .gives_futures(LIFEGUARD_MEMBER(submit))
//         .has(LIFEGUARD_MEMBER(wait), LIFEGUARD_MEMBER(shutdown))
//         .subject;
//   }
//
// A name that the pool lacks is passed over, so a pool of no known shape still compiles.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include "models/contract/answer.hpp"
#include "models/contract/named_call.hpp"
#include "models/contract/oracle.hpp"
#include "models/contract/other_calls.hpp"
#include "models/contract/subject.hpp"

namespace lifeguard::contract {

// A task as pools take it. Parameters is empty, or the worker's number.
template <class Result, class... Parameters>
struct Task {
  Job* job;

  Result operator()(Parameters... /*worker*/) const { return static_cast<Result>(job->run()); }
};

template <class Base>
struct TrackedTask : Base {
  explicit TrackedTask(Job* tracked) : Base{tracked} { this->job->count_copies(1); }
  TrackedTask(const TrackedTask& other) : TrackedTask(other.job) {}
  TrackedTask& operator=(const TrackedTask&) = delete;
  ~TrackedTask() {
    if (place != this)
      oracle::fail("misuse", "a task was moved as bytes, and not by its constructor");
    this->job->count_copies(-1);
  }

  const void* place = this;  // A short std::string points into itself in the same way.
};

// The argument lists that a submit may have.
struct TaskAlone {
  static constexpr const char* text = "task";
  // NOLINTNEXTLINE(performance-unnecessary-value-param): most pools take the task by value.
  static auto pass(auto call, auto& pool, auto task) -> decltype(call(pool, std::move(task))) {
    return call(pool, std::move(task));
  }
};

// For a submit that deduces its result from a std::function<Result()>.
struct TaskAsFunction {
  static constexpr const char* text = "task";
  static auto pass(auto call, auto& pool, auto task)
      -> decltype(call(pool, std::function<decltype(task())()>(task))) {
    return call(pool, std::function<decltype(task())()>(task));
  }
};

struct TaskThenPriority {
  static constexpr const char* text = "task, 0";
  static auto pass(auto call, auto& pool, auto task) -> decltype(call(pool, std::move(task), 0)) {
    return call(pool, std::move(task), 0);
  }
};

struct PriorityThenTask {
  static constexpr const char* text = "0, task";
  static auto pass(auto call, auto& pool, auto task) -> decltype(call(pool, 0, std::move(task))) {
    return call(pool, 0, std::move(task));
  }
};

struct FunctionAndPointer {
  static constexpr const char* text = "function, argument";
  static void run(void* job) { static_cast<Job*>(job)->run(); }
  static auto pass(auto call, auto& pool, auto task)
      -> decltype(call(pool, &run, static_cast<void*>(task.job))) {
    return call(pool, &run, static_cast<void*>(task.job));
  }
};

template <class Pool, class Call, class Arguments, class Function>
concept Takes = requires(Pool& pool, Function task) {
  Arguments::pass(Call{}, pool, task);
};

// One way to call one submit function.
template <class Pool, class Call, class Arguments, class Function>
struct Form {
  using Handle = decltype(Arguments::pass(Call{}, std::declval<Pool&>(), Function{}));
  static constexpr bool gives_future =
      std::is_object_v<Handle> && (Future<Handle> || MaybeFuture<Handle>);

  template <class Submitted = Function>
  static Route route(const char* name) {
    constexpr bool takes_id = std::invocable<Function, int>;
    return {name, takes_id ? "task(worker)" : Arguments::text,
            [](void* pool, Job& job) {
              return answer_of([&]() -> decltype(auto) {
                return Arguments::pass(Call{}, *static_cast<Pool*>(pool), Submitted{&job});
              });
            },
            std::is_enum_v<Handle>};
  }

  static Route tracked_route(const char* name) {
    if constexpr (!std::same_as<Arguments, FunctionAndPointer> &&
                  Takes<Pool, Call, Arguments, TrackedTask<Function>>) {
      return route<TrackedTask<Function>>(name);
    }
    return {};
  }
};

template <class Found>
concept GivesFuture = Found::gives_future;

// Returns the first Form that compiles, or nothing. Result is what the task would like to return.
template <class Pool, class Call, class Result, bool PassesWorker>
auto find_form() {
  if constexpr (PassesWorker) {
    if constexpr (Takes<Pool, Call, TaskAlone, Task<Result, int>>) {
      return Form<Pool, Call, TaskAlone, Task<Result, int>>{};
    }
  } else if constexpr (Takes<Pool, Call, TaskAlone, Task<Result>>) {
    return Form<Pool, Call, TaskAlone, Task<Result>>{};
  } else if constexpr (Takes<Pool, Call, TaskAlone, Task<Result, int>>) {
    return Form<Pool, Call, TaskAlone, Task<Result, int>>{};
  } else if constexpr (Takes<Pool, Call, TaskAsFunction, Task<Result>>) {
    return Form<Pool, Call, TaskAsFunction, Task<Result>>{};
  } else if constexpr (Takes<Pool, Call, TaskThenPriority, Task<Result>>) {
    return Form<Pool, Call, TaskThenPriority, Task<Result>>{};
  } else if constexpr (Takes<Pool, Call, PriorityThenTask, Task<Result>>) {
    return Form<Pool, Call, PriorityThenTask, Task<Result>>{};
  } else if constexpr (Takes<Pool, Call, FunctionAndPointer, Task<Result>>) {
    return Form<Pool, Call, FunctionAndPointer, Task<Result>>{};
  }
}

// A task returns a value only where a future will carry it.
template <class Pool, class Call, bool PassesWorker>
auto best_form() {
  using WithValue = decltype(find_form<Pool, Call, int, PassesWorker>());
  if constexpr (GivesFuture<WithValue>) {
    return WithValue{};
  } else {
    return find_form<Pool, Call, void, PassesWorker>();
  }
}

template <class Call>
long status_of(auto& pool, auto... arguments) {
  using Status = decltype(Call{}(pool, arguments...));
  if constexpr (std::same_as<Status, bool>) {
    return Call{}(pool, arguments...) ? 1 : declined;
  } else if constexpr (std::integral<Status> || std::is_enum_v<Status>) {
    return static_cast<long>(Call{}(pool, arguments...));
  } else {
    Call{}(pool, arguments...);
    return no_status;
  }
}

// PassesWorker is for a submit that accepts anything, and only its body shows that it calls f(id).
template <class Pool, bool PassesWorker = false>
struct Shape {
  Subject subject;

  // Uses the first constructor that compiles.
  template <class Constructor, class... Others>
  static Shape describe(Named<Constructor> first, Others... others) {
    Shape shape;
    if constexpr (std::invocable<Constructor, Pool*, int, int>) {
      shape.subject.constructor = first.name;
      shape.subject.create = [](int workers, int capacity) -> void* {
        return Constructor{}(static_cast<Pool*>(nullptr), workers, capacity);
      };
      shape.subject.destroy = [](void* pool) { delete static_cast<Pool*>(pool); };
    } else if constexpr (sizeof...(others) > 0) {
      return describe(others...);
    }
    return shape;
  }

  Shape& submits(auto... names) {
    with_first_form<false>(
        [this](auto form, const char* name) {
          subject.plain = form.route(name);
          subject.tracked = form.tracked_route(name);
        },
        names...);
    return *this;
  }

  Shape& gives_futures(auto... names) {
    with_first_form<true>(
        [this](auto form, const char* name) { subject.future = form.route(name); }, names...);
    return *this;
  }

  Shape& attempts(auto... names) {
    with_first_form<false>(
        [this](auto form, const char* name) { subject.attempt = form.route(name); }, names...);
    return *this;
  }

  Shape& has(auto... names) {
    (add_method(names), ...);
    return *this;
  }

  Shape& has_others(OtherCall (*other_call)(int number)) {
    subject.other_call = other_call;
    return *this;
  }

 private:
  template <bool NeedsFuture>
  static void with_first_form(auto /*use*/) {}

  // Stops at the first match: merely asking about a later name could instantiate its body.
  template <bool NeedsFuture, class Call>
  static void with_first_form(auto use, Named<Call> first, auto... others) {
    using Found = decltype(best_form<Pool, Call, PassesWorker>());
    if constexpr (NeedsFuture ? GivesFuture<Found> : !std::is_void_v<Found>) {
      use(Found{}, first.name);
    } else {
      with_first_form<NeedsFuture>(use, others...);
    }
  }

  template <class Call>
  void add_method(Named<Call> member) {
    Method method{member.name};
    if constexpr (std::invocable<Call, Pool&>) {
      method.call = [](void* pool) { return status_of<Call>(*static_cast<Pool*>(pool)); };
    }
    if constexpr (std::invocable<Call, Pool&, int>) {
      method.call_with_count = [](void* pool, int n) {
        return status_of<Call>(*static_cast<Pool*>(pool), n);
      };
    }
    if (method.call || method.call_with_count) subject.methods.push_back(method);
  }
};

}  // namespace lifeguard::contract
