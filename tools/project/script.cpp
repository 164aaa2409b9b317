#include "tools/project/script.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checker/base/watched_script.hpp"
#include "checker/driver/job_json.hpp"
#include "checker/launch/binary.hpp"
#include "checker/launch/file_lock.hpp"
#include "checker/launch/flags.hpp"
#include "tools/project/cases.hpp"
#include "tools/project/check_case.hpp"
#include "tools/report/json.hpp"
#include "tools/report/verdict.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::project {
namespace {

using report::Verdict;

// Names the folder that holds the job, and gets a report for each program that is started.
constexpr const char* folder_variable = "LIFEGUARD_WATCH";

constexpr unsigned seconds_for_faulty_program = 60;

std::filesystem::path report_path(const std::filesystem::path& folder, int number) {
  return folder / fmt::format("{}.json", number);
}

int reports_in(const std::filesystem::path& folder) {
  int count = 0;
  while (std::filesystem::exists(report_path(folder, count))) ++count;
  return count;
}

bool skips_itself(const Test& test, const support::Completion& done) {
  return done.exit_code == test.skip_status ||
         checker::first_match(test.output.skip, done.output + done.errors) != nullptr;
}

std::string complaint_about(const Test& test, const support::Completion& done) {
  std::string fault = test.output.fault_in(done.output + done.errors, done.exit_code);
  if (done.timed_out) fault = fmt::format("it was still running after {:.0f} s", done.seconds);
  if (fault.empty() || skips_itself(test, done)) return "";
  return fmt::format("{}\n{}", fault, end_of_output(done));
}

// Any other script may have started a program of the user's own build, which is then unchecked.
bool is_a_chore(const Test& test) {
  const Words& words = test.surroundings.arguments;
  return std::filesystem::path(test.program).filename() == "cmake" && words.size() >= 2 &&
         words[0] == "-E" && !RE2::FullMatch(words[1], "env|chdir|time");
}

bool is_given_input() {
  struct stat input {};
  return fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
}

bool has_wrong_status(const report::Result& result) {
  return result.failure && result.failure->kind == "exit-status";
}

// The script may want the program to fail. If it does on every schedule, the search that assumes so
// is the result's one scenario.
report::Result check_for_script(Test test, const checker::Job& job) {
  if (is_given_input()) {
    return without_search(
        Verdict::unsupported,
        fmt::format("the script gives {} standard input, which is empty in a search", test.name));
  }
  test.is_in_script = true;
  report::Result result = check_case(test, job);
  if (!has_wrong_status(result) || !job.replay.empty()) return result;
  test.output.is_inverted = true;
  report::Result if_meant = check_case(test, job);
  if (!has_wrong_status(if_meant)) result.scenarios.push_back(std::move(if_meant));
  return result;
}

// The worst of the searches, with the work of all.
report::Result worst_search(const std::filesystem::path& folder, bool script_passes) {
  report::Result worst = skipped("each program that it starts skips itself");
  std::uint64_t executions = 0;
  double seconds = 0;
  for (int number = 0; number < reports_in(folder); ++number) {
    const report::Result start = report::from_json(support::read_file(report_path(folder, number)));
    for (const report::Result& each : start.scenarios) {
      const report::Result& search =
          script_passes && !each.scenarios.empty() ? each.scenarios[0] : each;
      executions += search.executions;
      seconds += search.search_seconds;
      if (search.waiver == report::Waiver::none &&
          (worst.waiver != report::Waiver::none ||
           report::worse(worst.verdict, search.verdict) != worst.verdict))
        worst = search;
    }
  }
  worst.scenarios.clear();
  worst.executions = executions;
  worst.search_seconds = seconds;
  return worst;
}

}  // namespace

std::filesystem::path watcher_path() {
  return checker::library_directory().parent_path().parent_path() / "libexec/lifeguard-watcher";
}

bool can_start_a_shell(const Test& test) {
  static const RE2 import(R"((system|popen)\x00)", RE2::Latin1);
  return RE2::PartialMatch(checker::section_of(test.program, ".dynstr").value_or(""), import);
}

support::Completion run_as_it_is(const Test& test, double seconds) {
  Words words{test.program};
  checker::extend(words, test.surroundings.arguments);
  return support::run_process({.arguments = words,
                               .environment = test.surroundings.environment,
                               .directory = test.surroundings.directory,
                               .limits = {.wall_seconds = seconds}});
}

std::string run_for_real(const Test& test, double seconds) {
  if (!test.obstacle.empty() || test.program.empty()) return "it is not built";
  return complaint_about(test, run_as_it_is(test, seconds));
}

report::Result check_script(const Test& test, const checker::Job& job) {
  const support::TemporaryDirectory folder;
  support::write_file(folder.path() / "job.json", checker::to_json(job));
  Test watched = test;
  watched.surroundings.environment[folder_variable] = folder.path();
  watched.surroundings.environment[checker::watcher_variable] = watcher_path();
  const support::Completion done =
      run_as_it_is(watched, std::max(longest_run_seconds, 100 * job.budget_seconds));
  const std::string complaint = complaint_about(test, done);

  report::Result result = worst_search(folder.path(), complaint.empty());
  if (result.failure) return result;
  if (support::interrupted()) throw support::Interrupted();
  if (skips_itself(test, done)) return skipped("it skips itself");
  if (!complaint.empty()) return without_search(Verdict::error, "the script fails: " + complaint);
  if (reports_in(folder.path()) == 0) {
    if (is_a_chore(test)) return skipped("it starts no program");
    return without_search(
        Verdict::no_bug_found,
        "it starts no program that was built for the checker, so it ran only once");
  }
  if (result.verdict == Verdict::verified) {
    result.verdict = Verdict::no_bug_found;
    result.shard_complete = false;
    result.reason = "no schedule breaks its programs, but the script's own checks saw only one";
  }
  return result;
}

void watch_program(const std::string& program, const Words& words) {
  const std::string watcher = std::getenv(checker::watcher_variable);
  const std::filesystem::path folder = std::getenv(folder_variable);
  unsetenv(checker::watcher_variable);
  report::Result all;
  {
    const checker::FileLock lock(folder / "lock");
    const int number = reports_in(folder);
    const checker::Job job = checker::job_from_json(support::read_file(folder / "job.json"));
    const Test whole{.name = std::filesystem::path(program).filename(),
                     .program = program,
                     .surroundings = {{words.begin() + 1, words.end()}}};
    for (const Test& each : cases_of(whole)) {
      const std::string label = fmt::format("{} {}", number, each.name);
      if (each.is_disabled || (!job.replay.empty() && !is_token_for(job.replay, label))) continue;
      checker::Job own = job;
      own.replay = without_label(job.replay);
      report::Result& result = all.scenarios.emplace_back(check_for_script(each, own));
      label_tokens(result, label);
      for (report::Result& if_meant : result.scenarios) label_tokens(if_meant, label);
      if (result.failure) all.verdict = Verdict::bug;
    }
    support::write_file(report_path(folder, number), report::to_json(all));
  }
  setenv(checker::watcher_variable, watcher.c_str(), 1);
  setenv(checker::checked_variable, "1", 1);
  // It may well deadlock.
  if (all.verdict == Verdict::bug) alarm(seconds_for_faulty_program);
  replace_process(program, words);
}

}  // namespace lifeguard::project
