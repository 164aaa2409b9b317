// Builds a staged project with the tests, and searches them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "tools/gate/contract.hpp"
#include "tools/grader/stage.hpp"
#include "tools/report/result.hpp"

namespace lifeguard::course {

report::Result not_run(std::string reason);

class TestRunner {
 public:
  explicit TestRunner(Stage& stage) : stage_(stage) {}

  const Stage& stage() const { return stage_; }

  // A test that does not compile is an `error`, with the compiler's words.
  report::Result search(const RubricTest& test, checker::Job job);

  // Whether every test so far has compiled and linked.
  bool has_built_all() const;

  // Compiles what the test needs of the instructor's and the contract's, for the cache's sake.
  void warm_up(const RubricTest& test);

 private:
  report::Result search_what_builds(const RubricTest& test, const checker::Job& job);
  report::Result search_program(const RubricTest& test, const checker::Job& job);
  report::Result search_scenario(const RubricTest& test, const checker::Job& job);
  checker::Program program(const RubricTest& test) const;
  gate::PoolCheck pool_check(const RubricTest& test) const;
  support::Limits search_limits() const;

  Stage& stage_;
  using Build = std::pair<RubricTest::Kind, Paths>;
  std::map<std::pair<Build, bool>, std::filesystem::path> executables_;  // And if it watches joins.
  std::optional<gate::Contract> contract_;
  std::map<Build, std::string> complaints_;
};

}  // namespace lifeguard::course
