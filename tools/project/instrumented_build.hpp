// A second build of a CMake project, beside the user's and with its options, made by the wrappers.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "checker/launch/file_lock.hpp"
#include "tools/project/cmake_cache.hpp"
#include "tools/project/test.hpp"

namespace lifeguard::project {

struct BuildOptions {
  std::filesystem::path users_folder;
  std::filesystem::path folder{};  // Empty: the user's, with "-lifeguard" after its name.
  std::string configuration{};     // For a generator that has several. Empty: the first.
  Words targets{};                 // Empty: what the tests need.
  int jobs = 1;
  std::function<void(const std::string&)> announce = [](const std::string&) {};
};

// While one lives, no other process builds in its folder.
class InstrumentedBuild {
 public:
  // Configures it, if the user's options or Lifeguard have changed.
  explicit InstrumentedBuild(BuildOptions options);

  const std::filesystem::path& folder() const { return options_.folder; }

  // Whether its configuration defines NDEBUG, as CMake's Release does.
  bool removes_asserts() const;

  // Builds the chosen targets. Throws CompileError.
  void build_targets() const;

  // Builds the tests, and lists them. One that does not compile has that as its obstacle.
  std::vector<Test> build_tests();

 private:
  struct Target {
    std::string type;
    std::string name;
    std::string file;
  };

  void configure();
  std::vector<Target> targets() const;
  Words targets_that_tests_name() const;
  support::Completion build(const Words& names) const;
  void build_each(const Words& names);
  std::vector<Test> list_tests() const;
  bool choose_programs_named_as_tests();
  std::vector<Test> tests_of_chosen_targets(std::vector<Test> tests) const;
  void explain_missing_programs(std::vector<Test>& tests) const;
  void point_tests_at_moved_programs() const;
  void follow_moved_programs(std::vector<Test>& tests) const;

  BuildOptions options_;
  CMakeCache cache_;
  std::unique_ptr<checker::FileLock> lock_;
  std::map<std::string, std::string> build_errors_;  // By target.
};

}  // namespace lifeguard::project
