// Runs the named scenarios on one subject, sharing the time and the cores between them.
#pragma once

#include <string>
#include <vector>

#include "tools/gate/budget.hpp"
#include "tools/gate/contract.hpp"

namespace lifeguard::gate {

// One scenario at one size.
struct Search {
  const contract::Clause* clause = nullptr;
  int workers = 0;
  int tasks = 0;
  std::string program{};    // One that was generated, in place of the scenario's own,
  std::size_t choices = 0;  // and among how many it was found.
  std::string schedule{};   // The checker's token for a schedule to try first.
  bool is_shown = true;     // Otherwise it only tells the generator what the subject promises.
  report::Result result{};
  double core_seconds = 0;  // What its last search was given.
  std::string shortfall{};  // What a reader of a pass must be told that it lacks.
};

// A token of `check` is "scenario.workers.tasks." and the checker's own. For a generated program,
// the scenario is "programs=PROGRAM=CHOICES".
Search search_from_token(const PoolCheck& check, const std::string& token);
std::string token_of(const Search& search, const std::string& schedule);

// The searches must be waived as `not_run`. With a time limit, each gets only a glance, as most
// bugs show at once.
void start_searches(const std::vector<Search*>& searches, const Contract& contract,
                    const PoolCheck& check, const Budget& budget);

// Shares the time between those that ran out of it, until one fails.
void deepen_searches(const std::vector<Search*>& searches, const Contract& contract,
                     const PoolCheck& check, const Budget& budget);

// Gives a failure of one of these programs its token, its source code and the contract's words.
void describe_failure(Search& search, const Programs& programs, const Contract& contract,
                      const checker::Job& job);

// Whether a scenario has been searched enough to tell if the subject keeps its promise.
bool shows_policy(const report::Result& result);

report::Result waived(report::Waiver waiver, std::string reason);

}  // namespace lifeguard::gate
