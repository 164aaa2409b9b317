// The folder in which one project is built with the tests.
//
//   assignment/  the instructor's files; the working folder of compilers and tests
//   submission/  the project
//   quoted/      what #include "name" finds last
//   angled/      what #include <name> finds first
//
// Its path and its flags are the same for every student, so the instructor's sources are compiled
// once for the class.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "checker/launch/launch.hpp"
#include "tools/grader/call_guard.hpp"
#include "tools/grader/rubric.hpp"
#include "tools/grader/submission.hpp"

namespace lifeguard::course {

// Changes this process's working folder, so a process has one at a time.
class Stage {
 public:
  // `assignment` is what copy_assignment() wrote, from the rubric in `home`.
  Stage(const std::filesystem::path& assignment, const std::filesystem::path& home,
        const Project& project);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  const Rubric& rubric() const { return rubric_; }

  // The test's sources and the project's, headers included.
  checker::Program program(const RubricTest& test) const;

  // Changes the build, if the compiler's complaint is about a leftover file or an old habit that
  // is no fault of the work. False if there is nothing more to try.
  bool work_around(const std::string& complaint);

  // The leftovers that were taken out.
  const Names& dropped() const { return dropped_; }

  bool is_submitted(const std::string& file) const;

 private:
  void read_tests();
  CallGuard guard(bool may_exit) const;
  std::filesystem::path guard_file(bool may_exit) const;
  bool only_repeats_the_tests(const std::string& complaint) const;
  bool drop_leftover(const std::string& complaint);
  void place_project();
  void place_includes();
  std::string shielded_include(const std::filesystem::path& file) const;

  int lock_ = -1;
  std::filesystem::path folder_;
  Rubric rubric_;
  Project project_;
  Paths instructors_;
  std::set<std::string> tests_vocabulary_;
  std::set<std::filesystem::path> included_by_tests_;
  std::set<int> exit_marks_;
  bool merges_globals_ = false;
  bool prefers_tests_ = false;
  Names dropped_;
};

// The text with each staged file called as its author knows it.
std::string without_stage_paths(std::string text);

}  // namespace lifeguard::course
