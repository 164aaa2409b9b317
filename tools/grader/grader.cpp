#include "tools/grader/grader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "checker/launch/cache.hpp"
#include "tools/grader/instructor_files.hpp"
#include "tools/grader/sandbox.hpp"
#include "tools/grader/test_runner.hpp"
#include "tools/report/json.hpp"
#include "tools/report/verdict.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

using report::Result;

// Each compiler and search has its own limit. This one only ends a process that is blocked.
constexpr int patience_per_cpu_second = 30;
constexpr int wall_seconds_to_compile = 1800;
constexpr std::size_t longest_report = 256 << 20;

std::string last_words(const support::Completion& completion) {
  std::string words = boost::trim_copy(completion.errors);
  if (words.starts_with("error: ")) words.erase(0, std::string_view("error: ").size());
  return words.empty() ? fmt::format("grading ended with status {}", completion.exit_code) : words;
}

// Builds by another compiler would be of no use.
std::string warm_cache_name(std::string identity) {
  for (const char* variable : {"CC", "CXX"}) {
    if (const char* compiler = std::getenv(variable)) identity += compiler;
  }
  return "warm-" + checker::digest(identity);
}

Names files_and_notes(const Submission& submission) {
  std::set<std::string> origins;
  for (const auto& [wanted, project] : submission.projects) {
    for (const auto& [path, file] : project.files) origins.insert(file.origin);
  }
  Names lines = submission.notes;
  lines.insert(lines.begin(), origins.empty()
                                  ? "No file was graded."
                                  : fmt::format("Files graded: {}", fmt::join(origins, ", ")));
  return lines;
}

}  // namespace

Grader::Grader(Rubric rubric, Confinement confinement)
    : rubric_(std::move(rubric)),
      confinement_(confinement),
      tests_digest_(digest_of_tests(rubric_)),
      warm_cache_(checker::cache_directory() / "builds" / warm_cache_name(tests_digest_)) {
  copy_assignment(rubric_, assignment_.path());
}

std::string Grader::fingerprint(const Submission& submission) const {
  return checker::digest(tests_digest_ + serialise(submission));
}

Result Grader::grade(const Submission& submission) const {
  if (confinement_ == Confinement::sandbox) std::call_once(warmed_, [this] { warm_up(); });
  const support::TemporaryDirectory scratch;
  support::write_file(scratch.path() / "submission", serialise(submission));
  const support::Completion completion = run_examiner(scratch.path() / "submission", warm_cache_);

  Result graded;
  try {
    if (completion.exit_code != 0) throw std::runtime_error(last_words(completion));
    graded = report::from_json(completion.output);
    if (graded.scenarios.size() < rubric_.tests.size())
      throw std::runtime_error("tests are missing from the result");
    graded.fingerprint = fingerprint(submission);
  } catch (const std::runtime_error& error) {
    // With no fingerprint, the next run tries again.
    graded.scenarios.assign(rubric_.tests.size(), not_run(error.what()));
  }
  graded.name = submission.name;
  const Names notes = files_and_notes(submission);
  graded.detected.insert(graded.detected.begin(), notes.begin(), notes.end());
  graded.verdict = report::Verdict::verified;
  for (std::size_t i = 0; i < graded.scenarios.size(); ++i) {
    Result& result = graded.scenarios[i];
    if (i < rubric_.tests.size()) result.name = rubric_.tests[i].name;
    result.replay.clear();
    result.outcomes.clear();
    graded.verdict = report::worse(graded.verdict, result.verdict);
    graded.executions += result.executions;
    graded.search_seconds += result.search_seconds;
  }
  return graded;
}

// A submission gets a cache of its own, so that it can neither read nor spoil another's build. It
// starts with links to a read-only one, which only the warm-up, with no submission, writes to.
support::Completion Grader::run_examiner(const fs::path& submission, const fs::path& cache) const {
  Names paths{assignment_.path(), rubric_.folder(), submission, ""};
  support::Command command{
      .limits = {.wall_seconds =
                     1.0 * rubric_.cpu_seconds * patience_per_cpu_second + wall_seconds_to_compile},
      .output_limit = longest_report};
  if (confinement_ == Confinement::sandbox) {
    paths = {"/grading/assignment", rubric_.folder(), "", ""};
    std::vector<Mount> mounts{{assignment_.path(), paths[0]}};
    for (const fs::path& path : rubric_.outside_paths) mounts.push_back({path, path});
    if (submission.empty()) {
      mounts.push_back({cache, sandbox_cache, true});
    } else {
      mounts.push_back({submission, paths[2] = "/grading/submission"});
      mounts.push_back({cache, paths[3] = "/grading/cache"});
    }
    command.arguments = sandbox_prefix(mounts);
  } else {
    command.environment["LIFEGUARD_CACHE"] = checker::cache_directory();
  }
  command.arguments.insert(command.arguments.end(),
                           {fs::canonical("/proc/self/exe"), "grade", paths[0], "--examine",
                            paths[1], paths[2], paths[3]});
  support::Completion completion = support::run_process(command);
  if (support::interrupted()) throw support::Interrupted();
  return completion;
}

void Grader::warm_up() const {
  if (!fs::exists(warm_cache_)) {
    fs::create_directories(warm_cache_.parent_path());
    const support::TemporaryDirectory draft(warm_cache_.parent_path());
    const support::Completion completion = run_examiner("", draft.path());
    if (completion.exit_code != 0) throw support::UserError(last_words(completion));
    std::error_code another_process_was_first;
    fs::rename(draft.path(), warm_cache_, another_process_was_first);
  }
  fs::last_write_time(warm_cache_, fs::file_time_type::clock::now());  // Idle entries are dropped.
}

}  // namespace lifeguard::course
