// One scenario of a contract, for a pool or a queue.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lifeguard::contract {

// What a subject that has not made a promise may do instead.
struct Policy {
  std::string_view promise{};  // With none, the failures mean that the scenario does not apply.
  std::string_view words{};    // They follow "it".
  // The kinds of failure, with spaces between them. After a '!', every kind but those.
  std::string_view failures{};
  // Other words, for one of those kinds.
  std::array<std::pair<std::string_view, std::string_view>, 2> special_words{};
  // To name this scenario with --scenario is to make the promise.
  std::string_view made_by_naming{};
  bool is_among_all = true;  // --promise all makes it.

  [[nodiscard]] constexpr std::string_view words_for(std::string_view kind) const {
    for (const auto& [special_kind, special] : special_words) {
      if (special_kind == kind) return special;
    }
    return words;
  }
};

struct Clause {
  std::string_view name;
  std::string_view description;
  Policy policy{};
  bool on_request = false;  // Most subjects leave this use undefined, so it runs only if named.
};

// A scenario's client programs for one subject.
struct Scenario {
  std::vector<std::string> programs{};
  std::string skipped{};    // Why there are none.
  bool is_lacking = false;  // Or the subject is already known not to keep the policy.
};

inline constexpr Clause generated_programs{"programs", "any combination of calls"};

}  // namespace lifeguard::contract
