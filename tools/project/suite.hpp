// Checks a project's tests, each case by itself.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/project/test.hpp"

namespace lifeguard::project {

struct SuiteOptions {
  checker::Job job;  // Its budget is each case's. Its shard is a share of the cases.
  // Regular expressions for the name of a case, or of the test that holds it.
  std::string include{};
  std::string exclude{};
  // Called with each case's result as it comes, one at a time, and the number of cases.
  std::function<void(const report::Result&, std::size_t)> on_result{};
};

// Throws UserError if an expression is malformed.
void validate(const SuiteOptions& options);

// The result has a scenario for each case. Throws UserError if none is chosen.
report::Result check_suite(const std::vector<Test>& tests, const SuiteOptions& options);

}  // namespace lifeguard::project
