#include "tools/gate/backlog.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <climits>
#include <numeric>

namespace lifeguard::gate {
namespace {

// The next is four times as long, and takes sixteen times the time if a push walks the queue.
constexpr std::chrono::milliseconds quick_probe{200};

}  // namespace

// A long probe takes long. Most queues are short, have no end, or end just past a round number.
std::optional<int> least_that_fails(int least, Reach& reach,
                                    const std::function<bool(int)>& passes) {
  int failing = INT_MAX;
  std::chrono::steady_clock::duration last_took{};
  const auto try_count = [&](int count) {
    if (count < least || count >= failing) return;
    const auto start = std::chrono::steady_clock::now();
    passes(count) ? least = count + 1 : failing = count;
    last_took = std::chrono::steady_clock::now() - start;
  };
  try_count(std::min(usual_backlog, reach.sure));
  try_count(reach.sure);
  while (failing == INT_MAX && reach.sure < reach.farthest && last_took < quick_probe) {
    reach.sure = std::min(4 * reach.sure, reach.farthest);
    try_count(reach.sure);
  }
  if (failing == INT_MAX) return std::nullopt;
  const int power_of_two = static_cast<int>(std::bit_floor(static_cast<unsigned>(failing)));
  for (const int count :
       {16, reach.sure - backlog_margin - 1, power_of_two - 1, power_of_two / 2 - 1})
    try_count(count);
  for (int stride = 1; stride <= backlog_margin; stride *= 4) try_count(least + stride);
  while (least < failing) try_count(std::midpoint(least, failing));
  return failing;
}

}  // namespace lifeguard::gate
