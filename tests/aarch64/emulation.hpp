#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "checker/launch/launch.hpp"

namespace lifeguard::conformance {

// checker::search(), under the emulator that LIFEGUARD_TEST_EMULATOR names, if any.
inline report::Result search_on_target(const std::filesystem::path& executable, checker::Job job,
                                       std::vector<std::string> arguments) {
  const char* emulator = std::getenv("LIFEGUARD_TEST_EMULATOR");
  if (emulator == nullptr) return checker::search(executable, job, arguments);
  job.memory_megabytes *= 4;  // The emulator keeps a record of each page that is reserved.
  arguments.insert(arguments.begin(), executable);
  return checker::search(emulator, job, arguments);
}

}  // namespace lifeguard::conformance
