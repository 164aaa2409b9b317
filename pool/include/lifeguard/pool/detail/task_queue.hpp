// The pool's shared first-in, first-out queue, as two batches.
//
// Submitters append to the back batch and workers take from the front one, each under a lock of
// its own. When the front runs out, the batches change places. So the two sides meet once a batch
// and not once a task, and after warming up nothing is allocated.
//
// Tasks of high and low priority have a batch each, under both locks. While those are empty they
// cost nothing.
//
// Each function names the locks that its caller must hold. Take the front lock first.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/os.hpp"
#include "lifeguard/pool/detail/processor.hpp"
#include "lifeguard/pool/detail/task.hpp"
#include "lifeguard/pool/detail/tuning.hpp"
#include "lifeguard/pool/detail/turns.hpp"

namespace lifeguard::detail {

// Tasks in order of arrival. One that was removed leaves an empty task, a hole.
class Batch {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t length() const { return tasks_.size(); }  // Holes included.

  // If this throws, the task is untouched.
  Task& push(Task&& task) {
    make_room();
    if (Job* job = task.job()) job->place().index = tasks_.size();
    ++size_;
    prefetch(tasks_.size());
    return tasks_.emplace_back(std::move(task));
  }

  Task&& pop() {
    while (!tasks_[next_]) ++next_;
    --size_;
    prefetch(next_);
    prefetch_job(next_ + tuning.prefetch_ahead / 3);
    return std::move(tasks_[next_++]);
  }

  bool remove(Job& job) {
    const std::size_t index = job.place().index;
    if (index >= tasks_.size() || tasks_[index].job() != &job) return false;
    tasks_[index].forget_job();
    --size_;
    return true;
  }

  // For an empty batch. Keeps its memory, unless that is room for far more than `limit` tasks.
  void rewind(std::size_t limit) {
    tasks_.clear();
    next_ = 0;
    if (tasks_.capacity() / 2 > std::max(limit, tuning.smallest_batch))
      tasks_ = std::vector<Task>();
  }

  // After this, the next push() cannot throw.
  void make_room() {
    if (tasks_.size() == tasks_.capacity()) grow_or_pack();
  }

 private:
  [[gnu::noinline]] void grow_or_pack() {
    if (size_ * 2 >= tasks_.size()) {
      tasks_.reserve(std::max(tuning.smallest_batch, tasks_.size() * 2));
      return;
    }
    std::erase_if(tasks_, [](const Task& task) { return !task; });
    next_ = 0;
    for (std::size_t index = 0; index < size_; ++index) {
      if (Job* job = tasks_[index].job()) job->place().index = index;
    }
  }

  // The other side used these lines last, and unlocking waits until they have arrived.
  void prefetch(std::size_t index) const {
    const std::size_t ahead = tuning.prefetch_ahead;
    if (index + ahead < tasks_.capacity()) prefetch_for_writing(tasks_.data() + index + ahead);
  }

  // So did a job's lines. Its task must have arrived first, so this looks less far ahead.
  void prefetch_job(std::size_t index) {
    const Job* const job = index < tasks_.size() ? tasks_[index].job() : nullptr;
    if (job == nullptr) return;
    for (std::size_t offset = 0; offset <= 2 * cache_line; offset += cache_line) {
      prefetch_for_writing(reinterpret_cast<const char*>(job) + offset);
    }
  }

  std::vector<Task> tasks_;
  std::size_t next_ = 0;
  std::size_t size_ = 0;
};

class TaskQueue {
 public:
  explicit TaskQueue(std::size_t capacity) : capacity_(capacity) {}

  Mutex& front_mutex() { return front_mutex_; }
  Mutex& back_mutex() { return back_mutex_; }

  // Back lock. These may count tasks that were taken after the last recount().
  [[nodiscard]] std::size_t size() const { return back_.size() + front_size_seen_; }
  [[nodiscard]] bool has_room() const { return size() < capacity_; }
  [[nodiscard]] std::uint64_t taken_seen() const { return taken_seen_; }

  // Back lock, or both for a priority other than normal.
  void make_room(Priority priority = Priority::normal) { batch_for(priority).make_room(); }

  Task& push(Task&& task, Priority priority = Priority::normal) {
    Task& pushed = batch_for(priority).push(std::move(task));
    if (priority != Priority::normal) recount();
    return pushed;
  }

  // Front lock.
  [[nodiscard]] std::size_t front_size() const { return front_.size(); }
  [[nodiscard]] bool front_is_next() const { return front_.size() > 0 && ranked_ == 0; }
  [[nodiscard]] std::size_t front_length() const { return front_.length(); }
  [[nodiscard]] std::uint64_t taken() const { return taken_; }

  Task&& pop_front() {
    ++taken_;
    return front_.pop();
  }

  void tidy_front() {
    if (front_.size() == 0) front_.rewind(capacity_);
  }

  // Both locks, from here on.
  void recount() {
    ranked_ = high_.size() + low_.size();
    front_size_seen_ = front_.size() + ranked_;
    taken_seen_ = taken_;
  }

  // For a task that never was in the queue, but is traffic all the same.
  void count_as_taken() { taken_seen_ = ++taken_; }

  // For these two, the queue must not be empty.
  Task pop() {
    if (ranked_ == 0) return pop(Priority::normal);
    return pop(turns_.next({high_.size() > 0, has_normal(), low_.size() > 0}));
  }

  Task pop_least_urgent() {
    return pop(low_.size() > 0 ? Priority::low : has_normal() ? Priority::normal : Priority::high);
  }

  bool remove(Job& job) {
    const bool removed =
        back_.remove(job) || front_.remove(job) || high_.remove(job) || low_.remove(job);
    recount();
    return removed;
  }

  [[gnu::cold]] std::array<Batch, 4> remove_all() {
    std::array<Batch, 4> batches{std::exchange(high_, {}), std::exchange(front_, {}),
                                 std::exchange(back_, {}), std::exchange(low_, {})};
    recount();
    return batches;
  }

 private:
  [[nodiscard]] bool has_normal() const { return front_.size() + back_.size() > 0; }

  Batch& batch_for(Priority priority) {
    return priority == Priority::normal ? back_ : priority == Priority::high ? high_ : low_;
  }

  [[gnu::noinline]] Task pop(Priority priority) {
    if (priority == Priority::normal && front_.size() == 0) {
      tidy_front();
      std::swap(front_, back_);
    }
    Task task = (priority == Priority::normal ? front_ : batch_for(priority)).pop();
    ++taken_;
    recount();
    return task;
  }

  alignas(cache_line) Mutex front_mutex_;
  Batch front_;
  std::uint64_t taken_ = 0;
  std::size_t ranked_ = 0;  // Tasks in high_ and low_.

  alignas(cache_line) Mutex back_mutex_;
  Batch back_;
  std::size_t front_size_seen_ = 0;
  std::uint64_t taken_seen_ = 0;
  const std::size_t capacity_;

  alignas(cache_line) Batch high_;
  Batch low_;
  PriorityTurns turns_;
};

}  // namespace lifeguard::detail
