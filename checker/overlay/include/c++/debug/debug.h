// libstdc++ checks that a range is in order, and that a comparison is strict, only in its debug
// mode, which changes the containers' layout. These checks need no such change. Each makes a
// bounded number of comparisons, which the algorithm's stated complexity allows or which nobody can
// count.
#pragma once
#pragma GCC system_header

#include <bits/c++config.h>
#include <bits/stringfwd.h>

// The library's own, which defines these as empty.
#include_next <debug/debug.h>

#if !defined(_GLIBCXX_DEBUG) && __cplusplus >= 201103L

// `goes_first` is asked of `*__at`, and must hold for a prefix of the range and nowhere else.
#define __lifeguard_requires_partition(first, last, goes_first)                   \
  do {                                                                            \
    bool __in_prefix = true;                                                      \
    int __left = __builtin_is_constant_evaluated() ? 0 : 32;                      \
    for (auto __at = first; __left > 0 && __at != last; --__left, (void)++__at) { \
      const bool __goes_first = static_cast<bool>(goes_first);                    \
      const bool the_searched_range_is_sorted = __in_prefix || !__goes_first;     \
      __glibcxx_assert(the_searched_range_is_sorted);                             \
      __in_prefix = __goes_first;                                                 \
    }                                                                             \
  } while (false)

#undef __glibcxx_requires_partitioned_lower
#undef __glibcxx_requires_partitioned_upper
#undef __glibcxx_requires_partitioned_lower_pred
#undef __glibcxx_requires_partitioned_upper_pred
#undef __glibcxx_requires_irreflexive_pred
#define __glibcxx_requires_partitioned_lower(first, last, value) \
  __lifeguard_requires_partition(first, last, *__at < value)
#define __glibcxx_requires_partitioned_upper(first, last, value) \
  __lifeguard_requires_partition(first, last, !(value < *__at))
#define __glibcxx_requires_partitioned_lower_pred(first, last, value, less) \
  __lifeguard_requires_partition(first, last, less(*__at, value))
#define __glibcxx_requires_partitioned_upper_pred(first, last, value, less) \
  __lifeguard_requires_partition(first, last, !less(value, *__at))

// The other algorithms that name this check promise an exact number of comparisons.
#define __glibcxx_requires_irreflexive_pred(first, last, less)                             \
  if constexpr (__builtin_strcmp(__func__, "sort") == 0 ||                                 \
                __builtin_strcmp(__func__, "stable_sort") == 0 ||                          \
                __builtin_strcmp(__func__, "push_heap") == 0 ||                            \
                __builtin_strcmp(__func__, "partial_sort") == 0 ||                         \
                __builtin_strcmp(__func__, "nth_element") == 0) {                          \
    const bool no_element_is_less_than_itself = last - first < 2 || !less(*first, *first); \
    __glibcxx_assert(no_element_is_less_than_itself);                                      \
  }

#if __cplusplus >= 201703L

template <class Element>
inline constexpr bool __lifeguard_is_string = false;
template <>
inline constexpr bool __lifeguard_is_string<std::string&> = true;
template <>
inline constexpr bool __lifeguard_is_string<const std::string&> = true;

// In an array of numbers or strings under `<`, each element must stand in order with the one at
// `earlier`.
template <class Iterator, class InOrder>
constexpr auto __lifeguard_is_in_order(Iterator first, Iterator last, int earlier(int),
                                       InOrder in_order, int)
    -> decltype(void(first[last - first]), true) {
  constexpr int integer = 1;
  constexpr int real = 8;
  constexpr int kind = __builtin_classify_type(*first);
  if constexpr ((kind == integer || kind == real ||
                 __lifeguard_is_string<decltype(*first)>)&&__is_same(decltype(*first),
                                                                     decltype(*first)&)) {
    for (int at = 1; at < 32 && at < last - first; ++at) {
      if (!in_order(first[earlier(at)], first[at])) return false;
    }
  }
  return true;
}

template <class Iterator, class InOrder>
constexpr bool __lifeguard_is_in_order(const Iterator&, const Iterator&, int(int), InOrder, long) {
  return true;
}

#undef __glibcxx_requires_heap
#undef __glibcxx_requires_sorted
#undef __glibcxx_requires_sorted_set
#define __glibcxx_requires_heap(first, last)                             \
  do {                                                                   \
    const bool the_range_is_a_heap = ::__lifeguard_is_in_order(          \
        first, last, [](int at) { return (at - 1) / 2; },                \
        [](auto& parent, auto& child) { return !(parent < child); }, 0); \
    __glibcxx_assert(the_range_is_a_heap);                               \
  } while (false)
#define __glibcxx_requires_sorted(first, last)                             \
  do {                                                                     \
    const bool the_range_is_sorted = ::__lifeguard_is_in_order(            \
        first, last, [](int at) { return at - 1; },                        \
        [](auto& earlier, auto& later) { return !(later < earlier); }, 0); \
    __glibcxx_assert(the_range_is_sorted);                                 \
  } while (false)
// As in the library, two ranges of different types need not each be sorted by their own order.
#define __glibcxx_requires_sorted_set(first, last, other)      \
  if constexpr (__is_same(decltype(*first), decltype(*other))) \
  __glibcxx_requires_sorted(first, last)

#endif
#endif
