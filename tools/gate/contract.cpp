#include "tools/gate/contract.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "checker/launch/launch.hpp"
#include "models/contract/catalogue.hpp"
#include "models/contract/program.hpp"
#include "models/queues/catalogue.hpp"
#include "tools/gate/source_text.hpp"
#include "tools/report/terminal.hpp"
#include "tools/support/suggest.hpp"

namespace lifeguard::gate {
namespace {

constexpr std::size_t longest_word = 100'000;  // Linux passes none longer than 128 KB.
constexpr double seconds_for_one_execution = 30;
constexpr std::size_t least_steps_of_a_probe = 40'000;
constexpr std::uint64_t executions_to_learn = 8;
constexpr std::size_t steps_for_each_call = 100;
constexpr std::string_view bug_prefix = "bug:";

void add_words(std::string_view program, std::vector<std::string>& words) {
  for (const char* prefix = ""; !program.empty(); prefix = "+") {
    const std::size_t length =
        std::min(program.find_first_not_of("0123456789", longest_word), program.size());
    words.push_back(prefix + std::string(program.substr(0, length)));
    program.remove_prefix(length);
  }
}

}  // namespace

report::Result Executable::search(const Programs& programs, const checker::Job& job) const {
  std::vector<std::string> words;
  for (const auto& [key, value] : settings) words.push_back(fmt::format("{}={}", key, value));
  for (const std::string& program : programs) add_words(program, words);
  // A short slice of a busy machine may end no execution, which says nothing about the subject.
  for (checker::Job attempt = job;; attempt.budget_seconds *= 4) {
    report::Result result =
        series ? series->search(attempt, words) : checker::search(path, attempt, words, limits);
    const bool was_cut_short = attempt.budget_seconds > 0 &&
                               attempt.budget_seconds < seconds_for_one_execution &&
                               result.out_of_budget;
    if (!was_cut_short) return result;
  }
}

Executable Executable::with(Settings changes) const {
  changes.insert(settings.begin(), settings.end());
  return {path, changes, limits, series};
}

std::size_t Executable::program_of(const Programs& programs, const std::string& schedule,
                                   checker::Job job) const {
  job.replay = schedule;
  job.explain = false;
  const auto passes_up_to = [&](std::size_t last) {
    Programs first(programs.begin(), programs.begin() + last + 1);
    first.resize(programs.size(), "-");
    return search(first, job).verdict != report::Verdict::bug;
  };
  std::vector<std::size_t> indices(programs.size() - 1);
  std::iota(indices.begin(), indices.end(), 0);
  return std::ranges::partition_point(indices, passes_up_to) - indices.begin();
}

Executable executable_at(const std::filesystem::path& path, const PoolCheck& check) {
  Executable executable{.path = path, .limits = check.search_limits};
  if (check.is_one_of_many)
    executable.series = std::make_shared<checker::SearchSeries>(path, check.search_limits);
  return executable;
}

checker::Job probing_job(const Programs& programs) {
  checker::Job job;
  job.explain = false;
  job.most_steps = least_steps_of_a_probe;
  for (const std::string& program : programs)
    job.most_steps += steps_for_each_call * contract::steps_of<contract::Op>(program).size();
  return job;
}

Endings probe(const Executable& executable, const Programs& programs, int executions) {
  checker::Job job = probing_job(programs);
  job.strategy = checker::Strategy::sample;
  job.executions = executions;
  job.keep_going = true;
  report::Result result = executable.search(programs, job);
  // The checker gives an execution up, and counts it, when it finds that its model must grow.
  while (result.out_of_budget && job.executions < executions_to_learn) {
    job.executions *= 2;
    result = executable.search(programs, job);
  }
  Endings endings;
  std::uint64_t failed = 0;
  std::uint64_t commonest = 0;
  for (const auto& [outcome, count] : result.outcomes) {
    if (outcome.starts_with(bug_prefix)) {
      endings.failures.insert(outcome.substr(bug_prefix.size()));
      failed += count;
    } else if (!outcome.empty() && count > commonest) {
      commonest = count;
      endings.outcome = outcome;
    }
  }
  endings.is_endless = result.reason.ends_with(checker::endless_loop_advice);
  if (result.verdict == report::Verdict::unsupported && !endings.is_endless)
    endings.unsupported = result.reason;
  endings.some_passed = failed + (endings.is_endless ? 1 : 0) < result.executions;
  return endings;
}

std::string outcome_of(const Executable& executable, const Programs& programs) {
  const std::string first = probe(executable, programs, 1).outcome;
  return first.empty() ? probe(executable, programs).outcome : first;
}

std::map<std::string, std::vector<std::string>> facts_of(const Executable& executable) {
  std::map<std::string, std::vector<std::string>> facts;
  std::istringstream lines(outcome_of(executable, {}));
  for (std::string key, value; std::getline(lines, key, '=') && std::getline(lines, value);) {
    facts[key].push_back(value);
  }
  return facts;
}

void note_calls_not_made(const std::vector<Declaration>& functions, const std::string& used,
                         Contract& contract) {
  std::vector<std::string> names;
  for (const Declaration& function : functions) {
    const std::string& name = function.name;
    const bool is_of_interest = function.kind == Declaration::Kind::function &&
                                function.is_public && !function.is_query &&
                                !name.starts_with("operator");
    if (is_of_interest && with_word(used, name, "") == used &&
        std::ranges::count(contract.tours, name, &contract::Tour::call) == 0 &&
        std::ranges::count(names, name + "()") == 0)
      names.push_back(name + "()");
  }
  if (names.empty()) return;
  contract.detected.push_back(fmt::format("{}{}", report::not_called, fmt::join(names, ", ")));
}

std::span<const contract::Clause> clauses_for(const PoolCheck& check) {
  if (check.queue.empty()) return contract::catalogue;
  return queues::catalogue;
}

const contract::Clause& clause_named(const PoolCheck& check, std::string_view name) {
  const std::span clauses = clauses_for(check);
  const auto clause = std::ranges::find(clauses, name, &contract::Clause::name);
  if (clause != clauses.end()) return *clause;
  reject_name(check, "scenario", std::string(name), scenario_names(check));
}

void reject_name(const PoolCheck& check, const char* what, const std::string& name,
                 const std::vector<std::string>& known) {
  const std::string hint = support::did_you_mean(name, known);
  throw support::UserError(
      fmt::format("there is no {} '{}'{}{}", what, name, check.queue.empty() ? "" : " for a queue",
                  hint.empty() ? fmt::format("; there are {}", fmt::join(known, ", ")) : hint));
}

bool is_listed(std::string_view kind, std::string_view kinds) {
  return fmt::format(" {} ", kinds).find(fmt::format(" {} ", kind)) != std::string::npos;
}

bool is_excused(const contract::Clause& clause, std::string_view failure_kind,
                const std::vector<std::string>& promises) {
  const std::string_view promise = clause.policy.promise;
  const std::string_view failures = clause.policy.failures;
  if (failures.empty() || std::ranges::count(promises, promise) != 0) return false;
  const bool all_but = failures.starts_with('!');
  return all_but != is_listed(failure_kind, failures.substr(all_but ? 1 : 0));
}

}  // namespace lifeguard::gate
