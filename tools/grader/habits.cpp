#include "tools/grader/habits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <tuple>

#include "tools/grader/steps.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::course {
namespace {

using report::Result;
using report::Step;

constexpr int threads_tried = 8;
constexpr int short_turn = 60;
constexpr int long_turn = 5 * short_turn;
constexpr int suspicious_repeats = 6;
// Not the full 5: a long schedule has its middle left out.
constexpr int growth_of_a_spin = 2;

// Who is made to wait: the test's own thread, or the threads that it starts.
enum class Waiter { main, others };

checker::Job probe(checker::Job job, Waiter waiter, int turn) {
  job.strategy = checker::Strategy::follow;
  job.horizon_seconds = std::numeric_limits<int>::max();  // A slow poll is a poll.
  const std::vector<int> turns_of_main =
      waiter == Waiter::main ? std::vector{turn, turn} : std::vector{1, 1, 1, 1, 2, 4, 8, 16};
  for (const int steps_of_main : turns_of_main) {
    job.schedule.insert(job.schedule.end(), steps_of_main, 0);
    for (int thread = 1; thread < threads_tried; ++thread)
      job.schedule.insert(job.schedule.end(), turn, thread);
  }
  return job;
}

bool forbids(const RubricTest& test, const char* habit) {
  return std::ranges::count(test.rules.forbidden, habit) != 0;
}

struct Repeat {
  int count = 0;
  std::size_t first_step = 0;
};

// The submission's line that one thread runs most often.
Repeat most_repeated(const Result& run, const Stage& stage) {
  if (!run.trace) return {};
  std::map<std::tuple<int, std::string, int, std::string>, Repeat> repeats;
  Repeat most;
  for (std::size_t i = 0; i < run.trace->steps.size(); ++i) {
    const Step& step = run.trace->steps[i];
    if (!stage.is_submitted(step.source.file)) continue;
    Repeat& repeat =
        repeats
            .try_emplace({step.thread, step.source.file, step.source.line, step.action},
                         Repeat{0, i})
            .first->second;
    repeat.count += rounds_of(step);
    if (repeat.count > most.count) most = repeat;
  }
  return most;
}

// The execution up to the end of the step's turn, with the step marked.
Result failure_at(Result run, std::size_t index, std::string kind, std::string message) {
  constexpr std::size_t steps_shown_after = 8;
  std::vector<Step>& steps = run.trace->steps;
  std::size_t end = index + 1;
  while (end < std::min(steps.size(), index + steps_shown_after) &&
         steps[end].thread == steps[index].thread)
    ++end;
  steps.resize(end);
  for (Step& step : steps) {
    step.fatal = false;
    step.essential = synchronises(step);
  }
  steps[index].fatal = steps[index].essential = true;
  run.trace->waits.clear();
  run.verdict = report::Verdict::bug;
  run.reason.clear();
  run.failure = {std::move(kind), std::move(message), "", 1};
  return run;
}

Result spin_failure(const Result& run, std::size_t index, const Stage& stage) {
  const Step& step = run.trace->steps[index];
  const bool polls = std::ranges::any_of(run.trace->steps, [&](const Step& other) {
    return other.thread == step.thread && stage.is_submitted(other.source.file) &&
           (other.action == "sleep" || other.action == "timeout");
  });
  return failure_at(
      run, index, polls ? "polling" : "busy-waiting",
      fmt::format("{} {} at {} for as long as it has to wait: it should block until it is woken",
                  run.trace->threads.at(step.thread), polls ? "keeps waking up to look" : "spins",
                  report::short_location(step.source)));
}

std::optional<Result> seq_cst_failure(const Result& run, const Stage& stage) {
  if (!run.trace) return std::nullopt;
  const auto step = std::ranges::find_if(run.trace->steps, [&](const Step& each) {
    const bool is_own_operation = each.action != "lock" && each.action != "unlock";
    return each.order == "seq_cst" && is_own_operation && stage.is_submitted(each.source.file);
  });
  if (step == run.trace->steps.end()) return std::nullopt;
  return failure_at(
      run, step - run.trace->steps.begin(), "seq-cst",
      fmt::format(
          "'{}' at {} is seq_cst, as is any atomic operation that names no order: use a weaker one",
          step->text, report::short_location(step->source)));
}

// Whether longer turns make a longer execution. It takes a tenth of the time that a trace does.
bool fills_its_turn(TestRunner& runner, const RubricTest& test, checker::Job job, Waiter waiter) {
  job.explain = false;
  const std::uint64_t steps = runner.search(test, probe(job, waiter, long_turn)).states;
  return steps >= long_turn && steps != runner.search(test, probe(job, waiter, short_turn)).states;
}

}  // namespace

std::vector<Result> find_forbidden_habits(TestRunner& runner, const RubricTest& test,
                                          const checker::Job& job) {
  std::vector<Result> found;
  const auto note = [&](const Result& habit) {
    const auto is_same = [&](const Result& known) {
      return known.failure->kind == habit.failure->kind;
    };
    if (forbids(test, habit.failure->kind.c_str()) && std::ranges::none_of(found, is_same))
      found.push_back(habit);
  };
  for (const Waiter waiter : {Waiter::others, Waiter::main}) {
    const bool may_spin = (forbids(test, "busy-waiting") || forbids(test, "polling")) &&
                          fills_its_turn(runner, test, job, waiter);
    if (!may_spin && !forbids(test, "seq-cst")) continue;
    const Result run = runner.search(test, probe(job, waiter, short_turn));
    if (const auto failure = seq_cst_failure(run, runner.stage())) note(*failure);
    const Repeat repeat = most_repeated(run, runner.stage());
    if (!may_spin || repeat.count < suspicious_repeats) continue;
    const Result longer = runner.search(test, probe(job, waiter, long_turn));
    if (most_repeated(longer, runner.stage()).count < growth_of_a_spin * repeat.count) continue;
    note(spin_failure(run, repeat.first_step, runner.stage()));
  }
  return found;
}

}  // namespace lifeguard::course
