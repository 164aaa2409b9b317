// Binary relations over at most 32 events, with the algebra in which memory models are written.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace lifeguard::conformance {

class Relation {
 public:
  static constexpr int capacity = 32;

  // The pairs of events below `count` for which related(from, to) holds.
  template <class Predicate>
  static Relation of(int count, Predicate related) {
    Relation result;
    for (int from = 0; from < count; ++from) {
      for (int to = 0; to < count; ++to) {
        if (related(from, to)) result.rows_.at(from) |= 1U << to;
      }
    }
    return result;
  }

  [[nodiscard]] bool contains(int from, int to) const { return (rows_[from] >> to & 1U) != 0; }
  [[nodiscard]] bool empty() const { return rows_ == Relation().rows_; }

  friend Relation operator|(Relation left, const Relation& right) {
    for (int from = 0; from < capacity; ++from) left.rows_[from] |= right.rows_[from];
    return left;
  }

  friend Relation operator&(Relation left, const Relation& right) {
    for (int from = 0; from < capacity; ++from) left.rows_[from] &= right.rows_[from];
    return left;
  }

  friend Relation operator-(Relation left, const Relation& right) {
    for (int from = 0; from < capacity; ++from) left.rows_[from] &= ~right.rows_[from];
    return left;
  }

  // Composition: a step of `left`, then a step of `right`.
  friend Relation operator*(const Relation& left, const Relation& right) {
    Relation result;
    for (int from = 0; from < capacity; ++from) {
      for (auto middles = left.rows_[from]; middles != 0; middles &= middles - 1) {
        result.rows_[from] |= right.rows_[std::countr_zero(middles)];
      }
    }
    return result;
  }

  [[nodiscard]] Relation transitive_closure() const {
    const Relation longer = *this | *this * *this;
    return longer.rows_ == rows_ ? longer : longer.transitive_closure();
  }

 private:
  std::array<std::uint32_t, capacity> rows_{};
};

}  // namespace lifeguard::conformance
