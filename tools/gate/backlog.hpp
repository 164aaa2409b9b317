// How many tasks or items to queue at once, so as to find where a queue is full.
#pragma once

#include <functional>
#include <optional>

namespace lifeguard::gate {

// Past what a byte can count, and past the sizes at which queues grow, shrink or recycle.
inline constexpr int past_a_byte = 264;
// Past the 1,024 slots that many queues have.
inline constexpr int usual_backlog = 1100;
// A pool's workers hold some tasks beside those in its queue.
inline constexpr int backlog_margin = usual_backlog - 1024;

// How long a backlog to try.
struct Reach {
  int sure = usual_backlog;
  int farthest = 0;  // It goes on towards this for as long as the subject is quick.
};

// The least count in reach for which the test fails, given that it fails for all above that. If
// there is none, `reach.sure` is left at the most that passed.
std::optional<int> least_that_fails(int least, Reach& reach,
                                    const std::function<bool(int)>& passes);

}  // namespace lifeguard::gate
