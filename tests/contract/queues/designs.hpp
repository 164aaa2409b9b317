// Correct queues of unusual shape. None may raise an alarm.
#pragma once

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

// Unbounded, with overloads that return a shared_ptr, and a stop() that discards the items.
template <class T>
class Inbox {
 public:
  void Enqueue(T item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    changed_.notify_one();
  }

  bool WaitAndPop(T& item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopped_ || !items_.empty(); });
    if (!stopped_) item = take();
    return !stopped_;
  }

  std::shared_ptr<T> TryPop() {
    const std::lock_guard lock(mutex_);
    return items_.empty() ? nullptr : std::make_shared<T>(take());
  }

  void Stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  T take() {
    T item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<T> items_;
  bool stopped_ = false;
};

using TaskInbox = Inbox<std::function<void()>>;

// It keeps one slot free, a push returns an enum, front() comes before pop(), and done() closes
// nothing.
class SingleProducerSingleConsumer {
 public:
  enum class Status { full, stored };

  explicit SingleProducerSingleConsumer(unsigned slots) : slots_(slots) {}

  Status offer(long item) {
    const unsigned next = (tail_ + 1) % slots_.size();
    if (next == head_) return Status::full;
    slots_[tail_] = item;
    tail_ = next;
    return Status::stored;
  }

  [[nodiscard]] bool done() const { return head_ == tail_; }
  long* front() { return head_ == tail_ ? nullptr : &slots_[head_]; }
  void pop() { head_ = (head_ + 1) % slots_.size(); }

 private:
  std::vector<long> slots_;
  std::atomic<unsigned> head_ = 0;
  std::atomic<unsigned> tail_ = 0;
};

// It insists on room for four, a constructor's number is no capacity, and remove() also takes a
// count of items to discard.
template <class T, unsigned Slots>
class Overloaded {
  static_assert(Slots > 2);

 public:
  Overloaded() = default;
  explicit Overloaded(int seed) : items_(1, seed) {}

  bool insert(T item) {
    const std::lock_guard lock(mutex_);
    return items_.size() < Slots && (items_.push_back(item), true);
  }

  bool remove(T& item) {
    const std::lock_guard lock(mutex_);
    return !items_.empty() && (item = items_.front(), items_.pop_front(), true);
  }

  std::size_t remove(std::size_t count) {
    std::size_t removed = 0;
    for (T item; removed < count && remove(item);) ++removed;
    return removed;
  }

 private:
  std::mutex mutex_;
  std::deque<T> items_;
};

// A failed call changes its state, so a thread that retries never does the same thing twice.
class CountsRefusals {
 public:
  explicit CountsRefusals(std::size_t capacity) : capacity_(capacity) {}

  bool try_push(int item) {
    const std::lock_guard lock(mutex_);
    if (items_.size() == capacity_) return ++refusals_, false;
    items_.push_back(item);
    return true;
  }

  bool try_pop(int& item) {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return ++refusals_, false;
    item = items_.front();
    items_.pop_front();
    return true;
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::deque<int> items_;
  long refusals_ = 0;
};

// Its waits count their rounds, so they never repeat a state.
class BacksOff : public CountsRefusals {
 public:
  explicit BacksOff(std::size_t capacity) : CountsRefusals(capacity) {}

  void push(int item) {
    while (!try_push(item)) std::this_thread::yield();
  }

  int pop() {
    int item = 0;
    while (!try_pop(item)) std::this_thread::yield();
    return item;
  }
};

// Its owner must know that there is room.
class FixedDeque {
 public:
  void push(int item) {
    const std::lock_guard lock(mutex_);
    assert(items_.size() < 4);
    items_.push_back(item);
  }

  bool pop(int& item) {
    const std::lock_guard lock(mutex_);
    return !items_.empty() && (item = items_.back(), items_.pop_back(), true);
  }

  bool steal(int& item) {
    const std::lock_guard lock(mutex_);
    return !items_.empty() && (item = items_.front(), items_.pop_front(), true);
  }

 private:
  std::mutex mutex_;
  std::deque<int> items_;
};
