#include "tools/gate/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/verdict.hpp"

namespace lifeguard::gate {
namespace {

// What a pool that does this on purpose should say.
std::string advice_for(const report::Result& failed) {
  if (failed.name == "producers" || failed.name == "consumers") {
    return fmt::format(
        "If the queue is meant for only one, pass --{} 1; for one of each, --producers 1 "
        "--consumers 1.",
        failed.name);
  }
  if (failed.failure->kind == "lost-item" && failed.name == "close") {
    return "If closing discards the items on purpose, pass --drops-at-shutdown.";
  }
  if (failed.failure->kind == "lost-task" && failed.name == "exactly-once") {
    return "If the pool drops queued tasks at shutdown on purpose, pass --drops-at-shutdown.";
  }
  if (failed.name == "shutdowns") {
    return "If only one thread may shut the pool down, take back the promise, or pass --skip "
           "shutdowns.";
  }
  if (failed.failure->kind == "idle-worker") {
    return "If tasks may wait behind a busy worker on purpose, pass --skip parallel.";
  }
  if (failed.failure->kind == "over-concurrency" &&
      (failed.name == "full-queue" || failed.name == "burst")) {
    return "A full queue that runs the task on its caller does this. If that is the pool's policy, "
           "pass --skip full-queue,burst.";
  }
  if (failed.failure->kind == "lost-task" && failed.name == "paused-shutdown") {
    return "Ending the pool runs its queued tasks, unless it is paused. If it drops them then on "
           "purpose, pass --skip paused-shutdown.";
  }
  if (failed.failure->kind == "lost-call") {
    return "If the change is meant, edit the baseline, or record it again with `lifeguard init`.";
  }
  return "";
}

}  // namespace

void sum_up(report::Result& whole) {
  whole.verdict = report::Verdict::verified;
  whole.shard_complete = true;
  int counted = 0;
  int verified = 0;
  for (const report::Result& scenario : whole.scenarios) {
    whole.executions += scenario.executions;
    whole.states += scenario.states;
    whole.interrupted = whole.interrupted || scenario.interrupted;
    if (scenario.waiver != report::Waiver::none && scenario.waiver != report::Waiver::not_run)
      continue;
    if (!scenario.covered.empty()) whole.covered = scenario.covered;
    ++counted;
    verified += scenario.verdict == report::Verdict::verified ? 1 : 0;
    whole.shard_complete = whole.shard_complete && scenario.shard_complete;
    if (report::worse(whole.verdict, scenario.verdict) == whole.verdict) continue;
    whole.verdict = scenario.verdict;
    whole.failure = scenario.failure;
    whole.trace = scenario.trace;
    whole.replay = scenario.replay;
    whole.reason = scenario.failure ? advice_for(scenario)
                                    : fmt::format("{}: {}", scenario.name, scenario.reason);
  }
  if (counted == 0) {
    whole.verdict = report::Verdict::no_bug_found;
    whole.reason = "none of these scenarios applies";
  } else if (whole.verdict == report::Verdict::no_bug_found) {
    whole.reason = fmt::format("{} of {} scenarios are verified", verified, counted);
    const auto not_run =
        std::ranges::count(whole.scenarios, report::Waiver::not_run, &report::Result::waiver);
    if (not_run != 0) whole.reason += fmt::format(", and {} not run", not_run);
  }
}

}  // namespace lifeguard::gate
