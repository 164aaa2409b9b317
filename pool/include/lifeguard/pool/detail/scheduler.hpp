// The pool behind the ThreadPool facade. It only ever moves down this table:
//
//   state       accepts tasks from      queued tasks   workers
//   open        anybody                 run            wait for more
//   stopping    its own tasks           run            wait for more
//   draining    its own tasks           run            leave once the pool is quiet
//   discarding  nobody                  are dropped    leave once the pool is quiet
//
// The pool is quiet when no task is queued or running. Its functions are defined by subject:
// admission.hpp (tasks coming in), working.hpp (a worker's loop), nesting.hpp (tasks that submit
// and wait) and lifecycle.hpp. Loops add seat.hpp, and continuations add trigger.hpp.
//
// The locks are taken in the order front, back, lane, and no task, hook or handler is called under
// any of them. Outside a biased lock, every atomic operation is seq_cst: a single weaker one makes
// the proofs of all that uses it many times larger.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "lifeguard/pool/detail/crew.hpp"
#include "lifeguard/pool/detail/lanes.hpp"
#include "lifeguard/pool/detail/queue_times.hpp"
#include "lifeguard/pool/detail/runner.hpp"
#include "lifeguard/pool/detail/task_queue.hpp"
#include "lifeguard/pool/options.hpp"

namespace lifeguard::detail {

class Scheduler {
 public:
  class Seat;
  class Trigger;

  // lifecycle.hpp
  explicit Scheduler(PoolOptions options);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  bool wait(Deadline deadline);
  bool shut_down(Shutdown mode, Deadline deadline);
  void request_stop() noexcept;
  bool wait_for_stop_request(Deadline deadline);
  PoolStats stats();
  std::vector<StuckTask> stuck_tasks();
  void reset_queue_times();

  // admission.hpp
  bool admit(Task& task);
  bool admit(Task& task, Priority priority);
  bool offer(const std::function<Task()>& make_task, Deadline deadline);
  void count_skipped(Reason reason);

  // nesting.hpp
  void submit(Job& job);
  void fork(Worker& worker, Job& job);
  template <typename Action>
  bool fork_quickly(Worker& worker, Job& job, Action under_lock);
  bool withdraw(const Worker& worker, Job& job);
  Job* withdraw_for(const Job& awaited);

  [[nodiscard]] const PoolId& id() const { return id_; }
  Runner& runner() { return runner_; }
  [[nodiscard]] bool stop_requested() const { return stop_requested_; }
  [[nodiscard]] const PoolOptions& options() const { return options_; }

  // Null unless a job that the caller submitted would go to a worker's lane.
  [[nodiscard]] Worker* forking_worker() const {
    Worker* const worker = own_worker();
    return worker != nullptr && own_tasks_pass_capacity() ? worker : nullptr;
  }

  // Null unless the calling thread is one of this pool's workers.
  [[nodiscard]] Worker* own_worker() const {
    const Inside* const scope = Inside::as_worker_of(id_);
    return scope != nullptr ? scope->worker : nullptr;
  }

 private:
  enum class Step : std::uint8_t { run, look, nap, spin, sleep, leave };
  class BothLocks;
  class Guest;

  // admission.hpp
  bool accepts_caller() const;
  bool is_own_work() const;
  bool own_tasks_pass_capacity() const;
  void accept(Task&& task, Wakeup& wakeup, Priority priority = Priority::normal);
  void push(Task&& task, Priority priority = Priority::normal);
  void enqueue(Task&& task, Wakeup& wakeup, Priority priority = Priority::normal);
  std::optional<Reason> wait_for_room(BothLocks& locks, Deadline deadline);
  template <typename MakeTask>
  void use_room(const MakeTask& make_task, Wakeup& wakeup, Priority priority = Priority::normal);
  void announce_room();

  // working.hpp
  void work(Worker& worker, Role first_role);
  Step run_next(Worker& worker, bool busy);
  void run_taken(Worker& worker, Task& task);
  Step take(Worker& worker, Task& task, bool busy);
  Step look(Worker& worker, Task& task, bool crowded, Wakeup& wakeup);
  Step choose_step(Worker& worker, Task& task, bool crowded, Wakeup& wakeup);
  bool find_task(Worker& worker, Task& task, Wakeup& wakeup);
  Step rest(Worker& worker, Step how);
  Step sleep_or_retire(Worker& worker);

  // nesting.hpp
  void admit(Job& job);
  void fork_slowly(Worker& worker, Job& job);
  void summon_thief();
  bool withdraw_from_queue(Job& job);
  void share_leftovers(Worker& worker);

  // lifecycle.hpp
  [[nodiscard]] bool is_quiet() const { return crew_.busy() + guests_ + queue_.size() == 0; }
  void settle(Wakeup& wakeup);
  void close(Shutdown mode);

  [[gnu::noinline]] void summon(Wakeup& wakeup) {
    if (crew_.could_summon() && !crew_.wake_idle(queue_.taken_seen(), wakeup)) {
      crew_.grow(queue_.taken_seen(), queue_.size() + lanes_.size());
    }
    lanes_.set_thief_wanted(crew_.could_summon());
  }

  [[nodiscard]] bool has_waiting_tasks() const { return queue_.size() > 0 || lanes_.size() > 0; }

  void summon_if_needed(Wakeup& wakeup) {
    if (crew_.could_summon() && has_waiting_tasks()) summon(wakeup);
  }

  void count(Reason reason, std::size_t tasks = 1) {
    rejections_[static_cast<std::size_t>(reason)] += tasks;
  }

  const PoolId id_ = PoolId::of(this);
  const PoolOptions options_;
  Runner runner_;
  std::atomic<bool> stop_requested_{false};
  // Posted with stop_requested_, and again by each thread that it wakes.
  Semaphore stop_turnstile_;
  std::mutex joining_;

  TaskQueue queue_;

  // Guarded by the back lock.
  Stamper stamper_;
  SubmitterTurns turns_;
  Crew crew_;
  std::size_t guests_ = 0;  // Threads that run or drop a task for the pool, and triggers.
  bool closed_ = false;     // Draining or discarding.
  bool discarding_ = false;
  WaitList awaiting_quiet_;
  std::size_t blocked_submitters_ = 0;
  std::uint64_t cut_in_ = 0;  // The pool's own submissions while somebody was blocked.
  std::uint64_t ran_on_caller_ = 0;
  std::uint64_t skipped_ = 0;  // Tasks that were taken, and then found that they must not run.
  std::array<std::uint64_t, reason_count> rejections_{};
  Lanes lanes_;

  Semaphore room_appeared_;  // Tells one blocked submitter to look again.

  // Guarded by the front lock.
  alignas(cache_line) bool room_awaited_ = false;
  bool stole_last_ = false;  // The last task came from a lane, so it is the queue's turn.
  bool lanes_busy_ = false;  // The last look into the lanes found a job.
  std::uint64_t completed_ = 0;
  QueueTimes queue_times_;
};

// Holds the queue still, so that its size is exact.
class Scheduler::BothLocks {
 public:
  explicit BothLocks(TaskQueue& queue)
      : queue_(queue), front_(queue.front_mutex()), back_(queue.back_mutex()) {
    queue_.recount();
  }

  void lock() {
    front_.lock();
    back_.lock();
    queue_.recount();
  }

  void unlock() {
    back_.unlock();
    front_.unlock();
  }

 private:
  TaskQueue& queue_;
  std::unique_lock<Mutex> front_;
  std::unique_lock<Mutex> back_;
};

// Gives up the locks to run or drop tasks on the calling thread. The pool is not quiet meanwhile,
// so wait() covers that work too.
class Scheduler::Guest {
 public:
  Guest(Scheduler& pool, BothLocks& locks) : pool_(pool), inside_(pool.id_, pool) {
    ++pool_.guests_;
    locks.unlock();
  }

  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;

  ~Guest() {
    Wakeup wakeup;
    const std::lock_guard lock(pool_.queue_.back_mutex());
    --pool_.guests_;
    pool_.settle(wakeup);
  }

 private:
  Scheduler& pool_;
  Inside inside_;
};

}  // namespace lifeguard::detail
