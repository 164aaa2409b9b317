// What the lifeguard command asks of an instrumented program.
//
// The command writes the job as JSON to a file and names it in the environment variable
// LIFEGUARD_JOB. The program searches, writes a report::Result as JSON to result_path and exits 0.
// SIGINT or SIGTERM ends the search early, still with a result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checker/base/output_patterns.hpp"
#include "checker/base/rules.hpp"

namespace lifeguard::checker {

enum class Strategy {
  automatic,    // Samples, and searches exhaustively.
  sample,       // Samples only.
  exhaustive,   // Every behaviour, with all reductions.
  uncached,     // The same without state caching.
  brute_force,  // Every interleaving, one by one, with no reduction.
  follow,       // One execution along Job::schedule. The result always has a trace.
  graph,        // Exports every state as Result::graph.
};

struct Job : Rules {
  std::string result_path;
  Strategy strategy = Strategy::automatic;
  double budget_seconds = 0;     // 0: no limit.
  std::uint64_t executions = 0;  // 0: no limit. With no time limit, the result is repeatable.
  // For a program whose executions are too long for the usual budget.
  bool samples_prefixes = false;    // Cut each sample off, mostly early.
  bool stops_at_first_end = false;  // Stop once an execution has got to its end.
  std::uint64_t seed = 0;
  int jobs = 1;
  int shard = 1;
  int shards = 1;
  Reductions reductions;
  std::uint64_t memory_megabytes = 2048;  // For each of the search's processes.
  std::string replay;                     // A token. It overrides the strategy.
  // For Strategy::follow: the thread (0 is main, then in order of creation) that takes each next
  // synchronising step. An entry whose thread cannot run is skipped. After the last one, each
  // thread runs until it blocks.
  std::vector<int> schedule;
  // For Strategy::follow, in place of `schedule`: many, tried in turn until one does not pass. The
  // result is that of the last one tried, and Result::executions says how many were.
  std::vector<std::vector<int>> schedules;
  std::vector<std::string> suppressions;  // Each as in ThreadSanitizer's files: "race:count_hit".
  bool reads_annotations = false;  // Suppress all that TSAN_OPTIONS and the program itself say to.
  bool ignore_races = false;       // Suppress every data race, without a count.
  bool all_findings = false;       // After a failure, look for those with other causes.
  std::uint64_t further_steps = 250'000;  // For each search after that first one.
  bool coverage = false;                  // Fill Result::coverage.
  bool weakens_orders = false;            // After a proof, fill Result::weaker_orders.
  bool debugs = false;                    // Run `replay` under gdb, if it fails.
  OutputPatterns output;
  bool keep_going = false;  // Count failures in Result::outcomes instead of stopping at the first.
  std::string passed_over{};  // A kind of failure that the search goes on past.
  bool explain = true;        // Shrink a failing schedule and fill Result::trace.
  bool progress = false;      // Keep one line of progress on standard error.
};

}  // namespace lifeguard::checker
