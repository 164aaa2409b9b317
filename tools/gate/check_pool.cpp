#include "tools/gate/check_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "checker/launch/cache.hpp"
#include "tools/gate/baseline.hpp"
#include "tools/gate/generated.hpp"
#include "tools/gate/pool_contract.hpp"
#include "tools/gate/queue_contract.hpp"
#include "tools/gate/summary.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

using report::Verdict;
using report::Waiver;
using Clock = std::chrono::steady_clock;

// Each is of the time that is left when its turn comes.
constexpr double first_glance_share = 0.5;
constexpr double first_samples_share = 0.4;
constexpr double named_proofs_share = 0.6;
constexpr double policies_after_a_failure_share = 0.2;
// Of the whole, even if the named scenarios have overrun it.
constexpr double generators_least_share = 0.1;

bool is_generator(const Search& search) {
  return search.clause->name == contract::generated_programs.name && search.program.empty();
}

void check_names(const PoolCheck& check) {
  for (const auto& names : {check.scenarios, check.skipped}) {
    for (const std::string& name : names) clause_named(check, name);
  }
  const std::vector<std::string> known = promise_names(check, Promises::every_one);
  for (const std::string& promise : check.promises) {
    if (std::ranges::count(known, promise) == 0) reject_name(check, "promise", promise, known);
  }
}

// A scenario is named by --scenario, or by the token of a failure in it.
PoolCheck with_promises_made_by_naming(PoolCheck check) {
  std::vector<std::string> names = check.saved_schedules;
  names.push_back(check.job.replay);
  for (std::string& token : names) token = token.substr(0, token.find('.'));
  std::erase(names, "children");  // It runs with or without its promise.
  std::ranges::copy(check.scenarios, std::back_inserter(names));
  for (const contract::Clause& clause : clauses_for(check)) {
    const contract::Policy& policy = clause.policy;
    if (!policy.made_by_naming.empty() && std::ranges::count(names, policy.made_by_naming) != 0)
      check.promises.emplace_back(policy.promise);
  }
  return check;
}

std::vector<Search> plan_searches(const PoolCheck& check) {
  std::vector<Search> searches;
  const auto add = [&searches](Search search, const std::string& suffix = "") {
    if (search.result.waiver == Waiver::none) {
      search.result = waived(Waiver::not_run, "the check ended before it");
    }
    search.result.name = std::string(search.clause->name) + suffix;
    search.result.description = search.clause->description;
    searches.push_back(std::move(search));
  };
  if (!check.job.replay.empty()) {
    add(search_from_token(check, check.job.replay));
    return searches;
  }
  for (const std::string& token : check.saved_schedules) {
    add(search_from_token(check, token), fmt::format(" (saved {})", searches.size() + 1));
  }
  const auto is_named = [&](std::string_view name) {
    return std::ranges::count(check.scenarios, name) != 0;
  };
  for (const contract::Clause& clause : clauses_for(check)) {
    Search search{&clause, check.workers, check.tasks};
    search.is_shown = is_named(clause.name) || (check.scenarios.empty() && !clause.on_request);
    const bool is_skipped = std::ranges::count(check.skipped, clause.name) != 0;
    const bool guides_generator =
        is_named(contract::generated_programs.name) && !clause.policy.promise.empty();
    if (is_skipped) search.result = waived(Waiver::skipped, "left out with --skip");
    if (search.is_shown || guides_generator) add(std::move(search));
  }
  return searches;
}

// What the named scenarios have shown so far.
struct Standing {
  const Search* failed = nullptr;
  contract::Lapses lapses{};
  contract::Lapses excused{};
  bool is_proved = true;
};

Standing standing_of(const std::vector<Search*>& named, const PoolCheck& check) {
  Standing standing{.lapses = {check.skipped.begin(), check.skipped.end()}};
  for (const Search* search : named) {
    const report::Result& result = search->result;
    if (result.failure && search->is_shown) return {.failed = search};
    const bool is_in_doubt = !search->clause->policy.promise.empty() && !shows_policy(result);
    if (result.failure || result.waiver == Waiver::not_offered || is_in_doubt) {
      standing.lapses.emplace(search->clause->name);
    }
    if (result.waiver == Waiver::not_offered) standing.excused.emplace(search->clause->name);
    if (result.waiver == Waiver::none && result.verdict != Verdict::verified)
      standing.is_proved = false;
  }
  return standing;
}

// Gives each shard whole scenarios, unless there are too few. Returns the check to search them
// with.
PoolCheck share_out(std::vector<Search*>& named, PoolCheck check) {
  checker::Job& job = check.job;
  if (std::ranges::count(named, true, &Search::is_shown) < job.shards) return check;
  int dealt = 0;
  for (Search* search : named)
    search->is_shown = search->is_shown && dealt++ % job.shards == job.shard - 1;
  // Every shard has to know the policies, which decide what programs are generated.
  std::erase_if(named, [](const Search* search) {
    return !search->is_shown && search->clause->policy.promise.empty();
  });
  job.shard = job.shards = 1;
  return check;
}

// Bugs are looked for everywhere before time goes into proofs: a glance at each named scenario,
// samples of generated programs, and then the proofs of both.
void run_all(std::vector<Search>& searches, const Contract& contract, const PoolCheck& check) {
  const Budget budget(check.job.budget_seconds, !check.is_budget_given, contract.probing_time);
  std::vector<Search*> named;
  Search* programs = nullptr;
  for (Search& search : searches) {
    if (search.result.waiver != Waiver::not_run) continue;
    is_generator(search) ? void(programs = &search) : named.push_back(&search);
  }
  const PoolCheck own_share = share_out(named, check);
  start_searches(named, contract, own_share,
                 programs ? budget.share_of_rest(first_glance_share) : budget);
  if (programs == nullptr) return deepen_searches(named, contract, own_share, budget);

  const Standing first = standing_of(named, check);
  std::optional<Generator> generator;
  if (!first.failed && budget.is_limited()) {
    generator.emplace(contract, first.lapses, first.excused, check);
    const bool fails = generator->sample(budget.share_of_rest(first_samples_share));
    // The program may have relied on a policy that a glance did not show to be missing.
    std::vector<Search*> unsure = named;
    std::erase_if(unsure,
                  [&](Search* each) { return fails && each->clause->policy.promise.empty(); });
    deepen_searches(
        unsure, contract, own_share,
        budget.share_of_rest(fails ? policies_after_a_failure_share : named_proofs_share));
  }

  const Standing last = standing_of(named, check);
  if (last.failed) {
    programs->result.reason = fmt::format("it waits until {} passes", last.failed->result.name);
    return;
  }
  if (!generator || last.lapses != first.lapses)
    generator.emplace(contract, last.lapses, last.excused, check);
  generator->finish(*programs, budget.rest_or_at_least(generators_least_share), last.is_proved);
}

std::string fingerprint_of(const Contract& contract, const PoolCheck& check) {
  std::string text = fmt::format("{} {} {} {} {} {} {} {}", contract.name, check.workers,
                                 check.tasks, check.calls, check.producers, check.consumers,
                                 check.job.spurious, fmt::join(check.promises, ","));
  for (const auto& [key, value] : contract.executable.settings) text += key + value;
  for (const auto& file : check.files) text += support::read_file(file);
  return checker::digest(text);
}

}  // namespace

Contract contract_for(const PoolCheck& given) {
  check_names(given);
  const PoolCheck check = with_promises_made_by_naming(given);
  const auto probed = [&](const auto& built, auto contract_of) {
    const Clock::time_point start = Clock::now();
    Contract found = contract_of(built, check);
    if (!built.inferred_flags.empty()) {
      found.detected.push_back(fmt::format("Headers: {}", fmt::join(built.inferred_flags, " ")));
    }
    std::ranges::copy(check.promises, std::back_inserter(found.promises));
    found.probing_time = Clock::now() - start;
    return found;
  };
  return check.queue.empty() ? probed(build_pool(check), pool_contract)
                             : probed(build_queue(check), queue_contract);
}

report::Result check_pool(const PoolCheck& check) { return check_pool(check, contract_for(check)); }

report::Result check_pool(PoolCheck check, const Contract& contract) {
  check.promises = contract.promises;
  std::vector<Search> searches = plan_searches(check);
  const Clock::time_point start = Clock::now() - contract.probing_time;
  try {
    run_all(searches, contract, check);
  } catch (const support::Interrupted&) {
    // What has been searched so far is still reported.
  }

  report::Result whole;
  whole.search_seconds = std::chrono::duration<double>(Clock::now() - start).count();
  whole.name = contract.name;
  whole.detected = contract.detected;
  whole.seed = check.job.seed;
  whole.spurious = check.job.spurious;
  whole.shard = check.job.shard;
  whole.shards = check.job.shards;
  whole.interrupted = support::interrupted();
  whole.fingerprint = fingerprint_of(contract, check);
  if (check.baseline && check.job.replay.empty()) {
    whole.scenarios.push_back(compare_calls(*check.baseline, contract.calls));
  }
  for (Search& search : searches) {
    if (search.is_shown) whole.scenarios.push_back(std::move(search.result));
  }
  sum_up(whole);
  for (const Search& search : searches) {
    if (whole.verdict == Verdict::no_bug_found && !search.shortfall.empty())
      whole.reason += "; " + search.shortfall;
  }
  if (whole.shards > 1 && whole.verdict == Verdict::verified) {
    whole.verdict = Verdict::no_bug_found;
    whole.reason = "this shard is complete; merge all the shards' reports for a verdict";
  }
  if (!check.job.replay.empty() && whole.verdict == Verdict::error) {
    throw support::UserError(whole.reason);
  }
  return whole;
}

void precompile_contract(const PoolCheck& check) {
  Paths sources =
      check.queue.empty() ? pool_contract_sources(check.files) : Paths{queue_contract_source()};
  std::ranges::remove_copy_if(check.files, std::back_inserter(sources), is_header);
  for (const auto& source : sources) {
    try {
      compile_with(check, {}, {source}, {});
    } catch (const support::CompileError&) {
      continue;  // Alone it does not link.
    }
  }
}

Baseline record_baseline(PoolCheck check) {
  const Contract contract = contract_for(check);
  for (const contract::Clause& clause : clauses_for(check)) {
    if (!clause.policy.promise.empty()) check.scenarios.emplace_back(clause.name);
  }
  const report::Result result = check_pool(check, contract);
  if (result.interrupted) throw support::Interrupted();
  if (result.verdict != Verdict::verified && result.verdict != Verdict::no_bug_found) {
    throw support::UserError(fmt::format("{} must pass `lifeguard check` first: {}", result.name,
                                         result.failure ? result.failure->message : result.reason));
  }
  Baseline baseline{.calls = contract.calls, .promises = promise_names(check, Promises::every_one)};
  std::erase_if(baseline.promises, [&](const std::string& promise) {
    const auto is_ever = [&](Waiver waiver) {
      return std::ranges::any_of(result.scenarios, [&](const report::Result& scenario) {
        return scenario.waiver == waiver &&
               clause_named(check, scenario.name).policy.promise == promise;
      });
    };
    return is_ever(Waiver::not_offered) || !is_ever(Waiver::none);
  });
  return baseline;
}

std::vector<std::string> scenario_names(const PoolCheck& check) {
  std::vector<std::string> names;
  for (const contract::Clause& clause : clauses_for(check)) names.emplace_back(clause.name);
  return names;
}

std::vector<std::string> promise_names(const PoolCheck& check, Promises which) {
  std::vector<std::string> names;
  for (const contract::Clause& clause : clauses_for(check)) {
    if (which == Promises::all && !clause.policy.is_among_all) continue;
    const std::string_view promise = clause.policy.promise;
    if (!promise.empty() && std::ranges::count(names, promise) == 0) names.emplace_back(promise);
  }
  return names;
}

}  // namespace lifeguard::gate
