#include "tools/grader/submission.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/grader/project_finder.hpp"
#include "tools/grader/uploads.hpp"

namespace lifeguard::course {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectFile, origin, text, required_as, is_included)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Project, files, problem)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Submission, name, projects, fallbacks, notes)

Submission read_submission(const Rubric& rubric, const Student& student) {
  const Uploads uploads(student, rubric.ignored);
  Submission submission{
      .name = student.name, .projects = {}, .fallbacks = {}, .notes = uploads.problems()};
  for (const RubricTest& test : rubric.tests) {
    const auto [project, is_new] = submission.projects.try_emplace(test.files);
    if (!is_new) continue;
    try {
      project->second = find_project(rubric, test.files, uploads.files(), Headers::by_the_rubric);
      Project fallback = find_project(rubric, test.files, uploads.files(), Headers::as_at_home);
      if (fallback.files != project->second.files)
        submission.fallbacks[test.files] = std::move(fallback);
    } catch (const std::runtime_error& problem) {
      if (!project->second.files.empty()) continue;  // Only the fallback is unusable.
      Names reasons = uploads.problems();
      reasons.insert(reasons.begin(), problem.what());
      project->second.problem = fmt::format("{}", fmt::join(reasons, "; "));
    }
  }
  return submission;
}

// CBOR, because JSON holds only UTF-8.
std::string serialise(const Submission& submission) {
  std::string bytes;
  nlohmann::json::to_cbor(submission, bytes);
  return bytes;
}

Submission deserialise_submission(const std::string& bytes) {
  return nlohmann::json::from_cbor(bytes).get<Submission>();
}

}  // namespace lifeguard::course
