// A bounded first-in, first-out queue for any number of threads, with no lock.
//
//   lifeguard::MpmcRing<int> ring(8);
//   if (!ring.try_push(1)) overloaded();
//   if (auto item = ring.try_pop()) use(*item);
//
// The algorithm is Dmitry Vyukov's. Positions count up for ever; position p lives in slot
// p % capacity, on lap p / capacity. A thread first claims a position, by advancing tail_ or head_
// with one compare-and-swap, and then has the slot to itself. The slot's turn says who is next:
// 2 * lap for that lap's producer, 2 * lap + 1 for its consumer.
//
// No call waits for another thread. In return, a thread that has claimed a slot and not yet
// finished with it makes the ring look empty (or full) at that slot, so "false" means "try again
// later".
//
// A push that returns false has not touched its argument. If constructing an item throws, nothing
// is pushed; if moving it out throws, that item is destroyed. Either way the ring stays usable.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace lifeguard {

template <typename T>
class MpmcRing {
 public:
  using value_type = T;

  explicit MpmcRing(std::size_t capacity) : slots_(capacity) {
    if (capacity == 0) throw std::invalid_argument("a queue needs room for at least one item");
  }

  template <typename U = T>
  bool try_push(U&& item) {
    const std::optional<std::size_t> position = claim(tail_, producer);
    if (position) fill(*position, std::forward<U>(item));
    return position.has_value();
  }

  std::optional<T> try_pop() {
    while (const std::optional<std::size_t> position = claim(head_, consumer)) {
      if (slot_at(*position).item) return take(*position);
      pass_turn(*position, consumer);  // Its producer threw.
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t capacity() const { return slots_.size(); }

 protected:  // A variant derives from this class and replaces one operation.
  enum Role : std::size_t { producer = 0, consumer = 1 };

  struct Slot {
    std::atomic<std::size_t> turn{0};
    std::optional<T> item;  // Belongs to the thread whose turn it is.
  };

  Slot& slot_at(std::size_t position) { return slots_[position % capacity()]; }

  [[nodiscard]] std::size_t turn_of(std::size_t position, Role role) const {
    return 2 * (position / capacity()) + role;
  }

  // Whether the previous user of this position's slot has finished with it.
  bool is_ready(std::size_t position, Role role) {
    // Acquire pairs with the release in pass_turn(); relaxed, we could see the turn before the
    // item.
    return slot_at(position).turn.load(std::memory_order_acquire) >= turn_of(position, role);
  }

  void pass_turn(std::size_t position, Role role) {
    // Release pairs with the acquire in is_ready().
    slot_at(position).turn.store(turn_of(position, role) + 1, std::memory_order_release);
  }

  std::optional<std::size_t> claim(std::atomic<std::size_t>& cursor, Role role) {
    // The cursors are relaxed: they only share out positions. The turn is what publishes an item.
    std::size_t position = cursor.load(std::memory_order_relaxed);
    while (is_ready(position, role)) {
      // Testing and advancing are one step. As a load and a store, two threads could both claim
      // this position. A failure loads the newer position.
      if (cursor.compare_exchange_weak(position, position + 1, std::memory_order_relaxed)) {
        return position;
      }
    }
    return std::nullopt;
  }

  template <typename U>
  void fill(std::size_t position, U&& item) {
    try {
      slot_at(position).item.emplace(std::forward<U>(item));
    } catch (...) {
      pass_turn(position, producer);  // Left claimed, the slot would stop the ring for good.
      throw;
    }
    pass_turn(position, producer);
  }

  std::optional<T> take(std::size_t position) {
    const Vacate afterwards{*this, position};
    return std::move(slot_at(position).item);
  }

  std::vector<Slot> slots_;
  // On separate cache lines, so that producers and consumers do not slow each other.
  alignas(64) std::atomic<std::size_t> tail_{0};
  alignas(64) std::atomic<std::size_t> head_{0};

 private:
  // Frees a slot for the next lap, whether or not moving its item out throws.
  struct Vacate {
    MpmcRing& ring;
    std::size_t position;

    ~Vacate() {
      ring.slot_at(position).item.reset();
      ring.pass_turn(position, consumer);
    }
  };
};

}  // namespace lifeguard
