// libc's functions that a signal's handler must not call while it interrupts one of their kind.
#pragma once

#include <cstdint>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

inline constinit thread_local bool is_in_handler = false;

// `state` stands for what the call is in the middle of changing, and `deed` words the call.
void offer_interruption_within(const void* state, const char* deed, std::uintptr_t site);

inline void enter_unsafe_call(const void* state, const char* deed, std::uintptr_t site) {
  if (has_feature(feature::interruptions)) [[unlikely]] {
    offer_interruption_within(state, deed, site);
  }
}

// One lock guards the time zone for localtime(), mktime() and their kin, even in UTC.
inline void enter_calendar(std::uintptr_t site) {
  static constexpr char time_zone = 0;
  enter_unsafe_call(&time_zone, "converts a calendar time", site);
}

}  // namespace lifeguard::checker
