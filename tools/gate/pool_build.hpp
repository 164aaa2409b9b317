// Finds the pool in some files, and compiles it with the contract.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/contract/tours.hpp"
#include "tools/gate/build.hpp"
#include "tools/gate/c_interface.hpp"
#include "tools/gate/hints.hpp"

namespace lifeguard::gate {

struct BuiltPool {
  std::filesystem::path executable{};
  std::string name{};
  Paths includes{};  // What a program needs to use it.
  std::vector<std::string> inferred_flags{};
  Hints hints{};
  std::vector<contract::OtherUse> other_uses{};
  bool has_adapter = false;    // Its functions need no second-guessing.
  bool size_is_fixed = false;  // The type has PoolCheck::workers workers.
  std::optional<CInterface> c_interface{};
  Declaration declaration{};  // Of the class; in C, one whose members are the pool's functions.
};

BuiltPool build_pool(const PoolCheck& check);

// The forms of the contract, for a class and for C, that such files are likely to need.
Paths pool_contract_sources(const Paths& files);

// Throws support::CompileError: the cause, and how to write an adapter.
[[noreturn]] void fits_no_shape(const std::string& cause);

}  // namespace lifeguard::gate
