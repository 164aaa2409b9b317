// Calls that push or pop several items, in whichever way a queue passes them.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <vector>

#include "models/queues/items.hpp"

namespace lifeguard::queues {

// What the expression for such a call may pass.
template <class T>
struct Batch {
  std::vector<T> items{};
  std::size_t count = 0;  // How many to push, or to ask for.
  bool is_padded = false;

  // For a pop that writes through a pointer, and returns how many it wrote.
  T* slots() {
    is_padded = true;
    items.resize(count);
    return items.data();
  }
};

// numbers[0] says how many follow, and is left at how many were accepted.
template <class T>
void push_batch(auto call, auto& queue, int* numbers) {
  Batch<T> batch{.count = static_cast<std::size_t>(numbers[0])};
  for (int i = 1; i <= numbers[0]; ++i) batch.items.push_back(make_item<T>(numbers[i]));
  using Status = decltype(call(queue, batch));
  if constexpr (std::same_as<Status, bool>) {
    if (!call(queue, batch)) numbers[0] = 0;
  } else if constexpr (std::integral<Status>) {
    numbers[0] = static_cast<int>(call(queue, batch));
  } else {
    call(queue, batch);
  }
}

// numbers[0] says how many to ask for, and is left at how many follow.
template <class T>
void pop_batch(auto call, auto& queue, int* numbers) {
  Batch<T> batch{.count = static_cast<std::size_t>(numbers[0])};
  using Result = std::remove_cvref_t<decltype(call(queue, batch))>;
  if constexpr (std::integral<Result>) {
    const auto taken = static_cast<std::size_t>(call(queue, batch));
    if (batch.is_padded && taken < batch.count) batch.items.resize(taken);
  } else if constexpr (requires(Result taken) {
                         batch.items.push_back(std::move(*taken.begin()));
                       }) {
    for (auto&& item : call(queue, batch)) batch.items.push_back(std::move(item));
  } else if constexpr (requires(Result taken) {
                         batch.items.push_back(std::move(taken.front()));
                       }) {
    for (Result taken = call(queue, batch); !taken.empty(); taken.pop())
      batch.items.push_back(std::move(taken.front()));
  } else {
    call(queue, batch);
  }
  numbers[0] = 0;
  for (const T& item : batch.items) {
    if (numbers[0] < lifeguard_longest_batch) numbers[++numbers[0]] = number_in(item);
  }
}

}  // namespace lifeguard::queues
