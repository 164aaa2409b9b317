#include "tools/grader/test_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace lifeguard::course {

namespace {

using report::Result;

// Limits count CPU time, or time spent blocked, so a busy machine gives the same grade.
constexpr int blocked_seconds = 60;
constexpr int compiler_cpu_seconds = 60;
constexpr std::uint64_t compiler_megabytes = 2048;
constexpr std::uint64_t state_cache_megabytes = 256;
constexpr int compiler_lines_kept = 40;

support::Limits limited_to(int cpu_seconds, std::uint64_t megabytes) {
  support::Limits limits;
  limits.cpu_seconds = cpu_seconds;
  limits.wall_seconds = blocked_seconds;
  limits.memory_megabytes = megabytes;
  return limits;
}

std::string first_lines(const std::string& message) {
  std::istringstream lines(message);
  std::string kept;
  std::string line;
  for (int count = 0; count < compiler_lines_kept && std::getline(lines, line); ++count) {
    kept += (count == 0 ? "" : "\n") + line;
  }
  return kept;
}

checker::Program watching_joins(checker::Program program) {
  program.sources.push_back(checker::share_directory() / "course/harness/join_guard.c");
  program.link_flags.emplace_back("-Wl,--wrap=pthread_join,--wrap=_ZNSt6thread4joinEv");
  return program;
}

bool is_contract(const RubricTest& test) { return test.kind == RubricTest::Kind::contract; }

}  // namespace

Result not_run(std::string reason) {
  Result result;
  result.verdict = report::Verdict::error;
  result.reason = std::move(reason);
  return result;
}

Result TestRunner::search(const RubricTest& test, checker::Job job) {
  job.memory_megabytes = state_cache_megabytes;
  Result result = search_what_builds(test, job);
  // A search that was cut short has found no bug, and must not earn points for that.
  if (result.interrupted || support::interrupted()) throw support::Interrupted();
  if (result.waiver == report::Waiver::none) return result;
  return not_run(fmt::format("the {} does not offer what this test needs: {}",
                             stage_.rubric().contract.queue.empty() ? "pool" : "queue",
                             result.reason));
}

// Drops leftovers until the rest builds. If it never does, dropping them was a mistake, and what
// the linker then misses is not the student's to mend.
Result TestRunner::search_what_builds(const RubricTest& test, const checker::Job& job) {
  std::string& complaint = complaints_[{test.kind, test.sources}];
  for (std::string shown; complaint.empty();) {
    try {
      return is_contract(test) ? search_scenario(test, job) : search_program(test, job);
    } catch (const support::CompileError& error) {
      const std::string words = error.what();
      if (shown.empty() || words.find("undefined") == std::string::npos) shown = words;
      if (!stage_.work_around(words)) complaint = first_lines(shown);
    } catch (const support::UserError&) {
      throw;
    } catch (const support::Interrupted&) {
      throw;
    } catch (const std::runtime_error& unreadable_result) {
      return not_run(unreadable_result.what());
    }
  }
  return not_run(complaint);
}

Result TestRunner::search_program(const RubricTest& test, const checker::Job& job) {
  const bool goes_on = job.keep_going || !job.passed_over.empty();
  std::filesystem::path& executable = executables_[{{test.kind, test.sources}, goes_on}];
  if (executable.empty())
    executable = checker::compile(goes_on ? watching_joins(program(test)) : program(test));
  return checker::search(executable, job, test.arguments, search_limits());
}

Result TestRunner::search_scenario(const RubricTest& test, const checker::Job& job) {
  gate::PoolCheck check = pool_check(test);
  if (!contract_) {
    for (const RubricTest& each : stage_.rubric().tests) {
      if (is_contract(each)) check.scenarios.push_back(each.scenario);
    }
    contract_ = gate::contract_for(check);
  }
  check.scenarios = {test.scenario};
  check.job = job;
  return gate::check_pool(check, *contract_).scenarios.at(0);
}

bool TestRunner::has_built_all() const {
  return std::ranges::all_of(complaints_, [](const auto& entry) { return entry.second.empty(); });
}

void TestRunner::warm_up(const RubricTest& test) {
  checker::Job once;
  once.executions = 1;
  search(test, once);
  if (is_contract(test)) gate::precompile_contract(pool_check(test));
}

checker::Program TestRunner::program(const RubricTest& test) const {
  checker::Program program = stage_.program(test);
  program.limits = limited_to(compiler_cpu_seconds, compiler_megabytes);
  program.prelude = checker::share_directory() / "course/harness/prelude.hpp";
  program.is_short_lived = true;
  return program;
}

gate::PoolCheck TestRunner::pool_check(const RubricTest& test) const {
  const checker::Program built = program(test);
  gate::PoolCheck check = stage_.rubric().contract;
  check.files = built.sources;
  std::ranges::rotate(check.files, check.files.begin() + 1);  // The guard is no pool: it goes last.
  check.flags = built.flags;
  check.compile_limits = built.limits;
  check.prelude = built.prelude;
  check.is_one_of_many = true;
  check.search_limits = search_limits();
  return check;
}

support::Limits TestRunner::search_limits() const {
  const Rubric& rubric = stage_.rubric();
  return limited_to(std::max(1, rubric.cpu_seconds / static_cast<int>(rubric.tests.size())), 0);
}

}  // namespace lifeguard::course
