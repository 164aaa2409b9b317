#include "tools/grader/schedule_goal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "tools/grader/schedule_file.hpp"
#include "tools/grader/steps.hpp"

namespace lifeguard::course {
namespace {

using report::Result;
using report::Step;
using report::Verdict;

// Waiting unlocks the mutex, in the same step.
std::vector<int> chosen_steps(const std::vector<Step>& steps) {
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(steps); ++i) {
    const bool ends_wait = i > 0 && steps[i].action == "unlock" && steps[i - 1].action == "wait" &&
                           steps[i - 1].thread == steps[i].thread;
    if (synchronises(steps[i]) && !steps[i].blocked && !ends_wait) chosen.push_back(i);
  }
  return chosen;
}

// A row's number is its place among the steps, so all but the essential ones have to go.
void keep_rows(report::Trace& trace, const std::multimap<int, Step>& added) {
  std::vector<Step> rows;
  std::vector<std::optional<int>> row_of(trace.steps.size());
  for (int step = 0; step < std::ssize(trace.steps); ++step) {
    for (auto [row, end] = added.equal_range(step); row != end; ++row) rows.push_back(row->second);
    if (!trace.steps[step].essential) continue;
    row_of[step] = static_cast<int>(rows.size());
    rows.push_back(trace.steps[step]);
  }
  const auto renumber = [&](std::optional<int>& step) {
    if (step) step = row_of[*step];
  };
  for (Step& row : rows) renumber(row.reads_from);
  for (report::Wait& wait : trace.waits) renumber(wait.early_notification);
  trace.steps = std::move(rows);
}

// Leaves a row for each number of the list, then what the threads did by themselves.
void number_rows_as_written(report::Trace& trace, const std::vector<int>& prefix,
                            const std::vector<int>& list) {
  std::vector<Step>& steps = trace.steps;
  const std::vector<int> chosen = chosen_steps(steps);
  // A folded loop has fewer rows than it took numbers.
  if (std::ranges::any_of(steps, [](const Step& step) { return rounds_of(step) > 1; })) return;
  for (Step& step : steps) {
    step.essential = step.fatal;
    if (step.remark == "then preempted") step.remark.clear();
  }
  auto next = chosen.begin();
  const auto is_next = [&](int thread) {
    return next != chosen.end() && steps[*next].thread == thread;
  };
  for (const int thread : prefix) next += is_next(thread) ? 1 : 0;

  std::multimap<int, Step> skipped;  // By the index of the step that follows.
  Step* last = nullptr;
  for (const int thread : list) {
    if (is_next(thread)) {
      last = &steps[*next++];
      last->essential = true;
    } else if (next != chosen.end()) {
      Step row;
      row.thread = thread;
      row.action = "note";
      row.text = "(skipped: cannot run)";
      last = &skipped.emplace(*next, row)->second;
    } else {
      last = nullptr;  // The program was over before the list was.
    }
  }
  if (last != nullptr)
    last->remark += (last->remark.empty() ? "" : "; ") + std::string("your list ends here");
  for (; next != chosen.end(); ++next) steps[*next].essential |= steps[*next].action != "join";

  keep_rows(trace, skipped);
}

std::string what_happened(const Result& followed) {
  if (followed.failure) return followed.failure->message;
  if (!followed.outcomes.empty()) return followed.outcomes.begin()->first;
  return "every thread ran to its end, and nothing failed";
}

}  // namespace

Result follow_schedule(TestRunner& runner, const RubricTest& test, const std::string& text) {
  const std::string& file = test.files.front();
  std::vector<int> list;
  try {
    list = parse_schedule(file, text);
  } catch (const std::invalid_argument& mistake) {
    return not_run(mistake.what());
  }
  if (list.empty()) return not_run(file + " holds no schedule yet");

  checker::Job follow = test.rules.job;
  follow.strategy = checker::Strategy::follow;
  follow.spurious = 0;
  follow.schedule = test.schedule_prefix;
  follow.schedule.insert(follow.schedule.end(), list.begin(), list.end());
  Result followed = runner.search(test, follow);
  if (!followed.trace) return followed;
  if (const int threads = std::ssize(followed.trace->threads); std::ranges::max(list) >= threads) {
    return not_run(fmt::format("{}: there is no thread {}; the last is thread {}", file,
                               std::ranges::max(list), threads - 1));
  }
  number_rows_as_written(*followed.trace, test.schedule_prefix, list);

  // The roles are swapped: the failure is the goal.
  if (followed.failure && followed.failure->kind == test.expected_failure) {
    followed.verdict = Verdict::verified;
    followed.reason = fmt::format("{} meets its goal: {}", file, what_happened(followed));
    followed.failure.reset();
  } else {
    followed.verdict = Verdict::bug;
    followed.failure = {
        "goal-missed",
        fmt::format("{} misses its goal. Instead, {}", file, what_happened(followed)), "", 0};
  }
  return followed;
}

}  // namespace lifeguard::course
