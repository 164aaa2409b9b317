// A first-in, first-out queue for any number of threads, built from a mutex and two condition
// variables.
//
//   lifeguard::BlockingQueue<int> queue(8);   // Without a capacity it is unbounded.
//   queue.push(1);                            // Waits for room.
//   queue.close();
//   while (auto item = queue.pop()) use(*item);  // Waits for an item; ends once closed and empty.
//
// A push that returns false has not touched its argument. If copying or moving an item throws, the
// queue keeps the items that it had. Destroy the queue only when no thread is using it.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>

namespace lifeguard {

template <typename T>
class BlockingQueue {
 public:
  using value_type = T;
  using Timeout = std::chrono::duration<double>;  // Any duration converts to it.
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

  explicit BlockingQueue(std::size_t capacity = unbounded) : capacity_(capacity) {
    if (capacity == 0) throw std::invalid_argument("a queue needs room for at least one item");
  }

  // Returns false if the queue is closed.
  template <typename U = T>
  bool push(U&& item) {
    std::unique_lock lock(mutex_);
    // A loop, not an if: a wake-up may be spurious, or another thread may take the room first.
    while (!push_can_finish()) not_full_.wait(lock);
    return append(std::forward<U>(item));
  }

  // Returns false if the queue is closed or full.
  template <typename U = T>
  bool try_push(U&& item) {
    const std::lock_guard lock(mutex_);
    return append(std::forward<U>(item));
  }

  // Returns false if the queue is closed, or still full after the timeout.
  template <typename U = T>
  bool push_for(U&& item, Timeout timeout) {
    std::unique_lock lock(mutex_);
    not_full_.wait_for(lock, within_clock_range(timeout), [this] { return push_can_finish(); });
    return append(std::forward<U>(item));
  }

  // Returns nothing only when the queue is closed and empty.
  std::optional<T> pop() {
    std::unique_lock lock(mutex_);
    while (!pop_can_finish()) not_empty_.wait(lock);
    return take();
  }

  std::optional<T> try_pop() {
    const std::lock_guard lock(mutex_);
    return take();
  }

  std::optional<T> pop_for(Timeout timeout) {
    std::unique_lock lock(mutex_);
    not_empty_.wait_for(lock, within_clock_range(timeout), [this] { return pop_can_finish(); });
    return take();
  }

  // Refuses every later push. Items already in the queue can still be popped.
  void close() {
    // Under the lock, or a thread could test closed_, miss the notification, and then sleep.
    const std::lock_guard lock(mutex_);
    closed_ = true;
    not_empty_.notify_all();
    not_full_.notify_all();
  }

  // Out of date as soon as it returns: for display, not for deciding whether to pop.
  [[nodiscard]] std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return items_.size();
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 protected:  // A variant derives from this class and replaces one operation. All need mutex_ held.
  [[nodiscard]] bool push_can_finish() const { return closed_ || items_.size() < capacity_; }
  [[nodiscard]] bool pop_can_finish() const { return closed_ || !items_.empty(); }

  template <typename U>
  bool append(U&& item) {
    if (closed_ || items_.size() == capacity_) return false;
    try {
      items_.emplace_back(std::forward<U>(item));
    } catch (...) {
      not_full_.notify_one();  // The room is still there: pass on the wake-up that announced it.
      throw;
    }
    not_empty_.notify_one();
    return true;
  }

  std::optional<T> take() {
    std::optional<T> item = copy_or_move_front();
    if (item) {
      items_.pop_front();
      not_full_.notify_one();
    }
    return item;
  }

  std::optional<T> copy_or_move_front() {
    if (items_.empty()) return std::nullopt;
    try {
      return std::optional<T>(std::in_place, std::move_if_noexcept(items_.front()));
    } catch (...) {
      not_empty_.notify_one();  // The item is still there: pass on the wake-up that announced it.
      throw;
    }
  }

  const std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable not_empty_;
  std::condition_variable not_full_;
  std::deque<T> items_;  // Guarded by mutex_.
  bool closed_ = false;  // Guarded by mutex_.

 private:
  // Added to the present time, a duration such as hours::max() would overflow into the past.
  static Timeout within_clock_range(Timeout timeout) {
    return std::clamp<Timeout>(timeout, Timeout::zero(), std::chrono::years(100));
  }
};

}  // namespace lifeguard
