#include "tools/project/long_test.hpp"

#include <fmt/core.h>

#include <mutex>

#include "tools/project/check_case.hpp"
#include "tools/project/script.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::project {
namespace {

using report::Result;
using report::Verdict;

constexpr double budgets_for_one_execution = 12;
constexpr double most_seconds_for_one_execution = 120;

bool is_too_long(const Result& result) { return result.out_of_budget || result.over_limit; }

// One at a time, as tests may share their files.
bool passes_on_real_threads(const Test& test) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  return !can_start_a_shell(test) && run_for_real(test, most_seconds_for_one_execution).empty();
}

Result with_work_of(const Result& earlier, Result result) {
  result.executions += earlier.executions;
  result.search_seconds += earlier.search_seconds;
  return result;
}

}  // namespace

Result check_however_long(const Test& test, const checker::Job& job) {
  Result whole = check_case(test, job);
  if (!is_too_long(whole) || !job.replay.empty()) return whole;

  checker::Job sampling = job;
  sampling.strategy = checker::Strategy::sample;
  sampling.samples_prefixes = true;
  Result starts = whole;
  if (whole.executions != 0) starts = with_work_of(whole, check_case(test, sampling));
  if (!is_too_long(starts)) return starts;

  checker::Job patient = job;
  patient.budget_seconds =
      std::min(budgets_for_one_execution * job.budget_seconds, most_seconds_for_one_execution);
  patient.stops_at_first_end = true;
  if (!whole.over_limit && patient.budget_seconds > job.budget_seconds) {
    starts = whole = with_work_of(starts, check_case(test, patient));
    if (!is_too_long(whole)) return whole;
  }

  // With no execution at all, the search never got as far as a thread.
  if (starts.executions == 0 || !passes_on_real_threads(test)) return whole;
  starts.verdict = Verdict::no_bug_found;
  starts.out_of_budget = starts.over_limit = false;
  starts.reason = fmt::format(
      "only the starts of {} were searched, as {}; on real threads the test ends and passes",
      report::counted(starts.executions, "execution"),
      whole.reason.substr(0, whole.reason.find(" without ending")));
  return starts;
}

}  // namespace lifeguard::project
