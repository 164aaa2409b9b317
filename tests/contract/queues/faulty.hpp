// Queues with the one fault that the environment variable FAULT names, so that one compilation
// serves many tests.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <optional>
#include <string_view>

struct Fault {
  const std::string_view name = std::getenv("FAULT");

  bool operator()(std::string_view fault) const { return fault == name; }
};

class Channel {
 public:
  explicit Channel(std::size_t capacity) : capacity_(capacity + (has_("one-too-many") ? 1 : 0)) {}

  bool push(int item) {
    std::unique_lock lock(mutex_);
    while (!closed_ && items_.size() >= capacity_) {
      (has_("one-condition") ? arrival_ : room_).wait(lock);
      if (has_("push-waits-once")) break;
    }
    if (closed_) return false;
    items_.push_back(item);
    if (items_.size() == 1 || !has_("wakes-only-if-was-empty")) arrival_.notify_one();
    return true;
  }

  std::optional<int> pop() {
    std::unique_lock lock(mutex_);
    while (!closed_ && items_.empty()) {
      arrival_.wait(lock);
      if (has_("pop-waits-once")) break;
    }
    if (closed_ && has_("close-discards")) return std::nullopt;
    return take(true);
  }

  std::optional<int> try_pop() {
    const std::lock_guard lock(mutex_);
    return take(!has_("try-pop-wakes-nobody"));
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    has_("close-wakes-one") ? arrival_.notify_one() : arrival_.notify_all();
    if (!has_("close-forgets-producers")) room_.notify_all();
  }

 private:
  std::optional<int> take(bool wakes) {
    if (items_.empty()) return std::nullopt;
    const int item = has_("newest-first") ? items_.back() : items_.front();
    has_("newest-first") ? items_.pop_back() : items_.pop_front();
    wakes &= !(has_("last-pop-wakes-nobody") && items_.empty());
    if (wakes) (has_("one-condition") ? arrival_ : room_).notify_one();
    return item;
  }

  Fault has_;
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable arrival_;
  std::deque<int> items_;
  bool closed_ = false;
};

template <class T, std::size_t Capacity>
class SpscRing {
 public:
  bool push(T item) {
    const std::size_t tail = tail_.load(std::memory_order_relaxed);
    if (tail - head_.load(std::memory_order_acquire) == Capacity) return false;
    slots_[tail % Capacity].store(item, std::memory_order_relaxed);
    tail_.store(tail + 1, std::memory_order_release);
    return true;
  }

  bool pop(T& item) {
    const std::size_t head = head_.load(std::memory_order_relaxed);
    if (head == tail_.load(std::memory_order_acquire)) return false;
    if (has_("frees-slot-early")) head_.store(head + 1, std::memory_order_release);
    item = slots_[head % Capacity].load(std::memory_order_relaxed);
    if (!has_("frees-slot-early")) head_.store(head + 1, std::memory_order_release);
    return true;
  }

 private:
  Fault has_;
  std::array<std::atomic<T>, Capacity> slots_{};
  std::atomic<std::size_t> head_ = 0;
  std::atomic<std::size_t> tail_ = 0;
};

// One slot, whose item is its own flag. Nothing is lost, and nothing is published.
class RelaxedCell {
 public:
  bool try_put(void* item) {
    void* none = nullptr;
    return item_.compare_exchange_strong(none, item, std::memory_order_relaxed);
  }
  void* try_take() { return item_.exchange(nullptr, std::memory_order_relaxed); }

 private:
  std::atomic<void*> item_ = nullptr;
};
