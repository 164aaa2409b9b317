#include "tools/grader/examiner.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "checker/launch/cache.hpp"
#include "tools/grader/judge.hpp"
#include "tools/grader/schedule_goal.hpp"
#include "tools/grader/source_text.hpp"
#include "tools/report/json.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

// Empty files stand in for a student's, so nothing of one student's is left for the next.
void warm_up(const Examination& examination, const Rubric& rubric) {
  std::set<std::pair<Names, Paths>> built;
  for (std::size_t i = 0; i < rubric.tests.size(); ++i) {
    const RubricTest& test = rubric.tests[i];
    if (!built.emplace(test.files, test.sources).second) continue;
    Project blank;
    for (const fs::path name : test.files) {
      if (!is_pattern(name)) blank.files[name.filename()].required_as = name;
    }
    Stage stage(examination.assignment, examination.home, blank);
    TestRunner(stage).warm_up(stage.rubric().tests[i]);
  }
}

// The tests of one project.
struct Attempt {
  std::map<std::size_t, Judgement> judgements;
  Names notes;
  bool builds = false;
};

Attempt judge_project(const Examination& examination, const Names& files, const Project& project) {
  Attempt attempt;
  Stage stage(examination.assignment, examination.home, project);
  TestRunner runner(stage);
  const std::vector<RubricTest>& all = stage.rubric().tests;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].files != files) continue;
    attempt.judgements[i] =
        all[i].kind == RubricTest::Kind::schedule
            ? Judgement{{}, follow_schedule(runner, all[i], project.files.begin()->second.text)}
            : judge(runner, all[i]);
  }
  for (const std::string& file : stage.dropped())
    attempt.notes.push_back(file + " does not build, and was left out");
  attempt.builds = runner.has_built_all();
  return attempt;
}

Attempt judge_what_builds(const Examination& examination, const Names& files,
                          const Submission& submission) {
  const Project& project = submission.projects.at(files);
  Attempt first = judge_project(examination, files, project);
  if (first.builds || !submission.fallbacks.contains(files)) return first;
  const Project& fallback = submission.fallbacks.at(files);
  Attempt second = judge_project(examination, files, fallback);
  for (const auto& [path, file] : fallback.files) {
    if (std::ranges::count(project.files | std::views::values, file.origin, &ProjectFile::origin) ==
        0)
      second.notes.push_back(file.origin +
                             " was graded too: the work does not build with the starter's headers");
  }
  return second.builds ? second : first;
}

}  // namespace

std::string examine(const Examination& examination) {
  // The submission runs as the same user, and could otherwise reach this process's output.
  prctl(PR_SET_DUMPABLE, 0);
  const Rubric rubric = load_rubric(examination.assignment, examination.home);
  if (examination.submission.empty()) {
    warm_up(examination, rubric);
    return "";
  }
  if (!examination.warm_cache.empty()) {
    const fs::path builds = checker::cache_directory() / "builds";
    fs::create_directories(builds);
    std::error_code nothing_was_built;
    for (const fs::path& entry :
         fs::directory_iterator(examination.warm_cache / "builds", nothing_was_built))
      fs::create_symlink(entry, builds / entry.filename());
  }
  const Submission submission = deserialise_submission(support::read_file(examination.submission));
  std::vector<Judgement> judgements;
  judgements.reserve(rubric.tests.size());
  for (const RubricTest& test : rubric.tests) {
    judgements.push_back({{}, not_run(submission.projects.at(test.files).problem)});
  }
  report::Result graded;
  for (const auto& [files, project] : submission.projects) {
    if (!project.problem.empty()) continue;
    Attempt attempt = judge_what_builds(examination, files, submission);
    for (auto& [test, judgement] : attempt.judgements) judgements[test] = std::move(judgement);
    std::ranges::move(attempt.notes, std::back_inserter(graded.detected));
  }

  graded.scenarios = charge_faults_once(rubric, judgements);
  return without_stage_paths(report::to_message(graded));
}

}  // namespace lifeguard::course
