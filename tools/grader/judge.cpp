#include "tools/grader/judge.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "tools/grader/habits.hpp"
#include "tools/grader/program_output.hpp"
#include "tools/grader/score.hpp"
#include "tools/grader/source_text.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::course {
namespace {

using report::Result;
using report::Verdict;

constexpr std::string_view bug_outcome = "bug:";
constexpr std::string_view stuck_in_join = "deadlock at ";  // From harness/join_guard.c.
constexpr const char* stuck_shutdown = "stuck-shutdown";

// Nearly every test ends by stopping the submission's threads, whatever it is about.
bool hangs_at_shutdown(const Result& failed, const Stage& stage) {
  if (failed.failure->kind != "deadlock" || !failed.trace)
    return failed.failure->kind == stuck_shutdown;
  return std::ranges::any_of(failed.trace->waits, [&](const report::Wait& wait) {
    return wait.thread == 0 && wait.action == "join" && stage.is_submitted(wait.source.file);
  });
}

// Whether the step's line, in the submission, matches for its variable.
bool is_on_line(const report::Step& step, const Stage& stage, auto matches) {
  const report::SourceLine& source = step.source;
  return stage.is_submitted(source.file) && std::filesystem::is_regular_file(source.file) &&
         matches(line_of(support::read_file(source.file), source.line), field_in(step));
}

// Whether the racing write only sets a variable, as "stop = true" does, and "count++" does not.
bool races_on_a_flag(const Result& race, const Stage& stage) {
  if (!race.trace) return false;
  const std::vector<report::Step>& steps = race.trace->steps;
  const auto fatal =
      std::find_if(steps.rbegin(), steps.rend(), [](const auto& step) { return step.fatal; });
  if (fatal == steps.rend()) return false;
  const auto write = std::find_if(fatal, steps.rend(), [&](const auto& step) {
    return step.object == fatal->object && step.action == "write";
  });
  if (write == steps.rend() || !write->call.empty() || !fatal->call.empty()) return false;
  if (is_on_line(*write, stage, assigns_a_constant)) return true;
  return std::all_of(write, steps.rend(), [&](const auto& step) {
    return step.object != write->object || step.thread != write->thread || step.action != "read" ||
           is_on_line(step, stage, only_tests);
  });
}

// Changes the job so that it looks behind the failure. False if none can.
bool look_behind(Result& failed, const Stage& stage, checker::Job& job) {
  std::string& kind = failed.failure->kind;
  if (kind == "data-race") {
    const bool is_priced = deduction_for(stage.rubric(), kind) != nullptr;
    return (is_priced || races_on_a_flag(failed, stage)) && !std::exchange(job.ignore_races, true);
  }
  if (kind == "leak") return std::exchange(job.leaks, false);
  const bool at_shutdown = hangs_at_shutdown(failed, stage);
  if (at_shutdown && deduction_for(stage.rubric(), stuck_shutdown) != nullptr)
    kind = stuck_shutdown;
  return (at_shutdown || deduction_for(stage.rubric(), kind) != nullptr) &&
         !std::exchange(job.keep_going, true);
}

std::string plain_kind(const std::string& kind) {
  return kind.starts_with(stuck_in_join) ? "deadlock" : kind;
}

// Takes a search that went on past failures. It is a pass if some execution ended well, and every
// failure was like `fault`. Otherwise the student needs to see the other one.
Result behind(const Result& fault, Result searched, TestRunner& runner, const RubricTest& test,
              checker::Job job) {
  const Stage& stage = runner.stage();
  if (!searched.failure) return passed(searched) ? searched : fault;
  const bool is_one_join = hangs_at_shutdown(fault, stage);
  bool some_ended_well = false;
  int joins = 0;
  bool has_others = false;
  for (const auto& [outcome, count] : searched.outcomes) {
    some_ended_well |= !outcome.starts_with(bug_outcome);
    if (!outcome.starts_with(bug_outcome)) continue;
    const std::string named = outcome.substr(bug_outcome.size());
    if (named.starts_with(stuck_in_join) && is_one_join && ++joins == 1) continue;
    const std::string kind = plain_kind(named);
    has_others |= kind != fault.failure->kind || (is_one_join && kind == "deadlock");
  }
  if (some_ended_well && !has_others) {
    searched.verdict = Verdict::no_bug_found;
    searched.failure.reset();
    searched.trace.reset();
    return searched;
  }
  if (!has_others) return fault;
  // This search may have met either failure first.
  const std::string first = searched.failure->kind;
  if (is_one_join ? first.starts_with(stuck_in_join) : plain_kind(first) == fault.failure->kind) {
    job.passed_over = first;
    searched = runner.search(test, job);
    if (!searched.failure) return fault;
  }
  searched.outcomes.clear();
  searched.failure->kind = plain_kind(searched.failure->kind);
  return searched;
}

// Forgiving one race must not forgive the next. Adds those on other flags to the faults, and
// returns one that is not on a flag. A price on races covers them all.
std::optional<Result> race_behind(TestRunner& runner, const RubricTest& test,
                                  std::vector<Result>& faults) {
  if (deduction_for(runner.stage().rubric(), "data-race") != nullptr) return std::nullopt;
  checker::Job job = test.rules.job;
  job.all_findings = true;
  Result race = runner.search(test, job);
  for (report::Finding& finding : std::exchange(race.further_findings, {})) {
    if (finding.failure.kind != "data-race") continue;
    race.failure = std::move(finding.failure);
    race.trace = std::move(finding.trace);
    if (!races_on_a_flag(race, runner.stage())) return race;
    faults.push_back(race);
  }
  return std::nullopt;
}

void add_habits(TestRunner& runner, const RubricTest& test, const checker::Job& job,
                Judgement& judgement) {
  for (const Result& habit : find_forbidden_habits(runner, test, job)) {
    if (test.rules.charges_once) {
      judgement.faults.push_back(habit);
    } else if (passed(judgement.result)) {
      judgement.result = habit;
    }
  }
}

}  // namespace

Judgement judge(TestRunner& runner, const RubricTest& test) {
  Judgement judgement;
  auto& [faults, result] = judgement;
  checker::Job job = test.rules.job;
  result = runner.search(test, job);
  while (result.failure && test.rules.charges_once && look_behind(result, runner.stage(), job)) {
    faults.push_back(result);
    const std::optional<Result> race =
        result.failure->kind == "data-race" ? race_behind(runner, test, faults) : std::nullopt;
    result = race ? *race : runner.search(test, job);
    if (!std::exchange(job.keep_going, false)) continue;
    result = behind(faults.back(), result, runner, test, job);
    break;
  }
  if (passed(result) && !test.output.empty())
    result = with_output_checked(runner, test, job, result);
  if (result.verdict != Verdict::error) add_habits(runner, test, job, judgement);
  return judgement;
}

}  // namespace lifeguard::course
