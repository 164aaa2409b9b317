// Finds out how a compiled pool is meant to be used, by trying what its names leave open: whether
// it must be started, whether join() ends it, which ending drains it, and what its codes mean.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/contract/offer.hpp"
#include "tools/gate/contract.hpp"
#include "tools/gate/pool_build.hpp"

namespace lifeguard::gate {

struct Usage {
  Executable executable;  // With the keys of models/contract/settings.hpp.
  contract::Offer offer;
  std::map<std::string, std::string> calls;    // The function that plays each role.
  std::string submit_arguments;                // "task, 0"
  std::vector<contract::OtherUse> other_uses;  // Those that compile.
  bool submit_says_yes_or_no = false;
};

// The result does not depend on the seed or the budget. Throws support::CompileError if the pool
// cannot be constructed or given a task.
Usage find_usage(const BuiltPool& pool, const PoolCheck& check);

}  // namespace lifeguard::gate
