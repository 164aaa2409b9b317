// One entry of the queue, one cache line long: a posted callable, or a pointer to a job.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "lifeguard/pool/detail/job.hpp"
#include "lifeguard/pool/errors.hpp"

namespace lifeguard::detail {

// When a task was queued. At high rates only some tasks are stamped; see queue_times.hpp.
struct Stamp {
  static constexpr unsigned time_bits = 39;  // Microseconds, modulo six days.

  std::uint64_t time = 0;
  unsigned level = 0;  // 0: not stamped. Otherwise it stands for 2^(level - 1) tasks.
};

class Task {
 public:
  Task() = default;

  explicit Task(Job& job) : Task(&job_operations, job.where()) { new (storage_.data()) Job*(&job); }

  template <typename F>
  static Task posted(F&& callable, Where where) {
    using Callable = std::decay_t<F>;
    if constexpr (fits<Callable>) {
      Task task(nullptr, where);
      new (task.storage_.data()) Callable(std::forward<F>(callable));
      task.operations_ = &operations_of<Callable>;
      return task;
    } else {
      auto box = std::make_unique<Callable>(std::forward<F>(callable));
      return posted([box = std::move(box)] { std::invoke(std::move(*box)); }, where);
    }
  }

  Task(Task&& other) noexcept { take_from(other); }

  Task& operator=(Task&& other) noexcept {
    drop(Reason::shut_down);
    take_from(other);
    return *this;
  }

  ~Task() { drop(Reason::shut_down); }

  explicit operator bool() const { return operations_ != nullptr; }

  // Both destroy the callable and leave the task empty. Only a posted callable can throw.
  void run() { std::exchange(operations_, nullptr)->run(storage_.data()); }

  void drop(Reason reason) noexcept {
    if (*this) std::exchange(operations_, nullptr)->drop(storage_.data(), reason);
  }

  // Null unless the task holds a job.
  Job* job() { return *this && operations_->is_job ? stored<Job*>(storage_.data()) : nullptr; }

  // Empties a task that holds a job, and leaves the job to the caller.
  void forget_job() { operations_ = nullptr; }

  [[nodiscard]] Where where() const { return {file_, static_cast<unsigned>(packed_.line)}; }
  [[nodiscard]] Stamp stamp() const { return {packed_.time, static_cast<unsigned>(packed_.level)}; }

  void set_stamp(Stamp stamp) {
    packed_.time = stamp.time;
    packed_.level = stamp.level;
  }

 private:
  static constexpr std::size_t inline_bytes = 40;

  template <typename T>
  static constexpr bool fits = std::is_nothrow_move_constructible_v<T> && sizeof(T) <= inline_bytes
                               && alignof(std::max_align_t) % alignof(T) == 0;

  struct Operations {
    void (*run)(void* storage);
    void (*drop)(void* storage, Reason reason);
    void (*relocate)(void* from, void* to);  // Null if copying the bytes will do.
    bool is_job;
  };

  struct Packed {
    std::uint64_t line : 22;
    std::uint64_t level : 3;
    std::uint64_t time : Stamp::time_bits;
  };

  template <typename T>
  static T& stored(void* storage) {
    return *std::launder(static_cast<T*>(storage));
  }

  template <typename T>
  static void run_and_destroy(void* storage) {
    const auto destroy = [](T* callable) { callable->~T(); };
    const std::unique_ptr<T, decltype(destroy)> callable(std::addressof(stored<T>(storage)));
    static_cast<void>(std::invoke(std::move(*callable)));
  }

  template <typename T>
  static void relocate(void* from, void* to) {
    new (to) T(std::move(stored<T>(from)));
    stored<T>(from).~T();
  }

  template <typename T>
  static constexpr Operations operations_of{
      &run_and_destroy<T>, [](void* storage, Reason) { stored<T>(storage).~T(); },
      std::is_trivially_copyable_v<T> ? nullptr : &relocate<T>, false};

  static constexpr Operations job_operations{
      [](void* storage) { stored<Job*>(storage)->run(); },
      [](void* storage, Reason reason) { stored<Job*>(storage)->drop(reason); }, nullptr, true};

  Task(const Operations* operations, Where where)
      : operations_(operations), file_(where.file), packed_{where.line, 0, 0} {}

  void take_from(Task& other) noexcept {
    operations_ = std::exchange(other.operations_, nullptr);
    file_ = other.file_;
    packed_ = other.packed_;
    if (*this && operations_->relocate != nullptr) {
      operations_->relocate(other.storage_.data(), storage_.data());
    } else {
      storage_ = other.storage_;
    }
  }

  alignas(std::max_align_t) std::array<std::byte, inline_bytes> storage_{};
  const Operations* operations_ = nullptr;
  const char* file_ = nullptr;
  Packed packed_{};
};

}  // namespace lifeguard::detail
