// The jobs that one worker's running task has submitted.
//
// Most are fetched back by that task's get() a moment later, without touching anything that other
// threads use. Idle workers steal the oldest, which in a recursion is the biggest. The lane is a
// list under a lock, and not a StealingDeque, because a waiter must be able to remove any job.
#pragma once

#include <cstddef>
#include <utility>

#include "lifeguard/pool/detail/biased_mutex.hpp"
#include "lifeguard/pool/detail/job.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

// Linked through the jobs themselves, so it never allocates.
class JobList {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Job& oldest() const { return *oldest_; }

  void push(Job& job) {
    job.place().older = newest_;
    job.place().newer = nullptr;
    (newest_ != nullptr ? newest_->place().newer : oldest_) = &job;
    newest_ = &job;
    ++size_;
  }

  void remove(Job& job) {
    const JobPlace& place = job.place();
    (place.older != nullptr ? place.older->place().newer : oldest_) = place.newer;
    (place.newer != nullptr ? place.newer->place().older : newest_) = place.older;
    --size_;
  }

  // Null if the list is empty.
  Job* pop_oldest() {
    Job* const job = oldest_;
    if (job != nullptr) remove(*job);
    return job;
  }

 private:
  Job* oldest_ = nullptr;
  Job* newest_ = nullptr;
  std::size_t size_ = 0;
};

class Lane {
 public:
  explicit Lane(std::size_t workers) : mutex_(workers) {}

  // For the owner. False once the lane is closed. Otherwise it calls the action before it gives up
  // the lock.
  template <typename Action>
  [[gnu::always_inline]] bool push(Job& job, Action under_lock) {
    const BiasedLock lock(mutex_, Caller::owner);
    if (closed_) return false;
    job.place().lane = this;
    job.place().in_lane = true;
    jobs_.push(job);
    if (jobs_.size() >= tuning.steal_window) ++churn_;
    under_lock();
    return true;
  }

  // False if somebody else has removed it.
  bool remove(Job& job, Caller caller) {
    const BiasedLock lock(mutex_, caller);
    return remove_under_lock(job);
  }

  bool remove_under_lock(Job& job) {
    if (!job.place().in_lane) return false;
    job.place().in_lane = false;
    jobs_.remove(job);
    ++churn_;
    return true;
  }

  // Null if the lane is empty.
  Job* steal(Caller caller) {
    const BiasedLock lock(mutex_, caller);
    return pop_oldest();
  }

  // Null unless the oldest job holds up that one.
  Job* steal_for(const Job& awaited) {
    const BiasedLock lock(mutex_, Caller::rival);
    return jobs_.size() > 0 && jobs_.oldest().holds_up(awaited) ? pop_oldest() : nullptr;
  }

  void close_into(JobList& removed) {
    const BiasedLock lock(mutex_, Caller::rival);
    closed_ = true;
    while (Job* job = pop_oldest()) removed.push(*job);
  }

  [[nodiscard]] std::size_t size(Caller caller) {
    const BiasedLock lock(mutex_, caller);
    return jobs_.size();
  }

  [[nodiscard]] std::size_t size_under_lock() const { return jobs_.size(); }

  // The jobs that were fetched back, or pushed on to a long list, since the last call.
  std::size_t take_churn() {
    const BiasedLock lock(mutex_, Caller::rival);
    return std::exchange(churn_, 0);
  }

  // A task group keeps its own list under this lock too: see members.hpp.
  BiasedMutex& mutex() { return mutex_; }

 private:
  Job* pop_oldest() {
    Job* const job = jobs_.pop_oldest();
    if (job != nullptr) job->place().in_lane = false;
    return job;
  }

  BiasedMutex mutex_;  // Guards the rest.
  bool closed_ = false;
  JobList jobs_;
  std::size_t churn_ = 0;
};

}  // namespace lifeguard::detail
