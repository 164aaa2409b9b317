// How many tasks or items to queue at once, so as to find where a queue is full.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

// Past what a byte can count, and past the sizes at which queues grow, shrink or recycle.
inline constexpr int past_a_byte = 264;
// Past the 1,024 slots that many queues have.
inline constexpr int usual_backlog = 1100;

// The subject's own source files, without their comments.
std::vector<std::string> texts_of(const Declarations& declarations);

// A longer backlog takes seconds, so it is tried only past a number that the texts or the flags
// spell out, and which may be its capacity. Numbers over the limit are left out.
int longest_backlog(const std::vector<std::string>& texts, const std::vector<std::string>& flags,
                    int limit);

// Whether it is worth passing 65,536 items through.
bool has_short_counters(const std::vector<std::string>& texts);

// The least count in the range for which the test fails, given that it fails for all above that.
std::optional<int> least_that_fails(int least, int most, const std::function<bool(int)>& passes);

}  // namespace lifeguard::gate
