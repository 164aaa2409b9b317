// A compiled subject, a pool or a queue, and the client programs that it must pass.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "checker/launch/search_series.hpp"
#include "models/contract/clause.hpp"
#include "models/contract/grammar.hpp"
#include "models/contract/tour.hpp"
#include "tools/gate/check_pool.hpp"
#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

using Programs = std::vector<std::string>;

// The keys of the command line: see models/contract/arguments.hpp.
using Settings = std::map<std::string, std::string>;

struct Executable {
  std::filesystem::path path{};
  Settings settings{};
  support::Limits limits{};
  std::shared_ptr<checker::SearchSeries> series{};  // If null, each search starts the program.

  // Each execution runs one of the programs.
  [[nodiscard]] report::Result search(const Programs& programs, const checker::Job& job) const;

  // The same with some settings replaced.
  [[nodiscard]] Executable with(Settings changes) const;

  // The index of the program that this failing schedule runs.
  [[nodiscard]] std::size_t program_of(const Programs& programs, const std::string& schedule,
                                       checker::Job job) const;
};

Executable executable_at(const std::filesystem::path& path, const PoolCheck& check);

// How some sampled executions ended. It does not depend on the user's seed or budget.
struct Endings {
  std::set<std::string> failures;
  std::string outcome;      // The commonest that passing executions recorded.
  std::string unsupported;  // Why, if so.
  bool some_passed = false;
  // One was cut off. A loop that counts its rounds, as a back-off does, never repeats a state, and
  // so is no livelock to the checker.
  bool is_endless = false;

  // Whether a call failed to return, which the contract calls `kind` if it can tell.
  [[nodiscard]] bool blocks(const char* kind) const {
    return is_endless || failures.contains(kind);
  }
  [[nodiscard]] bool none_failed() const { return failures.empty() && !is_endless; }
};

// It ends an execution that runs far longer than the programs' calls should take.
checker::Job probing_job(const Programs& programs);

Endings probe(const Executable& executable, const Programs& programs, int executions = 100);

// Empty if no execution gets that far. The first usually does.
std::string outcome_of(const Executable& executable, const Programs& programs);

// The outcome of a run with no program, which has a "key=value" a line.
std::map<std::string, std::vector<std::string>> facts_of(const Executable& executable);

struct Contract {
  Executable executable{};
  std::string name{};
  std::chrono::steady_clock::duration probing_time{};
  std::vector<std::string> detected{};         // For a reader, a line each.
  std::map<std::string, std::string> calls{};  // The function that plays each role.
  std::vector<std::string> promises{};         // Those given, and those that the subject implies.
  std::function<contract::Scenario(std::string_view name, int workers, int tasks)> scenario{};
  std::function<contract::Grammar(const contract::Lapses& lapses, const contract::Lapses& excused)>
      grammar{};
  std::vector<contract::Tour> tours{};  // Those that it has not declined.
  // Whether the subject has every call that a program makes.
  std::function<bool(const std::string& program)> can_run{};
  // Source code that makes the same calls, and checks for this kind of failure.
  std::function<std::string(const std::string& program, const std::string& kind)> source_code{};
};

// Adds a line that names the functions which may change the subject, and which no program calls.
// `used` is any text that has the names of those that the scenarios call.
void note_calls_not_made(const std::vector<Declaration>& functions, const std::string& used,
                         Contract& contract);

std::span<const contract::Clause> clauses_for(const PoolCheck& check);

// Throws support::UserError if there is none.
const contract::Clause& clause_named(const PoolCheck& check, std::string_view name);

[[noreturn]] void reject_name(const PoolCheck& check, const char* what, const std::string& name,
                              const std::vector<std::string>& known);

// The kinds have spaces between them.
bool is_listed(std::string_view kind, std::string_view kinds);

bool is_excused(const contract::Clause& clause, std::string_view failure_kind,
                const std::vector<std::string>& promises);

}  // namespace lifeguard::gate
