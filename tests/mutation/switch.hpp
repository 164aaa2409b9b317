// What mutated code calls. Every mutant is compiled into one program, and the environment variable
// MUTANT switches one of them on. It has no part in a schedule (lifeguard: show the caller).
#pragma once

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <optional>

namespace mutation {

inline int read_chosen() {
  const char* number = std::getenv("MUTANT");
  return number != nullptr ? std::atoi(number) : -1;
}

inline const int chosen = read_chosen();

inline bool on(int mutant) { return mutant == chosen; }

template <class Mutex>
std::unique_lock<Mutex> lock(int mutant, Mutex& mutex) {
  return on(mutant) ? std::unique_lock<Mutex>() : std::unique_lock(mutex);
}

template <class Guard, class... Arguments>
std::optional<Guard> hold(int mutant, Arguments&&... arguments) {
  if (on(mutant)) return std::nullopt;
  return std::optional<Guard>(std::in_place, arguments...);
}

inline std::memory_order order(int mutant, std::memory_order written) {
  return on(mutant) ? std::memory_order_relaxed : written;
}

}  // namespace mutation
