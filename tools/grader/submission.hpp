// Picks the files to grade from what a student handed in, however they laid it out.
#pragma once

#include <map>
#include <string>

#include "tools/grader/roster.hpp"
#include "tools/grader/rubric.hpp"

namespace lifeguard::course {

struct ProjectFile {
  std::string origin;       // Where it was among the uploads.
  std::string text;         // Each #include of another of these files gives the way to it.
  std::string required_as;  // The rubric's name for it. Empty: it may be a leftover.
  bool is_included = false;

  bool operator==(const ProjectFile&) const = default;
};

// What is built together.
struct Project {
  std::map<std::string, ProjectFile> files;  // By relative path.
  std::string problem;                       // Why it cannot be graded.
};

struct Submission {
  std::string name;
  std::map<Names, Project> projects;   // By RubricTest::files.
  std::map<Names, Project> fallbacks;  // Other headers to try, if the project does not compile.
  Names notes;                         // What could not be read, though it may not be needed.
};

// Whatever is wrong with the uploads is a project's problem, not an exception.
Submission read_submission(const Rubric& rubric, const Student& student);

// The bytes that carry a submission into the sandbox.
std::string serialise(const Submission& submission);
Submission deserialise_submission(const std::string& bytes);

}  // namespace lifeguard::course
