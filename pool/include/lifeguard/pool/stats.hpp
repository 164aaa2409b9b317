// What a pool can say about itself.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "lifeguard/pool/errors.hpp"

namespace lifeguard {

// Counts are since the pool was made, and exact after wait().
struct PoolStats {
  std::size_t queued = 0;
  std::size_t active_workers = 0;
  std::size_t live_workers = 0;
  std::uint64_t completed = 0;        // Tasks that ran, whether they returned or threw.
  std::uint64_t failed = 0;           // Exceptions that went to on_error.
  std::uint64_t ran_on_caller = 0;    // Under Overload::caller_runs. Also counted in completed.
  std::uint64_t thread_failures = 0;  // Times that the pool could not grow.
  std::array<std::uint64_t, reason_count> rejections{};
  std::chrono::microseconds queue_time_p50{0};
  std::chrono::microseconds queue_time_p99{0};

  [[nodiscard]] std::uint64_t rejected(Reason reason) const {
    return rejections[static_cast<std::size_t>(reason)];
  }
};

struct StuckTask {
  Where where;
  std::size_t worker = 0;
  std::chrono::nanoseconds running_for{0};
};

}  // namespace lifeguard
