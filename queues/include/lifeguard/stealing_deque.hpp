// A bounded work-stealing deque, with no lock. One thread, the owner, pushes and pops at the
// bottom, newest first. Any thread may steal from the top, oldest first.
//
//   lifeguard::StealingDeque<int> deque(8);
//   deque.try_push(1);                             // The owner only.
//   if (auto item = deque.try_pop()) use(*item);   // The owner only.
//   if (auto item = deque.try_steal()) use(*item);
//
// The algorithm is Chase and Lev's. The items are those at positions top_ to bottom_ - 1. Thieves
// compete with a compare-and-swap on top_; the owner joins in only for the last item. A thief reads
// its slot before it knows that it has won, so slots hold pointers, which can be read atomically.
//
// A push that returns false has not touched its argument. If constructing an item throws, nothing
// is pushed; if moving it out throws, that item is destroyed. Either way the deque stays usable.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace lifeguard {

template <typename T>
class StealingDeque {
 public:
  using value_type = T;

  explicit StealingDeque(std::size_t capacity) : slots_(capacity) {
    if (capacity == 0) throw std::invalid_argument("a queue needs room for at least one item");
  }

  StealingDeque(const StealingDeque&) = delete;
  StealingDeque& operator=(const StealingDeque&) = delete;

  ~StealingDeque() {
    for (Position position = top_; position < bottom_; ++position) delete read_slot(position);
  }

  template <typename U = T>
  bool try_push(U&& item) {
    const Position bottom = own_bottom();
    if (std::cmp_greater_equal(bottom - top_.load(), capacity())) return false;
    // Relaxed: the store to bottom_ below publishes the slot, and the item behind it.
    slot_at(bottom).store(new T(std::forward<U>(item)), std::memory_order_relaxed);
    // Release pairs with the load of bottom_ in try_steal().
    bottom_.store(bottom + 1, std::memory_order_release);
    return true;
  }

  std::optional<T> try_pop() {
    const Position last = own_bottom() - 1;
    // Reserve the item, then look for thieves; they look in the opposite order. Both steps are
    // seq_cst: any weaker, each side could miss the other and both would take the same item.
    bottom_.store(last);
    const Position top = top_.load();
    if (top < last) return unbox(read_slot(last));

    const bool won = top == last && claim_top(top);
    bottom_.store(last + 1);  // Won or lost, the deque is now empty.
    if (!won) return std::nullopt;
    return unbox(read_slot(last));
  }

  std::optional<T> try_steal() {
    for (Position top = top_.load(); top < bottom_.load(); top = top_.load()) {
      // Read first: once top_ has moved on, the owner may fill this slot again.
      T* const item = read_slot(top);
      if (claim_top(top)) return unbox(item);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t capacity() const { return slots_.size(); }

 protected:                         // A variant derives from this class and replaces one operation.
  using Position = std::ptrdiff_t;  // Signed: popping an empty deque takes bottom_ below top_.

  std::atomic<T*>& slot_at(Position position) {
    return slots_[static_cast<std::size_t>(position) % capacity()];
  }

  // Relaxed: the caller wrote the slot, or has loaded a bottom_ that was stored after it.
  T* read_slot(Position position) { return slot_at(position).load(std::memory_order_relaxed); }

  // Relaxed: only the owner writes bottom_.
  [[nodiscard]] Position own_bottom() const { return bottom_.load(std::memory_order_relaxed); }

  bool claim_top(Position top) { return top_.compare_exchange_strong(top, top + 1); }

  static std::optional<T> unbox(T* item) {
    const std::unique_ptr<T> box(item);
    return std::optional<T>(std::in_place, std::move(*box));
  }

  std::vector<std::atomic<T*>> slots_;
  // On separate cache lines, so that thieves do not slow the owner.
  alignas(64) std::atomic<Position> top_{0};
  alignas(64) std::atomic<Position> bottom_{0};
};

}  // namespace lifeguard
