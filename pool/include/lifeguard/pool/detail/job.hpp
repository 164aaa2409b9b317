// A job is a task that has a future: one allocation holds the callable, its result and its state.
//
// The future owns the job, except that a future destroyed early marks it `abandoned` and leaves it
// to whoever finishes it. The right to run a job goes to the thread that removes it from a queue.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "lifeguard/pool/detail/inside.hpp"
#include "lifeguard/pool/detail/spare_blocks.hpp"
#include "lifeguard/pool/detail/waiting.hpp"
#include "lifeguard/pool/errors.hpp"

namespace lifeguard::detail {

class Job;
class Lane;
class Share;
struct Worker;

class JobListener {
 public:
  // `free_worker` is null unless the caller is a worker that has nothing else to do. Then the
  // listener may return a job, which that worker must run.
  virtual Job* job_finished(Worker* free_worker) noexcept = 0;

 protected:
  ~JobListener() = default;
};

// Where a job waits, so that a worker that needs its result can fetch it.
struct JobPlace {
  [[nodiscard]] PoolId id() const { return {pool, home, forks}; }

  void set_id(const PoolId& id) {
    pool = id.pool;
    home = id.home;
    forks = id.forks;
  }

  Lane* lane = nullptr;  // The lane that it was first put in, if any.
  Job* older = nullptr;  // These two and in_lane are guarded by that lane's lock.
  Job* newer = nullptr;

  // Guarded by the queue's back lock.
  std::size_t index = 0;        // In its batch of the shared queue.
  Job** deferred_in = nullptr;  // While it waits for other jobs: see trigger.hpp.

  // A PoolId, less its padding.
  const Scheduler* pool = nullptr;
  const Home* home = nullptr;
  unsigned forks = 0;

  bool in_lane = false;
  bool pool_is_warm = false;  // See is_warm() in pace.hpp.
};

class Job {
 public:
  explicit Job(Where where) : file_(where.file), line_(where.line) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  static void* operator new(std::size_t size) { return SpareBlocks::allocate(size); }
  static void operator delete(void* job, std::size_t size) { SpareBlocks::free(job, size); }
  static void* operator new(std::size_t size, std::align_val_t to) {
    return ::operator new(size, to);
  }
  static void operator delete(void* job, std::align_val_t to) { ::operator delete(job, to); }

  // Calls the callable, keeps what comes of it, and destroys the callable. Tells nobody.
  virtual void execute() noexcept = 0;

  // In place of execute(), for a job that cannot be run: it ends with the current exception.
  void give_up() noexcept {
    keep_current_exception();
    destroy_callable();
  }

  // After any of these three, the job may be gone.
  void run() noexcept {
    execute();
    finish();
  }

  // Once the job is finished its future may delete it, so the listener is read before. Returns what
  // the listener does.
  Job* finish(Worker* free_worker = nullptr) noexcept {
    std::uint32_t before = state_.word.load();
    JobListener* listener = nullptr;
    do {
      listener = (before & listened_to) != 0 ? listener_ : nullptr;
    } while ((before & slept_on) != 0 ? !state_.replace_and_wake(before, finished)
                                      : !state_.word.compare_exchange_strong(before, finished));
    Job* const next = listener != nullptr ? listener->job_finished(free_worker) : nullptr;
    if ((before & abandoned) != 0) delete this;
    return next;
  }

  void drop(Reason reason) noexcept {
    dropped_ = reason;
    destroy_callable();
    finish();
  }

  // Gives up the future's claim.
  void release() noexcept {
    if (is_finished() || !mark(abandoned)) delete this;
  }

  [[nodiscard]] bool is_finished() const { return (state_.word.load() & finished) != 0; }

  // False means timed out.
  bool wait(Deadline deadline) {
    return is_finished() || (deadline != at_once && spin_or_sleep(deadline));
  }

  // For a finished job.
  [[nodiscard]] bool has_failed() const { return error_ || dropped_; }

  // False means that the job has finished already, and the listener will not be called.
  bool listen(JobListener& listener) {
    listener_ = &listener;
    return mark(listened_to);
  }

  // False means too late: the listener has been called, or is about to be.
  bool stop_listening() { return (state_.word.fetch_and(~listened_to) & finished) == 0; }

  [[nodiscard]] Where where() const { return {file_, line_}; }
  JobPlace& place() { return place_; }

  // True only if the other job is running, and cannot end before this one has. See member.hpp.
  [[nodiscard]] virtual bool holds_up(const Job& /*other*/) const noexcept { return false; }

  // Null unless the job is a continuation.
  virtual Share* share() noexcept { return nullptr; }

 protected:
  virtual void destroy_callable() noexcept = 0;

  void keep_current_exception() noexcept { error_ = std::current_exception(); }

  void throw_if_failed() {
    if (has_failed()) throw_failure();
  }

 private:
  [[noreturn, gnu::cold]] void throw_failure() {
    if (dropped_) throw Rejected(*dropped_, where());
    std::rethrow_exception(std::exchange(error_, nullptr));
  }

  // The bits of state_. Each but the first asks something of whoever finishes the job.
  static constexpr std::uint32_t finished = 1;
  static constexpr std::uint32_t slept_on = 2;
  static constexpr std::uint32_t abandoned = 4;
  static constexpr std::uint32_t listened_to = 8;

  // False means too late: the job has finished.
  bool mark(std::uint32_t request) { return (state_.word.fetch_or(request) & finished) == 0; }

  [[gnu::noinline]] bool spin_or_sleep(Deadline deadline) {
    place_.id().refuse_if_inherited();
    const auto ready = [this] { return is_finished(); };
    if (place_.pool_is_warm && spin_until(ready, tuning.waiter_spin, deadline)) return true;
    std::uint32_t state = state_.word.fetch_or(slept_on) | slept_on;
    while ((state & finished) == 0 && state_.wait(state, deadline)) state = state_.word.load();
    return (state & finished) != 0;
  }

  // Packed, because glibc's malloc is quickest up to 120 bytes, result and callable included.
  [[no_unique_address]] JobPlace place_;
  std::optional<Reason> dropped_;
  const char* file_;
  unsigned line_;
  Futex state_;
  JobListener* listener_ = nullptr;
  std::exception_ptr error_;
};

// The part of a job that its future sees.
template <typename T>
class JobResult : public Job {
 public:
  using Job::Job;

  T take() {
    throw_if_failed();
    if constexpr (std::is_reference_v<T>) {
      return static_cast<T>(**value_);
    } else if constexpr (!std::is_void_v<T>) {
      return std::move(*value_);
    }
  }

 protected:
  template <typename Callable>
  void keep_result_of(Callable& callable) {
    if constexpr (std::is_void_v<T>) {
      std::invoke(std::move(callable));
    } else if constexpr (std::is_reference_v<T>) {
      T result = std::invoke(std::move(callable));
      value_ = std::addressof(result);
    } else {
      value_.emplace(std::invoke(std::move(callable)));
    }
  }

 private:
  struct Nothing {};
  using Stored =
      std::conditional_t<std::is_object_v<T>, std::remove_cv_t<T>, std::add_pointer_t<T>>;
  [[no_unique_address]] std::conditional_t<std::is_void_v<T>, Nothing, std::optional<Stored>>
      value_;
};

// A base may put its own keep_result_of() around the call.
template <typename Callable, typename Base = JobResult<std::invoke_result_t<Callable>>>
class JobOf final : public Base {
 public:
  template <typename F, typename... ForBase>
  JobOf(F&& callable, Where where, ForBase&&... for_base)
      : Base(where, std::forward<ForBase>(for_base)...),
        callable_(std::in_place, std::forward<F>(callable)) {}

  // Not inlined, so that its frame holds only what ends with the job.
  [[gnu::noinline]] void execute() noexcept override {
    try {
      this->keep_result_of(*callable_);
    } catch (...) {
      this->keep_current_exception();
    }
    destroy_callable();
  }

 private:
  void destroy_callable() noexcept override { callable_.reset(); }

  std::optional<Callable> callable_;
};

}  // namespace lifeguard::detail
