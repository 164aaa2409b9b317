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
#include <functional>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/waiting.hpp"
#include "lifeguard/pool/detail/worker.hpp"
#include "lifeguard/pool/stats.hpp"

namespace lifeguard::detail {

class Crew {
 public:
  // What a worker's thread does. It is told the role in which it starts.
  using Work = std::function<void(Worker&, Role)>;

  Crew(Scheduler& pool, std::size_t core_size, std::size_t max_size, Work work)
      : pool_(pool), core_size_(core_size), max_size_(max_size), work_(std::move(work)) {}

  // If this throws, the workers hired so far are idle.
  void hire_core() {
    while (live_ < core_size_) idle_.push_back(&hire(Role::idle));
  }

  [[nodiscard]] std::size_t busy() const { return busy_; }
  [[nodiscard]] bool can_grow() const { return max_size_ > core_size_; }
  [[nodiscard]] bool has_grown() const { return live_ > core_size_; }

  // Makes sure that a worker will look at the queue, if any is free. One summoned worker is enough,
  // but waking one that still spins costs almost nothing and is quicker.
  void summon(std::uint64_t taken, Wakeup& wakeup) {
    if (could_summon()) summon_one(taken, wakeup);
  }

  void set_busy(Worker& worker) { set_role(worker, Role::busy); }

  void set_idle(Worker& worker, bool spinning) {
    set_role(worker, Role::idle);
    // The last in is the first out, so that spare workers stay asleep and can retire.
    idle_.insert(spinning ? idle_.end() : idle_.begin(), &worker);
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
  void retire(Worker& worker) {
    if (idle_.back() == &worker) last_idle_spins_ = false;
    std::erase(idle_, &worker);
    dismiss(worker);
  }

  void dismiss(Worker& worker) {
    set_role(worker, Role::gone);
    --live_;
  }

  void dismiss_idle(Wakeup& wakeup) {
    for (Worker* worker : idle_) {
      dismiss(*worker);
      wakeup.post(worker->doorbell);
    }
    idle_.clear();
    last_idle_spins_ = false;
  }

  // With no lock, once the pool can no longer grow.
  void join() {
    for (const auto& worker : workers_) {
      if (worker->thread.joinable()) worker->thread.join();
      if (worker->previous_thread.joinable()) worker->previous_thread.join();
    }
  }

  // Whether summon() would do anything.
  [[nodiscard]] bool could_summon() const {
    return last_idle_spins_ || (summoned_ == 0 && (!idle_.empty() || live_ < max_size_));
  }

  void describe(PoolStats& stats) const {
    stats.active_workers = busy_;
    stats.live_workers = live_;
    stats.thread_failures = thread_failures_;
  }

 private:
  void summon_one(std::uint64_t taken, Wakeup& wakeup) {
    last_idle_spins_ = false;
    if (!idle_.empty()) {
      Worker& worker = *idle_.back();
      idle_.pop_back();
      set_role(worker, Role::summoned);
      worker.taken_when_summoned = taken;
      wakeup.post(worker.doorbell);
      return;
    }
    try {
      hire(Role::summoned).taken_when_summoned = taken;
    } catch (const std::exception&) {
      ++thread_failures_;  // The task is safe: the core workers will come to it.
    }
  }

  Worker& hire(Role role) {
    Worker& worker = vacancy();
    if (worker.thread.joinable()) worker.previous_thread = std::move(worker.thread);
    worker.thread = std::thread([this, &worker, role] {
      if (worker.previous_thread.joinable()) worker.previous_thread.join();
      work_(worker, role);
    });
    set_role(worker, role);
    ++live_;
    return worker;
  }

  Worker& vacancy() {
    if (live_ < workers_.size()) {
      return **std::find_if(workers_.begin(), workers_.end(),
                            [](const auto& worker) { return worker->role == Role::gone; });
    }
    // Going idle must not allocate.
    if (idle_.capacity() == live_) idle_.reserve(live_ * 2 + 2);
    return *workers_.emplace_back(std::make_unique<Worker>(pool_, live_));
  }

  void set_role(Worker& worker, Role role) {
    if (standing_by_ == &worker) standing_by_ = nullptr;
    if (worker.role == Role::busy) --busy_;
    if (worker.role == Role::summoned) --summoned_;
    worker.role = role;
    if (role == Role::busy) ++busy_;
    if (role == Role::summoned) ++summoned_;
  }

  bool last_idle_spins_ = false;
  std::size_t summoned_ = 0;
  std::size_t busy_ = 0;
  std::size_t live_ = 0;
  std::vector<Worker*> idle_;
  Worker* standing_by_ = nullptr;

  Scheduler& pool_;
  const std::size_t core_size_;
  const std::size_t max_size_;
  std::uint64_t thread_failures_ = 0;
  std::vector<std::unique_ptr<Worker>> workers_;
  const Work work_;
};

}  // namespace lifeguard::detail
