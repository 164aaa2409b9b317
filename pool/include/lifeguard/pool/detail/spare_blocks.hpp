// A worker's stock of freed jobs' memory. A task that forks frees jobs and soon makes others of the
// same size, and the general allocator would take up to half of its time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>

namespace lifeguard::detail {

// While one exists, allocate() and free() on its thread use it. It holds no more than that thread
// has had to allocate, so a worker that only frees other threads' jobs keeps nothing.
class SpareBlocks {
 public:
  SpareBlocks() { own = this; }
  SpareBlocks(const SpareBlocks&) = delete;
  SpareBlocks& operator=(const SpareBlocks&) = delete;

  ~SpareBlocks() {
    own = nullptr;
    while (top_ != nullptr) ::operator delete(pop());
  }

  static void* allocate(std::size_t size) {
    SpareBlocks* const stock = own;
    if (stock == nullptr) return ::operator new(size);
    if (stock->top_ != nullptr && stock->top_->size == size) return stock->pop();
    return stock->allocate_afresh(size);
  }

  static void free(void* memory, std::size_t size) noexcept {
    SpareBlocks* const stock = own;
    if (stock == nullptr || size > stock->room_) return ::operator delete(memory);
    stock->top_ = new (memory) Block{stock->top_, size};
    stock->room_ -= size;
  }

 private:
  struct Block {
    Block* below;
    std::size_t size;
  };

  void* pop() {
    room_ += top_->size;
    return std::exchange(top_, top_->below);
  }

  // A block of the wrong size makes way, so that the stock follows the sizes in use.
  [[gnu::noinline]] void* allocate_afresh(std::size_t size) {
    if (top_ != nullptr) ::operator delete(pop());
    const std::size_t more = std::min(size, unclaimed_);
    unclaimed_ -= more;
    room_ += more;
    return ::operator new(size);
  }

  static inline thread_local SpareBlocks* own = nullptr;

  Block* top_ = nullptr;
  std::size_t room_ = 0;                          // The bytes that may still be added.
  std::size_t unclaimed_ = std::size_t{4} << 20;  // By how much the room may still grow.
};

}  // namespace lifeguard::detail
