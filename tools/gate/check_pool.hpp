// Checks a pool against the contract in models/contract, or a queue against that in models/queues.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checker/driver/job.hpp"
#include "tools/report/result.hpp"
#include "tools/support/process.hpp"

namespace lifeguard::gate {

inline constexpr int most_workers = 64;
inline constexpr int most_tasks = 10000;

inline constexpr int most_calls = 6;
inline constexpr int most_queue_threads = 4;
inline constexpr std::array queue_call_roles{"push",    "blocking-push", "try-push", "blocking-pop",
                                             "try-pop", "steal",         "close"};

// What a subject offered when it was recorded. Losing any of it is a failure.
struct Baseline {
  std::map<std::string, std::string> calls;  // The function that plays each role.
  std::vector<std::string> promises;
};

struct PoolCheck {
  std::vector<std::filesystem::path> files{};  // Headers, sources, and an adapter if there is one.
  std::vector<std::string> flags{};            // For the compiler and the linker.
  std::string pool{};                          // The type. Empty: the one that the files define.
  std::string queue{};                         // The type of a queue to check instead.
  int producers = 0;                           // For a queue. 0: two, unless its name says one.
  int consumers = 0;
  // The function that must play each of queue_call_roles. Empty: each is tried to see what it does.
  std::map<std::string, std::string> queue_calls{};
  int capacity = 0;  // With queue_calls: that of a bounded queue whose constructor takes none.
  std::vector<std::string> promises{};  // Any of promise_names().
  bool drops_at_shutdown = false;
  int workers = 2;
  int tasks = 3;
  int calls = 0;  // Generated programs are proved up to this size. 0: the usual one.
  // Then it is wall time, and programs are generated until it is spent. See budget.hpp.
  bool is_budget_given = false;
  std::optional<Baseline> baseline{};
  std::vector<std::string> scenarios{};        // Empty: all of them.
  std::vector<std::string> skipped{};          // Scenarios that the pool is not meant to pass.
  std::vector<std::string> saved_schedules{};  // Tokens of past failures, to try as well.
  support::Limits compile_limits{.wall_seconds = 600};
  std::filesystem::path prelude{};  // See checker::Program. The contract's templates are added.
  bool is_one_of_many = false;      // It is compiled quickly, and its searches run one at a time.
  support::Limits search_limits{};  // For each search.
  // The time is shared between the scenarios. Each scenario gets the full count of executions.
  checker::Job job{};

  [[nodiscard]] bool may_come_to(const char* scenario) const {
    return scenarios.empty() || std::ranges::count(scenarios, scenario) != 0 ||
           !saved_schedules.empty() || !job.replay.empty();
  }

  [[nodiscard]] bool takes_tours() const {
    return may_come_to("programs") && std::ranges::count(skipped, "programs") == 0;
  }

  // A token names places in the code, so it must not matter which scenarios were chosen. The
  // grader's choice never changes.
  [[nodiscard]] bool compiles_tours() const { return !is_one_of_many || takes_tours(); }
};

// The result has one entry in Result::scenarios for each scenario, in the contract's order, and
// the failure, trace and token of the first that has a bug. Throws support::UserError for bad
// input, and support::CompileError if the pool does not compile or fits no shape.
report::Result check_pool(const PoolCheck& check);

// The same in two halves, for checks of one subject that differ only in their job, and in which of
// the first's scenarios they run.
struct Contract;
Contract contract_for(const PoolCheck& given);
report::Result check_pool(PoolCheck check, const Contract& contract);

// Puts the contract's own code in the build cache, and each of the files that compiles.
void precompile_contract(const PoolCheck& check);

// Throws support::UserError if one of the scenarios that tell has a bug.
Baseline record_baseline(PoolCheck check);

// --promise all leaves out one that few correct pools keep.
enum class Promises { all, every_one };

// For a pool, unless the check names a queue.
std::vector<std::string> scenario_names(const PoolCheck& check = {});
std::vector<std::string> promise_names(const PoolCheck& check = {}, Promises which = Promises::all);

}  // namespace lifeguard::gate
