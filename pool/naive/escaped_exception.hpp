// Catches nothing. An exception that leaves a thread's function calls std::terminate.
#pragma once

#include <lifeguard/simple_pool.hpp>

namespace lifeguard::naive {

struct EscapedExceptionSteps : SimpleSteps<EscapedExceptionSteps> {
  static void run(SimpleState& /*pool*/, Task& task) { task(); }
};

using EscapedExceptionPool = BasicSimplePool<EscapedExceptionSteps>;

}  // namespace lifeguard::naive
