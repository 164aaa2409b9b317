#include "tools/project/suite.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "checker/base/instrumentation.hpp"
#include "checker/launch/binary.hpp"
#include "checker/launch/cache.hpp"
#include "tools/project/cases.hpp"
#include "tools/project/check_case.hpp"
#include "tools/project/long_test.hpp"
#include "tools/project/runner.hpp"
#include "tools/project/script.hpp"
#include "tools/report/merge.hpp"

namespace lifeguard::project {
namespace {

struct Case {
  const Test* whole;
  Test test;
  std::optional<report::Result> result{};
};

// Two programs may hold cases of one name, as when they test a static and a shared library.
void make_names_distinct(std::vector<Case>& cases) {
  std::map<std::string, std::set<const Test*>> holders;
  for (const Case& each : cases) holders[each.test.name].insert(each.whole);
  std::map<std::string, int> seen;
  for (Case& each : cases) {
    std::string& name = each.test.name;
    if (holders[name].size() > 1 && name != each.whole->name)
      name.insert(0, each.whole->name + "/");
    if (const int count = ++seen[name]; count > 1) name += fmt::format(" #{}", count);
  }
}

std::vector<Case> chosen_cases(const std::vector<Test>& tests, const SuiteOptions& options) {
  std::vector<std::vector<Test>> split(tests.size());
  support::in_parallel(tests.size(), options.job.jobs, [&](std::size_t index) {
    if (!tests[index].is_chosen) return;
    split[index] = starts_by(tests[index]);
    if (split[index].empty()) split[index] = cases_of(tests[index]);
  });
  std::vector<Case> cases;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    for (Test& test : split[index]) cases.push_back({&tests[index], std::move(test)});
  }
  if (cases.empty())
    throw support::UserError(
        "ctest lists no test: is there an option that switches them on? Or name a program with "
        "--target");
  make_names_distinct(cases);
  const RE2 include(options.include);
  const RE2 exclude(options.exclude);
  const std::string& token = options.job.replay;
  std::erase_if(cases, [&](const Case& each) {
    const auto matches = [&](const RE2& pattern) {
      return RE2::PartialMatch(each.test.name, pattern) ||
             RE2::PartialMatch(each.whole->name, pattern);
    };
    if (!token.empty()) return !is_token_for(token, each.test.name);
    if (!options.exclude.empty() && matches(exclude)) return true;
    // The cases of a program that does not build are unknown, so any of them might match.
    return !matches(include) && !(each.test.name.find("_NOT_BUILT") != std::string::npos);
  });
  if (!cases.empty()) return cases;
  const auto broken =
      std::ranges::find_if(tests, [](const Test& test) { return !test.obstacle.empty(); });
  throw support::UserError(fmt::format(
      "{}{}", token.empty() ? "no test's name matches" : "the token is for no test of this project",
      broken == tests.end() ? "" : ", but " + broken->obstacle));
}

// Shards share out the same work only if all of this is the same.
std::string fingerprint_of(const std::vector<Case>& cases, const checker::Job& job) {
  std::string identity = checker::rules_identity(job);
  std::set<std::string> programs;
  for (const Case& each : cases) {
    identity += '\0' + each.test.name;
    if (!programs.insert(each.test.program).second) continue;
    identity += checker::digest(
        checker::section_of(each.test.program, checker::instrumented_code_section).value_or(""));
  }
  return checker::digest(identity);
}

// A search changes no file, so cases may go in any order and at once. What really runs goes first,
// and alone: scripts, and the tests that others depend on.
class SuiteRunner {
 public:
  SuiteRunner(const std::vector<Test>& tests, std::vector<Case>& cases, const SuiteOptions& options)
      : tests_(tests), cases_(cases), options_(options) {}

  void run() {
    std::vector<Case*> searches;
    for (Case& each : cases_) {
      if (each.test.is_disabled || !each.test.fixtures_cleaned.empty()) continue;
      prepare_for(*each.whole);
      if (is_script(each.test)) settle(*each.whole);
    }
    for (Case& each : cases_) {
      if (!each.result && each.test.fixtures_cleaned.empty()) searches.push_back(&each);
    }
    check_all(searches);
    for (const Test& test : tests_) {
      const auto is_used = [&](const std::string& fixture) { return fixtures_.contains(fixture); };
      const bool is_chosen = std::ranges::count(cases_, &test, &Case::whole) != 0;
      if (!test.fixtures_cleaned.empty() &&
          (is_chosen || std::ranges::any_of(test.fixtures_cleaned, is_used)))
        settle(test);
    }
  }

 private:
  static bool is_script(const Test& test) {
    return test.obstacle.empty() && !is_instrumented(test.program);
  }

  void prepare_for(const Test& test) {
    fixtures_.insert(test.fixtures_required.begin(), test.fixtures_required.end());
    for (const std::string& name : test.prerequisites) {
      const auto before = std::ranges::find(tests_, name, &Test::name);
      if (before == tests_.end()) continue;
      const std::string& complaint = settle(*before);
      if (!complaint.empty() && !test.fixtures_required.empty())
        unmet_[&test] = fmt::format("it needs {}, which fails: {}", name, complaint);
    }
  }

  // Checks the test if it is chosen, and leaves its effects on the disk. Returns what is wrong.
  const std::string& settle(const Test& test) {
    const auto [settled, is_new] = complaints_.try_emplace(&test);
    if (!is_new) return settled->second;
    prepare_for(test);
    std::vector<Case*> own;
    for (Case& each : cases_) {
      if (each.whole == &test && !each.result) own.push_back(&each);
    }
    check_all(own);
    if (test.is_disabled) return settled->second;
    if (own.empty() || !is_script(test)) {
      settled->second = run_for_real(test);
    } else if (own[0]->result->verdict == report::Verdict::error) {
      settled->second = own[0]->result->reason;
    }
    return settled->second;
  }

  void check_all(const std::vector<Case*>& cases) {
    checker::Job job = options_.job;
    const int lanes = std::clamp<int>(cases.size(), 1, job.jobs);
    job.jobs /= lanes;
    job.shard = job.shards = 1;
    job.progress = job.progress && lanes == 1;
    job.replay = without_label(job.replay);
    support::in_parallel(cases.size(), lanes, [&](std::size_t index) {
      Case& each = *cases[index];
      report::Result result = check(each, job);
      result.name = each.test.name;
      label_tokens(result, result.name);
      const std::lock_guard lock(reporting_);
      options_.on_result(each.result.emplace(std::move(result)), cases_.size());
    });
  }

  report::Result check(const Case& each, const checker::Job& job) const {
    const Test& test = each.test;
    if (test.is_disabled) return skipped("it is disabled");
    if (test.known_result) return *test.known_result;
    if (!test.obstacle.empty()) return without_search(report::Verdict::error, test.obstacle);
    if (unmet_.contains(each.whole))
      return without_search(report::Verdict::error, unmet_.at(each.whole));
    try {
      return is_script(test) ? check_script(test, job) : check_however_long(test, job);
    } catch (const support::UserError& error) {
      return without_search(report::Verdict::error, error.what());
    }
  }

  const std::vector<Test>& tests_;
  std::vector<Case>& cases_;
  const SuiteOptions& options_;
  std::map<const Test*, std::string> complaints_;  // Of the tests that have really run.
  std::map<const Test*, std::string> unmet_;
  std::set<std::string> fixtures_;
  std::mutex reporting_;
};

}  // namespace

void validate(const SuiteOptions& options) {
  for (const std::string& pattern : {options.include, options.exclude}) {
    if (const RE2 parsed(pattern, RE2::Quiet); !parsed.ok()) {
      throw support::UserError(
          fmt::format("'{}' is not a regular expression: {}", pattern, parsed.error()));
    }
  }
}

report::Result check_suite(const std::vector<Test>& tests, const SuiteOptions& options) {
  const checker::Job& job = options.job;
  std::vector<Case> cases = chosen_cases(tests, options);
  report::Result whole;
  if (job.shards > 1) whole.fingerprint = fingerprint_of(cases, job);
  int index = 0;
  std::erase_if(cases, [&](const Case&) { return index++ % job.shards != job.shard - 1; });
  try {
    SuiteRunner(tests, cases, options).run();
  } catch (const support::Interrupted&) {
    whole.interrupted = true;
  }
  for (Case& each : cases) {
    report::Result& scenario =
        whole.scenarios.emplace_back(each.result.value_or(skipped("the run was interrupted")));
    scenario.name = each.test.name;
    if (!each.result) scenario.waiver = report::Waiver::not_run;
    for (std::string& note : std::exchange(scenario.detected, {})) {
      if (std::ranges::count(whole.detected, note) == 0) whole.detected.push_back(std::move(note));
    }
  }
  whole.seed = job.seed;
  whole.spurious = job.spurious;
  whole.faults = job.faults;
  whole.fair_clock = job.fair_clock;
  whole.memory_model = checker::memory_model_names.at(static_cast<std::size_t>(job.memory_model));
  whole.shard = job.shard;
  whole.shards = job.shards;
  whole.shares_scenarios = true;
  report::sum_up_tests(whole);
  return whole;
}

}  // namespace lifeguard::project
