#pragma once

#include <cstdio>
#include <lifeguard/simple_pool.hpp>

// SimplePool, but a task that throws is logged.
struct LoggingSteps : lifeguard::SimpleSteps<LoggingSteps> {
  static void run(lifeguard::SimpleState& /*pool*/, Task& task) {
    try {
      task();
    } catch (...) {
      std::fputs("a thumbnail failed\n", stderr);
    }
  }
};

using LoggingPool = lifeguard::BasicSimplePool<LoggingSteps>;
