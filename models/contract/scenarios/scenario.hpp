// What the files of scenarios share. catalogue.hpp says what each scenario checks.
#pragma once

#include <string_view>

#include "models/contract/oracle.hpp"
#include "models/contract/settings.hpp"
#include "models/contract/trial.hpp"

namespace lifeguard::contract {

// Why the scenario does not apply to this pool, or `checked`.
using Skip = std::string_view;

inline constexpr Skip checked;
inline constexpr Skip no_wait = "the pool has no wait()";
inline constexpr Skip no_futures = "no submit returns a future";
inline constexpr Skip no_size = "the number of workers is not known";
inline constexpr Skip no_shutdown = "only the destructor ends the pool";
inline constexpr Skip no_exceptions = "C has no exceptions";

}  // namespace lifeguard::contract
