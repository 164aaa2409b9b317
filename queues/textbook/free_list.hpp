// A lock-free stack of small numbers, such as those of the scratch buffers that nobody is using.
// next_[n] is the number beneath n. Push a number only if it is not in the list.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace lifeguard::textbook {

class FreeList {
 public:
  static constexpr int capacity = 8;

  void push(int number) {
    Top top = top_.load();
    do {
      next_[number].store(top.number);
    } while (!top_.compare_exchange_strong(top, {number, top.pops}));
  }

  std::optional<int> try_pop() {
    Top top = top_.load();
    while (top.number != none) {
      const int next = next_[top.number].load();
      // The count makes this fail if the number has left and come back, with another beneath it.
      if (top_.compare_exchange_strong(top, {next, top.pops + 1})) return top.number;
    }
    return std::nullopt;
  }

 protected:
  static constexpr int none = -1;

  struct Top {
    int number;
    std::uint32_t pops;
  };

  std::atomic<Top> top_ = Top{none, 0};
  std::array<std::atomic<int>, capacity> next_{};
};

}  // namespace lifeguard::textbook
