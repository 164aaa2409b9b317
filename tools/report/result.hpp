// The result record: everything that a renderer may know about a search.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lifeguard::report {

enum class Verdict { verified, no_bug_found, bug, error, unsupported };

// Why a scenario has no verdict of its own. Its reason says more. One that was not run keeps the
// whole from being a proof; the others do not count.
enum class Waiver { none, skipped, not_offered, not_run };

struct SourceLine {
  std::string file;
  int line = 0;
  std::string function;
};

// One row of a schedule.
struct Step {
  int thread = 0;           // Indexes Trace::threads.
  std::string action;       // "read", "write", "lock", "wait", "notify_one", "note", ...
  std::string object;       // "pool.head_"
  std::string member_of{};  // "Pool", the class that declares that member.
  std::string value;        // The value read or written.
  std::string text;         // The whole cell: "read head -> 3".
  std::string order;        // The memory order; empty unless the access is atomic.
  std::string call;         // The standard function whose insides this step is: "push_back".
  std::string remark;       // "both hold it"
  SourceLine source;
  std::optional<int> reads_from;  // The step whose store this load read.
  bool stale = false;             // A newer store existed.
  bool preempts = false;          // The thread before it could have gone on.
  bool blocked = false;   // The thread was still trying to do this when the execution ended.
  bool essential = true;  // Shown in the short table.
  bool fatal = false;
};

// One edge of a deadlock's wait-for graph.
struct Wait {
  int thread = 0;
  std::string action;  // "lock", "wait", "join", "spin", ...
  std::string object;
  std::optional<int> holder;              // The thread that holds the object, or is being joined.
  std::optional<int> early_notification;  // The step that notified before this thread waited.
  SourceLine source;
  std::vector<int> other_holders{};  // A read lock may have several.
};

// One real execution.
struct Trace {
  std::vector<std::string> threads;
  std::vector<Step> steps;
  std::vector<Wait> waits;
  std::map<std::string, std::string> sources;  // The text of each file that a step names.
  std::string output;                          // What the program printed.
  int preemptions = 0;
};

// A line of the user's code that may be at fault.
struct Suspect {
  std::string file;
  int line = 0;
  std::string why;
  std::optional<int> step{};  // The step that shows it.
};

// Another memory order for the atomic operations of one kind on one line.
struct OrderChange {
  SourceLine source;
  std::string operation;  // "load", "store", "read-modify-write", "compare-exchange" or "fence".
  std::string from;
  std::string to;
};

// Changes of memory orders, and how a search went with all of them made. It found no failure.
struct OrderAdvice {
  std::vector<OrderChange> changes;
  bool verified = false;
  std::uint64_t executions = 0;
};

struct Failure {
  // "assertion", "data-race", "deadlock", "livelock", "use-after-free", "double-free", "crash",
  // "abort", "terminate", "stack-overflow", "misuse", "exit-status", or a scenario's own kind.
  std::string kind;
  std::string message;  // One sentence.
  std::string library;  // Set when the defect is in a library, not in the user's code.
  std::uint64_t execution = 0;
  std::string confirmed_by{};       // An independent detector that agrees.
  std::string program{};            // From `check`: source code that makes the same calls.
  std::vector<Suspect> suspects{};  // At most three, likeliest first.
  std::string cause{};              // Failures that share it are one finding.
  std::string scenario{};           // The scenario or test that has it.
  std::string contrast{};           // How the nearest schedule that passes differs.
  std::optional<OrderAdvice> cure{};
};

// A failure, with the execution that shows it.
struct Finding {
  Failure failure;
  std::string replay;
  std::optional<Trace> trace;
};

// For each file, its lines that have code, and whether any execution ran each.
using Coverage = std::map<std::string, std::map<int, bool>>;

// Every state of a small program, for playing scheduler. State 0 is the start.
struct StateGraph {
  struct Move {
    int thread = 0;
    int target = 0;
    std::vector<Step> steps;
  };
  struct State {
    std::vector<Move> moves;
    std::optional<Failure> failure;
    std::vector<Wait> waits{};
  };
  std::vector<std::string> threads;
  std::vector<State> states;
  std::map<std::string, std::string> sources;
};

struct Result {
  std::string name;                   // The program, pool or scenario.
  std::string description;            // What a scenario checks, in a few words.
  std::vector<std::string> detected;  // What was found out about a pool, a line each.
  Waiver waiver = Waiver::none;
  std::string policy;   // If it is not offered, what happens instead: "deadlocks when ...".
  std::string covered;  // The generated programs that were proved: "all 90 programs of ...".
  Verdict verdict = Verdict::error;
  std::string reason;  // Why it is an error or unsupported, or what a partial search left.
  std::uint64_t executions = 0;
  std::uint64_t states = 0;
  double search_seconds = 0;
  std::uint64_t seed = 0;
  int spurious = 0;
  int faults = 0;
  double horizon_seconds =
      0;  // Deadlines this far away had to be waited for. 0 if there were none.
  bool fair_clock = false;
  std::string memory_model = "rc11";
  int shard = 1;
  int shards = 1;
  bool shard_complete = false;    // This shard covered all of its share.
  bool shares_scenarios = false;  // A shard has whole scenarios, and not a part of each.
  bool interrupted = false;
  bool out_of_budget = false;  // It is unsupported only as no execution ended within the budget.
  bool over_limit = false;     // Or only as one execution was too long or too large.
  std::string fingerprint;     // Of the sources and options. Shards of one search share it.
  std::optional<Failure> failure;
  std::string replay;
  std::optional<Trace> trace;
  std::vector<Finding> further_findings;  // The three fields above hold the first.
  // For each suppression that matched, the number of distinct causes that it hid.
  std::map<std::string, std::uint64_t> suppressed;
  Coverage coverage;                         // Empty unless it was asked for.
  std::optional<OrderAdvice> weaker_orders;  // Only if they were asked for.
  // Executions by how they ended: lifeguard_outcome()'s text, or "bug:" and a failure's kind.
  std::map<std::string, std::uint64_t> outcomes;
  std::optional<StateGraph> graph;
  std::vector<Result> scenarios;
};

// All of a result's own findings, the first one first.
inline std::vector<Finding> findings_of(const Result& result) {
  if (!result.failure) return {};
  std::vector<Finding> findings{{*result.failure, result.replay, result.trace}};
  findings.insert(findings.end(), result.further_findings.begin(), result.further_findings.end());
  return findings;
}

}  // namespace lifeguard::report
