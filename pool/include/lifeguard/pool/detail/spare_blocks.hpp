// A worker's small stock of freed jobs' memory. A recursion frees a job and at once makes another
// of the same size, and the general allocator would take a fifth of its time.
#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace lifeguard::detail {

// While one exists, allocate() and free() on its thread use it.
class SpareBlocks {
 public:
  SpareBlocks() { own = this; }
  SpareBlocks(const SpareBlocks&) = delete;
  SpareBlocks& operator=(const SpareBlocks&) = delete;

  ~SpareBlocks() {
    own = nullptr;
    while (count_ > 0) ::operator delete(blocks_[--count_].memory);
  }

  static void* allocate(std::size_t size) {
    SpareBlocks* const stock = own;
    if (stock == nullptr || stock->count_ == 0) return ::operator new(size);
    const Block block = stock->blocks_[--stock->count_];
    if (block.size == size) return block.memory;
    ::operator delete(block.memory);
    return ::operator new(size);
  }

  static void free(void* memory, std::size_t size) noexcept {
    constexpr std::size_t largest = 512;
    SpareBlocks* const stock = own;
    if (stock == nullptr || stock->count_ == stock->blocks_.size() || size > largest) {
      return ::operator delete(memory);
    }
    stock->blocks_[stock->count_++] = {memory, size};
  }

 private:
  struct Block {
    void* memory;
    std::size_t size;
  };

  static inline thread_local SpareBlocks* own = nullptr;

  std::size_t count_ = 0;
  std::array<Block, 8> blocks_{};
};

}  // namespace lifeguard::detail
