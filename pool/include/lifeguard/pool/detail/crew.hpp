// Keeps track of the workers: who is idle, whom to wake, when to grow and shrink.
//
// The rule that prevents a lost wake-up: while a task waits and a worker is idle, some worker is
// summoned. Whoever adds a task calls summon(); so does a worker that takes one and leaves more.
//
// The caller holds the queue's back lock, except where noted.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/waiting.hpp"
#include "lifeguard/pool/detail/worker.hpp"
#include "lifeguard/pool/options.hpp"
#include "lifeguard/pool/stats.hpp"

namespace lifeguard::detail {

class Crew {
 public:
  // What a worker's thread does. It is told the role in which it starts.
  using Work = void (*)(Worker&, Role);

  Crew(Scheduler& pool, const PoolOptions& options, Work work)
      : pool_(pool),
        core_size_(options.workers),
        max_size_(options.max_workers),
        starts_slowly_(options.on_worker_start != nullptr),
        work_(work) {}

  // A worker that has a start hook is not idle until the hook returns, which may take any time.
  [[gnu::cold]] void hire_core() {
    while (live_ < core_size_) {
      Worker& worker = hire(starts_slowly_ ? Role::starting : Role::idle);
      if (!starts_slowly_) idle_.push_back(&worker);
    }
  }

  [[nodiscard]] std::size_t busy() const { return busy_; }
  [[nodiscard]] bool can_grow() const { return max_size_ > core_size_; }
  [[nodiscard]] bool has_grown() const { return live_ > core_size_; }

  // If could_summon(), one of these two makes sure that a worker will look at the queue. One
  // summoned worker is enough, but waking one that still spins costs almost nothing and is quicker.
  bool wake_idle(std::uint64_t taken, Wakeup& wakeup) {
    last_idle_spins_ = false;
    if (idle_.empty()) return false;
    Worker& worker = *idle_.back();
    idle_.pop_back();
    set_role(worker, Role::summoned);
    worker.taken_when_summoned = taken;
    wakeup.post(worker.doorbell);
    return true;
  }

  // Each new worker summons the next. Start hooks would then run one after another, so with a hook
  // every waiting task gets its worker at once.
  [[gnu::cold]] void grow(std::uint64_t taken, std::size_t waiting) {
    const Role role = starts_slowly_ ? Role::hired : Role::summoned;
    try {
      while (live_ < max_size_ && summoned_ == 0 && hired_ < waiting) {
        hire(role).taken_when_summoned = taken;
      }
    } catch (const std::exception&) {
      ++thread_failures_;  // The task is safe: the core workers will come to it.
    }
  }

  // Makes an idle worker busy without waking it, so that another thread can act in its place. Null
  // if there is none, or if it might be due to retire.
  Worker* lend() {
    if (idle_.empty() || has_grown()) return nullptr;
    Worker& worker = *idle_.front();
    leave_idle(worker);
    set_busy(worker);
    return &worker;
  }

  void set_busy(Worker& worker) { set_role(worker, Role::busy); }

  void set_idle(Worker& worker, bool next_in_line = false, bool spinning = false) {
    set_role(worker, Role::idle);
    // The last in is the first out, so that spare workers stay asleep and can retire.
    idle_.insert(next_in_line ? idle_.end() : idle_.begin(), &worker);
    last_idle_spins_ = last_idle_spins_ || spinning;
  }

  // The worker stays summoned while it naps, so that submitters need wake nobody. False means that
  // another worker does that already.
  bool stand_by(Worker& worker, std::uint64_t taken) {
    if (standing_by_ != nullptr && standing_by_ != &worker) return false;
    set_role(worker, Role::summoned);
    standing_by_ = &worker;
    worker.taken_when_summoned = taken;
    return true;
  }

  // For a worker whose keep-alive has run out.
  [[gnu::cold]] void retire(Worker& worker) {
    leave_idle(worker);
    dismiss(worker);
  }

  void dismiss(Worker& worker) {
    set_role(worker, Role::gone);
    --live_;
  }

  [[gnu::cold]] void dismiss_idle(Wakeup& wakeup) {
    for (Worker* worker : idle_) {
      dismiss(*worker);
      wakeup.post(worker->doorbell);
    }
    idle_.clear();
    last_idle_spins_ = false;
  }

  // With no lock, once the pool can no longer grow.
  [[gnu::cold]] void join() {
    for (const auto& worker : workers_) {
      if (worker->thread.joinable()) worker->thread.join();
      if (worker->previous_thread.joinable()) worker->previous_thread.join();
    }
  }

  // Whether a new task needs a worker to be woken or hired.
  [[nodiscard]] bool could_summon() const {
    return last_idle_spins_ || (summoned_ == 0 && (!idle_.empty() || live_ < max_size_));
  }

  void describe(PoolStats& stats) const {
    stats.active_workers = busy_;
    stats.live_workers = live_;
    stats.thread_failures = thread_failures_;
  }

 private:
  void leave_idle(Worker& worker) {
    if (idle_.back() == &worker) last_idle_spins_ = false;
    std::erase(idle_, &worker);
  }

  [[gnu::cold]] Worker& hire(Role role) {
    Worker& worker = vacancy();
    if (worker.thread.joinable()) worker.previous_thread = std::move(worker.thread);
    worker.thread = start_(work_, worker, role);
    set_role(worker, role);
    ++live_;
    return worker;
  }

  static std::thread start(Work work, Worker& worker, Role role) {
    return std::thread([work, &worker, role] {
      if (worker.previous_thread.joinable()) worker.previous_thread.join();
      work(worker, role);
    });
  }

  [[gnu::cold]] Worker& vacancy() {
    if (live_ < workers_.size()) {
      return **std::find_if(workers_.begin(), workers_.end(),
                            [](const auto& worker) { return worker->role == Role::gone; });
    }
    // Going idle must not allocate.
    if (idle_.capacity() == live_) idle_.reserve(live_ * 2 + 2);
    return *workers_.emplace_back(std::make_unique<Worker>(pool_, live_, max_size_));
  }

  void set_role(Worker& worker, Role role) {
    if (standing_by_ == &worker) standing_by_ = nullptr;
    if (worker.role == Role::busy) --busy_;
    if (worker.role == Role::summoned) --summoned_;
    if (worker.role == Role::hired) --hired_;
    worker.role = role;
    if (role == Role::hired) ++hired_;
    if (role == Role::busy) ++busy_;
    if (role == Role::summoned) ++summoned_;
  }

  bool last_idle_spins_ = false;
  std::size_t summoned_ = 0;
  std::size_t busy_ = 0;
  std::size_t hired_ = 0;
  std::size_t live_ = 0;
  std::vector<Worker*> idle_;
  Worker* standing_by_ = nullptr;

  Scheduler& pool_;
  const std::size_t core_size_;
  const std::size_t max_size_;
  const bool starts_slowly_;
  std::uint64_t thread_failures_ = 0;
  std::vector<std::unique_ptr<Worker>> workers_;
  const Work work_;
  // The constructor's copy of start(). A plug-in that makes the pool grow may be unloaded later.
  decltype(&start) const start_ = &start;
};

}  // namespace lifeguard::detail
