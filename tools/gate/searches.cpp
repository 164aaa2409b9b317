#include "tools/gate/searches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <sstream>
#include <utility>

#include "tools/gate/source_text.hpp"
#include "tools/support/errors.hpp"

namespace lifeguard::gate {
namespace {

using report::Verdict;
using report::Waiver;

constexpr double glance_seconds = 0.08;
// A search starts afresh, so it is repeated only with this many times more time.
constexpr double worthwhile_growth = 1.5;
constexpr double most_overrun = 3;
constexpr double shortest_worthwhile_seconds = 0.01;
constexpr std::uint64_t executions_to_show_policy = 200;
constexpr int executions_to_show_a_spin = 4;
// One fault often fails many scenarios, and each then looks behind it.
constexpr int most_sharing_further_steps = 10;

// The contracts' own variables race only where the subject has failed to order them.
void put_in_contract_words(report::Failure& failure) {
  const auto is_race_on = [&failure](const char* variable) {
    return failure.kind == "data-race" && failure.message.find(variable) != std::string::npos;
  };
  if (is_race_on("task_records_[")) {
    failure.message.insert(0,
                           "the pool does not order a task after its submit, or before the wait or "
                           "shutdown that should cover it: ");
  } else if (is_race_on("item_payloads_[")) {
    failure.message.insert(0, "a pop does not see what was written before the push: ");
  }
}

// Empty unless the program is a tour's.
std::string use_in(const std::string& program, const Contract& contract) {
  for (const contract::Tour& tour : contract.tours) {
    if (std::ranges::count(tour.programs, program) != 0) return tour.use + ", ";
  }
  return "";
}

report::Result not_offered(const contract::Policy& policy, std::string_view failure_kind = "any") {
  const std::string_view words = policy.words_for(failure_kind);
  report::Result result =
      waived(Waiver::not_offered, fmt::format("it {} (--promise {})", words, policy.promise));
  result.policy = words;
  return result;
}

bool is_unfinished(const report::Result& result) {
  return result.verdict == Verdict::no_bug_found && result.waiver == Waiver::none &&
         !result.shard_complete;
}

class Runner {
 public:
  Runner(std::vector<Search*> searches, const Contract& contract, const PoolCheck& check,
         const Budget& budget)
      : contract_(contract), check_(check), budget_(budget), open_(std::move(searches)) {}

  void deepen() {
    const auto failed = [](const Search* search) {
      return search->is_shown && search->result.verdict == Verdict::bug;
    };
    while (std::ranges::none_of(open_, failed) && keep_unfinished()) run_round(budget_.left());
  }

  void start() {
    run_round(open_.size() > 1 ? glance_seconds : budget_.left());
    if (!budget_.is_limited()) return;
    // However busy the machine is, a report must name the subject's policies.
    for (Search* search : open_) {
      if (search->clause->policy.promise.empty() || shows_policy(search->result)) continue;
      checker::Job job = check_.job;
      job.budget_seconds = 0;
      job.executions = executions_to_show_policy;
      if (job.replay.empty()) advance(*search, job);
    }
  }

 private:
  // Keeps as many as can each have a longer search than before, the earlier ones first.
  bool keep_unfinished() {
    std::erase_if(open_, [this](const Search* search) {
      const report::Result& result = search->result;
      const bool had_its_executions =
          check_.job.executions != 0 && result.executions >= check_.job.executions;
      const bool ran_out_of_time =
          result.search_seconds * check_.job.jobs >= search->core_seconds / 2;
      return !is_unfinished(result) || had_its_executions || !ran_out_of_time;
    });
    const double core_seconds = budget_.left() * check_.job.jobs;
    while (!open_.empty() &&
           core_seconds / open_.size() < worthwhile_growth * open_.back()->core_seconds) {
      open_.pop_back();
    }
    return !open_.empty() && !support::interrupted();
  }

  // Time that one search leaves goes to those that start after it. Most need far less than an equal
  // share, and one that is cut off starts afresh, so each may overrun until some have been cut off.
  void run_round(double longest_slice) {
    const int count = static_cast<int>(open_.size());
    const int lanes = std::clamp(count, 1, check_.job.jobs);
    std::atomic<int> cut_off = 0;
    support::in_parallel(open_.size(), lanes, [&](std::size_t index) {
      checker::Job job = check_.job;
      job.jobs = check_.job.jobs / lanes;
      job.further_steps /= std::min(count, most_sharing_further_steps);
      job.memory_megabytes = std::max<std::uint64_t>(1, job.memory_megabytes / lanes);
      const std::unique_lock terminal(terminal_, std::try_to_lock);
      job.progress = job.progress && terminal.owns_lock();
      Search& search = *open_[index];
      if (budget_.is_limited()) {
        double turns = std::max(1.0, static_cast<double>(count - index) / lanes);
        if (cut_off == 0) turns = std::max(turns / most_overrun, std::min(turns, 1.5));
        const double slice = std::min(budget_.left() / turns, longest_slice);
        job.budget_seconds = budget_.wall_seconds_for(slice);
        search.core_seconds = std::max(slice, shortest_worthwhile_seconds) * job.jobs;
        job.seed += search.result.executions;  // The last round's samples are not drawn again.
      }
      advance(search, job);
      if (is_unfinished(search.result)) ++cut_off;
    });
  }

  void advance(Search& search, checker::Job job) const {
    report::Result& result = search.result;
    if (support::interrupted()) return;
    const report::Result before = result;
    const contract::Scenario scenario = scenario_of(search);
    job.replay = std::exchange(search.schedule, "");
    if (scenario.is_lacking) {
      result = not_offered(search.clause->policy);
    } else if (scenario.programs.empty()) {
      result = waived(Waiver::skipped, scenario.skipped);
    } else {
      search_once(search, scenario.programs, job);
      // Once the code is mended, a saved schedule passes or no longer fits. Its scenario remains.
      if (!job.replay.empty() && check_.job.replay.empty() && result.verdict != Verdict::bug) {
        job.replay.clear();
        search.choices = 0;
        search_once(search, scenario.programs, job);
      }
    }
    result.name = before.name;
    result.description = before.description;
    result.executions += before.executions;
    result.search_seconds += before.search_seconds;
    if (result.verdict == Verdict::no_bug_found && result.waiver == Waiver::none &&
        result.executions == 0) {
      result = before;
    }
  }

  [[nodiscard]] contract::Scenario scenario_of(const Search& search) const {
    if (search.program.empty()) {
      return contract_.scenario(search.clause->name, search.workers, search.tasks);
    }
    if (contract_.can_run(search.program)) return {{search.program}};
    return {.skipped = "the saved program makes a call that is no longer there"};
  }

  void search_once(Search& search, const Programs& programs, checker::Job job) const {
    const contract::Clause& clause = *search.clause;
    const contract::Policy& policy = clause.policy;
    Executable executable = contract_.executable;
    if (search.choices != 0) executable.settings["choices"] = std::to_string(search.choices);
    // Explaining takes time, and nobody reads the schedule of what was never promised.
    const bool may_be_excused = !policy.failures.empty() &&
                                std::ranges::count(check_.promises, policy.promise) == 0 &&
                                job.strategy != checker::Strategy::follow;
    if (may_be_excused && policy.failures == "nested-deadlock" &&
        probe(executable, programs, executions_to_show_a_spin).is_endless) {
      search.result = not_offered(policy);
      return;
    }
    const bool explain = job.explain && search.is_shown;
    job.explain = explain && !may_be_excused;
    report::Result result = executable.search(programs, job);
    if (result.failure && is_excused(clause, result.failure->kind, check_.promises)) {
      search.result = policy.promise.empty() ? waived(Waiver::skipped, result.failure->message)
                                             : not_offered(policy, result.failure->kind);
      return;
    }
    if (result.failure && explain && !job.explain) {
      job.explain = true;
      // The search repeats itself, and must get as far as it did.
      job.budget_seconds *= 2;
      report::Result explained = executable.search(programs, job);
      if (explained.failure) result = std::move(explained);
    }
    std::erase_if(result.further_findings, [&](const report::Finding& finding) {
      return is_excused(clause, finding.failure.kind, check_.promises);
    });
    if (!job.keep_going) result.outcomes.clear();
    search.result = std::move(result);
    describe_failure(search, programs, contract_, job);
  }

  const Contract& contract_;
  const PoolCheck& check_;
  const Budget& budget_;
  std::vector<Search*> open_;
  std::mutex terminal_;  // One search at a time shows its progress.
};

}  // namespace

report::Result waived(Waiver waiver, std::string reason) {
  report::Result result;
  result.verdict = Verdict::no_bug_found;
  result.waiver = waiver;
  result.reason = std::move(reason);
  return result;
}

bool shows_policy(const report::Result& result) {
  if (result.waiver != Waiver::none) return result.waiver != Waiver::not_run;
  return result.verdict != Verdict::no_bug_found || result.executions >= executions_to_show_policy;
}

Search search_from_token(const PoolCheck& check, const std::string& token) {
  std::istringstream parts(token);
  std::string name;
  Search search;
  char first_dot = 0;
  char second_dot = 0;
  std::getline(parts, name, '.') >> search.workers >> first_dot >> search.tasks >> second_dot >>
      search.schedule;
  std::istringstream generated(name);
  std::getline(std::getline(generated, name, '='), search.program, '=') >> search.choices;
  const bool in_range = search.workers >= 1 && search.workers <= most_workers &&
                        search.tasks >= 1 && search.tasks <= most_tasks;
  const bool has_program = !search.program.empty() && search.choices >= 1;
  if (!parts || first_dot != '.' || second_dot != '.' || !in_range ||
      has_program != (name == contract::generated_programs.name)) {
    throw support::UserError(
        fmt::format("'{}' is not a token that `lifeguard check` printed", token));
  }
  search.clause = &clause_named(check, name);
  return search;
}

std::string token_of(const Search& search, const std::string& schedule) {
  const std::string program =
      search.program.empty()
          ? ""
          : fmt::format("={}={}", search.program, std::max<std::size_t>(search.choices, 1));
  return fmt::format("{}{}.{}.{}.{}", search.clause->name, program, search.workers, search.tasks,
                     schedule);
}

void start_searches(const std::vector<Search*>& searches, const Contract& contract,
                    const PoolCheck& check, const Budget& budget) {
  Runner(searches, contract, check, budget).start();
}

void deepen_searches(const std::vector<Search*>& searches, const Contract& contract,
                     const PoolCheck& check, const Budget& budget) {
  if (budget.is_limited()) Runner(searches, contract, check, budget).deepen();
}

void describe_failure(Search& search, const Programs& programs, const Contract& contract,
                      const checker::Job& job) {
  const auto describe = [&](report::Failure& failure, std::string& replay,
                            const std::optional<report::Trace>& trace) {
    put_in_contract_words(failure);
    failure.message.insert(0, use_in(search.program, contract));
    if (replay.empty()) return;
    if (job.explain && !support::interrupted()) {
      const std::size_t index = contract.executable.program_of(programs, replay, job);
      failure.program = contract.source_code(programs[index], failure.kind);
      const bool times_out =
          trace && std::ranges::count(trace->steps, "timeout", &report::Step::action) != 0;
      if (times_out) failure.program = with_idling(failure.program);
    }
    replay = token_of(search, replay);
  };
  report::Result& result = search.result;
  if (result.failure) describe(*result.failure, result.replay, result.trace);
  for (auto& [failure, replay, trace] : result.further_findings) describe(failure, replay, trace);
}

}  // namespace lifeguard::gate
