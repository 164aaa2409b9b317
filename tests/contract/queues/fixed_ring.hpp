// A ring whose size is written into it. The environment variable FAULT may name a slip.
#pragma once

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string_view>

template <class Item, unsigned Slots>
class FixedRing {
 public:
  bool try_push(Item item) {
    const std::lock_guard lock(mutex_);
    const unsigned room = Slots + (fault_ == "one-too-many" ? 1 : 0);
    if (tail_ - head_ == room && fault_ != "never-full") return false;
    slots_[tail_++ % Slots] = item;
    return true;
  }

  std::optional<Item> try_pop() {
    const std::lock_guard lock(mutex_);
    if (head_ == tail_) return std::nullopt;
    return slots_[head_++ % Slots];
  }

 private:
  const std::string_view fault_ = std::getenv("FAULT");
  std::mutex mutex_;
  std::array<Item, Slots> slots_{};
  unsigned head_ = 0;
  unsigned tail_ = 0;
};

using ByteRing = FixedRing<unsigned char, 300>;
using LargeRing = FixedRing<int, 5 * 1024>;
