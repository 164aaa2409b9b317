// A blocking ring with many ways to push, pop and ask, and with the one fault that FAULT names.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

template <class T>
class VersatileQueue {
 public:
  explicit VersatileQueue(std::size_t capacity) : slots_(capacity) {
    if (fault_ == "refuses-odd-sizes" && (capacity & (capacity - 1)) != 0)
      throw std::invalid_argument("capacity");
  }

  void push(T item) {
    const Lock lock = with_room();
    if (fault_ == "looks-at-the-item") [[maybe_unused]]
      const T look = std::move(item);
    put(std::move(item));  // NOLINT(bugprone-use-after-move): that is the fault.
    has_item_.notify_one();
  }

  template <class... Arguments>
  void emplace(Arguments&&... arguments) {
    const Lock lock = with_room();
    put(T(std::forward<Arguments>(arguments)...));
    (fault_ == "emplace-wakes-a-producer" ? has_room_ : has_item_).notify_one();
  }

  template <class Iterator>
  bool try_push_range(Iterator first, Iterator last) {
    const Lock lock(mutex_);
    if (count_ + (last - first) > slots_.size()) return false;
    for (; first != last; ++first) put(*first);
    fault_ == "batch-wakes-one" ? has_item_.notify_one() : has_item_.notify_all();
    return true;
  }

  void pop(T& item) {
    Lock lock(mutex_);
    has_item_.wait(lock, [this] { return count_ > 0; });
    item = take();
    if (fault_ != "wakes-at-a-low-mark" || slots_.size() - count_ > slots_.size() / 5)
      has_room_.notify_one();
  }

  bool pop(T& item, std::chrono::milliseconds timeout) {
    Lock lock(mutex_);
    if (!has_item_.wait_for(lock, timeout, [this] { return count_ > 0; })) return false;
    item = take();
    if (fault_ != "timed-pop-wakes-nobody") has_room_.notify_one();
    return true;
  }

  std::size_t pop_bulk(T* items, std::size_t most) {
    const Lock lock(mutex_);
    std::size_t taken = 0;
    while (taken < most && count_ > 0) items[taken++] = take();
    fault_ == "bulk-pop-wakes-one" ? has_room_.notify_one() : has_room_.notify_all();
    return taken;
  }

  void clear() {
    const Lock lock(mutex_);
    while (count_ > 0) take();
    fault_ == "clear-wakes-one" ? has_room_.notify_one() : has_room_.notify_all();
  }

  std::size_t size() const {
    const Lock lock(mutex_);
    return fault_ == "full-has-no-size" ? count_ % slots_.size() : count_;
  }

  bool empty() const { return fault_ == "asks-without-the-lock" ? count_ == 0 : size() == 0; }

  void rotate(int /*places*/) {}

 private:
  using Lock = std::unique_lock<std::mutex>;

  Lock with_room() {
    Lock lock(mutex_);
    has_room_.wait(lock, [this] { return count_ < slots_.size(); });
    return lock;
  }

  T& slot(std::size_t position) {
    const bool masks = fault_ == "masks" || fault_ == "refuses-odd-sizes";
    return slots_[masks ? position & (slots_.size() - 1) : position % slots_.size()];
  }
  void put(T item) { slot(head_ + count_++) = std::move(item); }
  T take() { return --count_, std::move(slot(head_++)); }

  const std::string_view fault_ = std::getenv("FAULT");
  mutable std::mutex mutex_;
  std::condition_variable has_item_;
  std::condition_variable has_room_;
  std::vector<T> slots_;
  std::size_t head_ = 0;
  std::size_t count_ = 0;
};

// It holds only what can be atomic, and so does not compile for a string.
template <class T, std::size_t Capacity>
class MaskedSpscRing {
 public:
  bool try_push(T item) {
    if (tail_ - head_ == Capacity) return false;
    slots_[tail_ & (Capacity - 1)] = item;
    return ++tail_, true;
  }

  bool try_pop(T& item) {
    if (tail_ == head_) return false;
    item = slots_[head_ & (Capacity - 1)];
    return ++head_, true;
  }

 private:
  std::array<std::atomic<T>, Capacity> slots_{};
  std::atomic<std::size_t> head_ = 0;
  std::atomic<std::size_t> tail_ = 0;
};

// It is correct. What its pop returns is itself an item for an int, and not for a string.
template <class T>
class BoxingStack {
 public:
  void push(T item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::make_unique<T>(std::move(item)));
  }

  std::unique_ptr<T> try_pop() {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return nullptr;
    std::unique_ptr<T> item = std::move(items_.back());
    items_.pop_back();
    return item;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> items_;
};
