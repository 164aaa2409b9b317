// A private copy of a sample project, in a folder whose name has a space and an accent.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "tests/command/expect.hpp"
#include "tests/support/command.hpp"
#include "tools/report/verdict.hpp"

namespace lifeguard::testing {

using Words = std::vector<std::string>;
using Statuses = std::map<std::string, std::string>;

inline const std::string c_wrapper = LIFEGUARD_BIN "/lifeguard-cc";
inline const std::string cpp_wrapper = LIFEGUARD_BIN "/lifeguard-c++";

class Project {
 public:
  explicit Project(const std::string& sample) {
    std::filesystem::copy(source_path(sample), folder, std::filesystem::copy_options::recursive);
  }

  support::Completion run(const Words& words) const {
    support::Command command = lifeguard_command({});
    command.arguments = words;
    command.directory = folder;
    return support::run_process(command);
  }

  void must_run(const Words& words) const {
    const support::Completion done = run(words);
    ASSERT_EQ(done.exit_code, 0) << done.output << done.errors;
  }

  Report test(Words words) const {
    words.insert(words.begin(), {"test", "--jobs", "1", "--executions", "5000"});
    return run_for_report(words, folder);
  }

  const support::TemporaryDirectory scratch;
  const std::filesystem::path folder = scratch.path() / "my projét";
};

inline Statuses statuses_in(const report::Result& suite) {
  Statuses statuses;
  for (const report::Result& test : suite.scenarios) statuses[test.name] = report::status(test);
  return statuses;
}

inline report::Result scenario(const Report& run, const std::string& name) {
  const auto found = std::ranges::find(run.result.scenarios, name, &report::Result::name);
  if (found == run.result.scenarios.end())
    throw std::runtime_error(name + " is not in:\n" + run.output + run.errors);
  return *found;
}

// "assertion: the sentence".
inline std::string headline(const report::Result& result) {
  return result.failure ? result.failure->kind + ": " + result.failure->message : result.reason;
}

}  // namespace lifeguard::testing
