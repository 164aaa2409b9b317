// An unbounded queue that keeps its items in chunks. The environment variable FAULT may name a
// slip.
#pragma once

#include <array>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <utility>

class Chunks {
 public:
  Chunks() = default;
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  ~Chunks() {
    if (head_ != tail_ && fault_ == "frees-the-tail-twice") delete tail_;
    while (head_ != nullptr) delete std::exchange(head_, head_->next);
  }

  void push(int&& item) { append(item); }
  void push(const int& item) { append(fault_ == "copies-wrongly" ? -item : item); }

  bool try_pop(int& item) {
    const std::lock_guard lock(mutex_);
    if (head_->taken == chunk_size && head_ != tail_) {
      delete std::exchange(head_, head_->next);
      if (++chunks_freed_ == 3 && fault_ == "skips-an-item-in-time") ++head_->taken;
    }
    if (head_->taken >= head_->filled) return false;
    item = head_->items[head_->taken++];
    return true;
  }

 private:
  static constexpr int chunk_size = 80;
  struct Chunk {
    std::array<int, chunk_size> items{};
    int filled = 0;
    int taken = 0;
    Chunk* next = nullptr;
  };

  void append(int item) {
    const std::lock_guard lock(mutex_);
    if (tail_->filled == chunk_size) tail_ = tail_->next = new Chunk;
    tail_->items[tail_->filled++] = item;
  }

  const std::string_view fault_ = std::getenv("FAULT");
  std::mutex mutex_;
  Chunk* head_ = new Chunk;
  Chunk* tail_ = head_;
  int chunks_freed_ = 0;
};
