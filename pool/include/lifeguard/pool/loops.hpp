// Loops over indices, in parallel.
//
//   lifeguard::parallel_for(pool, 0, pixels.size(), [&](std::size_t i) { pixels[i] /= 2; });
//   long sum = lifeguard::parallel_reduce(pool, 0, 100, 0L, std::plus(), [](int i) { return i; });
//
// Both return when the loop has ended, and are safe inside a task or another loop. If items throw,
// they throw the earliest one's exception, and later items may not have run.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "lifeguard/pool/detail/chunks.hpp"
#include "lifeguard/thread_pool.hpp"

namespace lifeguard {
namespace detail {

template <typename Index>
class IndexRange {
 public:
  template <typename First, typename Last>
  IndexRange(First first, Last last, std::size_t workers)
      : first_(static_cast<Index>(first)),
        empty_(!std::cmp_less(+first, +last)),
        chunks_(empty_ ? 0 : static_cast<std::uintmax_t>(last) - static_cast<std::uintmax_t>(first),
                workers) {
    if (!empty_ && !std::cmp_equal(+first, +first_)) {
      throw std::invalid_argument("a loop's first index is negative, but its last is unsigned");
    }
  }

  [[nodiscard]] std::size_t chunk_count() const { return empty_ ? 0 : chunks_.count(); }

  // Calls run(chunk, first, last) for each chunk. None is empty.
  template <typename Run>
  void for_each_chunk(ThreadPool& pool, const Run& run, Where where) const {
    if (empty_) return;
    const auto run_chunk = [&](std::size_t chunk) {
      run(chunk, start_of(chunk), start_of(chunk + 1));
    };
    ChunkLoop(pool, chunks_.count(), run_chunk, where).run();
  }

 private:
  [[nodiscard]] Index start_of(std::size_t chunk) const {
    return static_cast<Index>(static_cast<std::uintmax_t>(first_) + chunks_.start_of(chunk));
  }

  Index first_;
  bool empty_;
  Chunks chunks_;
};

// Visits the indices in order, in whole blocks of `size`, and returns the first one that is left.
template <int size, typename Index, typename Visit>
inline Index visit_blocks(Index i, Index end, const Visit& visit) {
  for (; static_cast<std::uintmax_t>(end) - static_cast<std::uintmax_t>(i) >= size; i += size) {
    for (int offset = 0; offset < size; ++offset) visit(static_cast<Index>(i + offset));
  }
  return i;
}

// At -O2, g++ vectorises only a loop whose length it knows. It keeps the items' order all the same.
template <typename Index, typename Visit>
inline void visit_each(Index i, Index end, const Visit& visit) {
  i = visit_blocks<64>(i, end, visit);
  i = visit_blocks<8>(i, end, visit);
  for (; i < end; ++i) visit(i);
}

template <typename T, typename Combine, typename Item>
concept Folds =
    std::is_constructible_v<T, Item> && std::is_invocable_r_v<T, const Combine&, T, Item> &&
    std::is_invocable_r_v<T, const Combine&, T, T>;

}  // namespace detail

// Calls body(i) for each i from first up to, but not including, last.
template <std::integral First, std::integral Last, typename Body,
          typename Index = std::common_type_t<First, Last>>
requires std::invocable<const Body&, Index>
void parallel_for(ThreadPool& pool, First first, Last last, const Body& body,
                  Where where = Where::here()) {
  const auto run = [&body](std::size_t /*chunk*/, Index begin, Index end) {
    detail::visit_each(begin, end,
                       [&](Index i) { static_cast<void>(std::invoke(body, Index{i})); });
  };
  detail::IndexRange<Index>(first, last, pool.options().max_workers)
      .for_each_chunk(pool, run, where);
}

// Combines `initial`, item(first), item(first + 1) and so on, in that order. `combine` must be
// associative. With the same max_workers the brackets fall the same way on every run, so even a sum
// of doubles is repeatable.
template <std::integral First, std::integral Last, typename T, typename Combine, typename Item,
          typename Index = std::common_type_t<First, Last>>
requires detail::Folds<T, Combine, std::invoke_result_t<const Item&, Index>>
[[nodiscard]] T parallel_reduce(ThreadPool& pool, First first, Last last, T initial,
                                const Combine& combine, const Item& item,
                                Where where = Where::here()) {
  const detail::IndexRange<Index> range(first, last, pool.options().max_workers);
  std::vector<std::optional<T>> parts(range.chunk_count());
  const auto run = [&](std::size_t chunk, Index begin, Index end) {
    T part = static_cast<T>(std::invoke(item, Index{begin}));
    detail::visit_each(++begin, end, [&](Index i) {
      part = std::invoke(combine, std::move(part), std::invoke(item, Index{i}));
    });
    parts[chunk].emplace(std::move(part));
  };
  range.for_each_chunk(pool, run, where);
  for (std::optional<T>& part : parts) {
    initial = std::invoke(combine, std::move(initial), std::move(*part));
  }
  return initial;
}

void parallel_for(ThreadPool&, detail::Anything, detail::Anything,
                  detail::NotCallableWithTheseArguments, ...) = delete;
void parallel_reduce(ThreadPool&, detail::Anything, detail::Anything, detail::Anything,
                     detail::NotCallableWithTheseArguments, detail::NotCallableWithTheseArguments,
                     ...) = delete;

}  // namespace lifeguard
