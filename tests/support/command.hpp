// Runs the built lifeguard command, as a user would.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "checker/launch/files.hpp"
#include "checker/launch/process.hpp"
#include "report/result.hpp"

namespace lifeguard::testing {

// A path in the checkout, such as "tests/litmus/cases.cpp".
std::filesystem::path source_path(const std::filesystem::path& relative);

// The command, set to keep its cache in the build folder. Adjust it, then checker::run_process().
checker::Command lifeguard_command(const std::vector<std::string>& arguments);

checker::Completion run_lifeguard(const std::vector<std::string>& arguments,
                                  const std::filesystem::path& directory = {});

struct Report : checker::Completion {
  report::Result result;
};

// Adds --json, and reads it back.
Report run_for_report(std::vector<std::string> arguments,
                      const std::filesystem::path& directory = {});

}  // namespace lifeguard::testing
