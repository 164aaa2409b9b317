// The contract as a program. Link it with trial.cpp and a definition of subject(), and name a
// scenario on the command line. On real threads, `all` runs every one and rounds=N repeats each.
#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include "models/contract/catalogue.hpp"
#include "models/contract/scenarios/lifecycle.hpp"
#include "models/contract/scenarios/nesting.hpp"
#include "models/contract/scenarios/probes.hpp"
#include "models/contract/scenarios/running.hpp"
#include "models/contract/scenarios/waiting.hpp"

// `lifeguard check` renames main, to set aside any that the pool's own files define.
#undef main

namespace lifeguard::contract {
namespace {

struct Scenario {
  std::string_view name;
  Skip (*run)(const Settings&);
};

constexpr auto scenarios = std::to_array<Scenario>({
    {"describe", describe},
    {"run-two", run_two},
    {"fill", fill},
    {"start-stop", start_stop},
    {"progress", progress},
    {"exactly-once", exactly_once},
    {"parallel", parallel},
    {"bound", bound},
    {"wait", wait},
    {"reuse", reuse},
    {"waiters", waiters},
    {"submitters", submitters},
    {"children", children},
    {"results", results},
    {"full-queue", full_queue},
    {"blocked-submitters", blocked_submitters},
    {"burst", burst},
    {"late-submit", late_submit},
    {"shutdown-race", shutdown_race},
    {"two-pools", two_pools},
    {"resize", resize},
    {"pause", pause},
    {"exceptions", exceptions},
    {"failed-results", failed_results},
    {"nested-waits", nested_waits},
    {"dependencies", dependencies},
    {"fan-out", fan_out},
    {"captures", captures},
    {"fixed-workers", fixed_workers},
    {"self-destroy", self_destroy},
});

// Returns false if there is no such scenario.
bool run_scenario(std::string_view name, const Arguments& arguments) {
  if (name == "all") {
    return std::ranges::all_of(catalogue, [&arguments](const Clause& clause) {
      return clause.on_request || run_scenario(clause.name, arguments);
    });
  }
  const auto* const scenario = std::ranges::find(scenarios, name, &Scenario::name);
  if (scenario == scenarios.end()) return false;
  const Subject pool = subject();
  Settings settings(pool, arguments);
  for (long round = arguments.number("rounds", 1); round > 0; --round) {
    const Skip reason = scenario->run(settings);
    if (reason != checked) oracle::outcome(std::string(skipped_prefix).append(reason).c_str());
  }
  return true;
}

}  // namespace
}  // namespace lifeguard::contract

int main(int argc, char** argv) {
  const std::span words(argv, argc);
  if (argc > 1 &&
      lifeguard::contract::run_scenario(words[1], lifeguard::contract::Arguments(words))) {
    return 0;
  }
  std::fputs("usage: SCENARIO [KEY=VALUE]...\n", stderr);
  return 2;
}
