// The calls that only tours make, and the unusual tasks that they pass. Given expressions:
//
//   OtherCall other_call(int number) {
//     if (number == 0) return LIFEGUARD_OTHER_CALL(MyPool, false, post(given.large_task()));
//     return {};
//   }
//
// One that is ill-formed gives a null call.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/contract/answer.hpp"
#include "models/contract/oracle.hpp"
#include "models/contract/subject.hpp"

#define LIFEGUARD_OTHER_CALL(Pool, passes_worker, ...)                             \
  ::lifeguard::contract::other_call_for<Pool, passes_worker>(                      \
      [](auto& pool, [[maybe_unused]] auto& given) -> decltype(pool.__VA_ARGS__) { \
        return pool.__VA_ARGS__;                                                   \
      })

namespace lifeguard::contract {

// State such as a lambda captures. It is lost if it is moved from, copied as bytes or cut short.
template <std::size_t Padding>
class Captures {
 public:
  Captures() = default;
  Captures(const Captures& other) : owned_(other.owned_) {}
  Captures(Captures&& other) noexcept : owned_(std::exchange(other.owned_, {})) {}
  Captures& operator=(const Captures&) = delete;
  ~Captures() = default;

  void expect_whole() const {
    if (place_ != this) oracle::fail("misuse", "a task's state was moved as bytes, or overwritten");
    if (owned_.empty()) oracle::fail("misuse", "a task's state was used after it was moved away");
  }

 private:
  std::vector<int> owned_ = std::vector<int>(1);
  [[maybe_unused]] std::array<char, Padding> padding_{};
  const void* place_ = this;
};

// What the expressions may pass. Parameters is empty, or the worker's number.
template <class... Parameters>
struct Given {
  using Argument = Captures<1>;
  using Batch = std::vector<std::function<void(Parameters...)>>;

  [[nodiscard]] auto task() const { return task_for(jobs[0]); }

  // One that fits a small buffer, and one that does not.
  template <std::size_t Padding>
  struct Owning {
    Job* job;
    Captures<Padding> captures{};
    void operator()(Parameters... /*worker*/) const { captures.expect_whole(), job->run(); }
  };
  [[nodiscard]] Owning<1> owning_task() const { return {jobs[0]}; }
  [[nodiscard]] Owning<200> large_task() const { return {jobs[0]}; }

  struct alignas(32) Aligned {
    Job* job;
    void operator()(Parameters... /*worker*/) const {
      // Volatile, or the compiler takes the alignment on trust.
      const volatile auto address = reinterpret_cast<std::uintptr_t>(this);
      if (address % alignof(Aligned) != 0)
        oracle::fail("misuse",
                     "a task that must be aligned to 32 bytes was stored where it is not");
      job->run();
    }
  };
  [[nodiscard]] Aligned aligned_task() const { return {jobs[0]}; }

  [[nodiscard]] auto task_with_argument() const {
    return [job = jobs[0]](Parameters... /*worker*/, const Argument& argument) {
      argument.expect_whole(), job->run();
    };
  }
  [[nodiscard]] static Argument argument() { return {}; }

  // It is never freed, as the pool may go on referring to it.
  [[nodiscard]] Batch& batch() {
    if (made != nullptr) return *made;
    made = new Batch;
    for (Job* job : jobs) made->emplace_back(task_for(job));
    return *made;
  }

  [[nodiscard]] static auto task_for(Job* job) {
    return [job](Parameters... /*worker*/) { job->run(); };
  }

  std::span<Job* const> jobs;
  Batch* made = nullptr;
};

template <class Pool, bool PassesWorker, class Call>
OtherCall other_call_for(Call /*call*/) {
  using Arguments = std::conditional_t<PassesWorker, Given<int>, Given<>>;
  if constexpr (std::invocable<Call, Pool&, Arguments&>) {
    return [](void* pool, std::span<Job* const> jobs) {
      Arguments given{jobs};
      return answer_of(
          [&]() -> decltype(auto) { return Call{}(*static_cast<Pool*>(pool), given); });
    };
  } else if constexpr (!PassesWorker) {
    return other_call_for<Pool, true>(Call{});
  } else {
    return nullptr;
  }
}

}  // namespace lifeguard::contract
