// Carries an item's number in whatever type a queue holds.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <concepts>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include "models/queues/subject.h"

namespace lifeguard::queues {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool>;

// A queue may look inside anything else that it is pointed to.
template <class T>
concept OpaquePointer = std::is_pointer_v<T> &&
    (std::is_void_v<std::remove_pointer_t<T>> || Number<std::remove_pointer_t<T>>);

template <class T>
concept Item = Number<T> || OpaquePointer<T> || std::same_as<T, std::string> ||
    std::same_as<T, std::function<void()>> || std::same_as<T, std::unique_ptr<int>>;

// std::optional, or a smart pointer.
template <class T>
concept MaybeItem = !Item<T> && requires(T maybe) {
  static_cast<bool>(maybe);
  requires Item<std::remove_cvref_t<decltype(*maybe)>>;
};

inline thread_local int item_called = 0;

template <Item T>
T make_item(int number) {
  if constexpr (Number<T>) {
    return static_cast<T>(number);
  } else if constexpr (OpaquePointer<T>) {
    return static_cast<T>(lifeguard_pointer_to_item(number));
  } else if constexpr (std::same_as<T, std::string>) {
    // A short string points into itself, and a long one owns memory.
    return std::to_string(number) + std::string(number % 2 == 0 ? 20 : 0, ' ');
  } else if constexpr (std::same_as<T, std::unique_ptr<int>>) {
    return std::make_unique<int>(number);
  } else {
    return [number] { item_called = number; };
  }
}

// 0 for none.
template <Item T>
int number_in(const T& item) {
  if constexpr (Number<T>) {
    return static_cast<int>(item);
  } else if constexpr (OpaquePointer<T>) {
    return lifeguard_item_at(item);
  } else if constexpr (std::same_as<T, std::string>) {
    return static_cast<int>(std::strtol(item.c_str(), nullptr, 10));
  } else if constexpr (std::same_as<T, std::unique_ptr<int>>) {
    return item ? *item : 0;
  } else {
    return item ? (item(), item_called) : 0;
  }
}

}  // namespace lifeguard::queues
