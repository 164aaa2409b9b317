// Decides whether a value that looks like junk is a failure.
//
// The program's own data may look so by chance. So the driver runs the schedule again with other
// junk, and only a value that is junk in both runs is uninitialised. See docs/algorithm.md.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "checker/base/instrumentation.hpp"
#include "checker/machine/conclusion.hpp"

namespace lifeguard::checker {

struct JunkUse {
  std::uintptr_t site = 0;  // 0 if there was none.
  std::uint64_t step = 0;
  std::uint64_t entries = 0;  // Logged so far in that step.
  std::size_t offset = 0;     // In a string or a struct.
  bool destroyed = false;

  bool operator==(const JunkUse&) const = default;
};

struct JunkPolicy {
  std::uint8_t byte = usual_junk_byte;
  std::vector<std::uintptr_t> innocent_sites{};
  std::optional<std::vector<JunkUse>> only{};  // The uses that a second run is to confirm.
  bool only_lists = false;                     // No use fails: see Junk::first_uses.
};

class Junk {
 public:
  explicit Junk(Conclusion& conclusion) : conclusion_(conclusion) {}

  JunkPolicy policy;
  std::uint64_t step = 0;
  std::uint64_t entries = 0;
  std::vector<JunkUse> first_uses;  // At each place in the code, if the policy only lists.

  void note_use(const Thread& thread, std::uintptr_t site, bool destroyed, std::size_t offset) {
    const JunkUse use{site, step, entries, offset, destroyed};
    if (policy.only ? std::ranges::count(*policy.only, use) == 0
                    : std::ranges::count(policy.innocent_sites, site) != 0)
      return;
    if (policy.only_lists) {
      if (std::ranges::count(first_uses, site, &JunkUse::site) == 0) first_uses.push_back(use);
      return;
    }
    const Failure failure{destroyed ? FailureKind::use_after_free : FailureKind::uninitialised, "",
                          site};
    if (conclusion_.fail_here(thread, failure,
                              destroyed ? "a value is used after its object has been destroyed"
                                        : "a value is used that was never initialised")) {
      last_use_ = use;
    }
  }

  // The use that the execution failed with, if it did.
  JunkUse failing_use() const {
    const auto& failure = conclusion_.ending().failure;
    return failure && failure->site == last_use_.site ? last_use_ : JunkUse{};
  }

 private:
  Conclusion& conclusion_;
  JunkUse last_use_;
};

}  // namespace lifeguard::checker
