// Keeps what compilers and linkers made, under the hash of everything that went into it.
//
// A command's hash names the list of files that it read last time. That hash and those files'
// content name the product. Entries appear by rename, so processes share the cache with no lock.
// Beside each product is its own hash, which shows up a damaged one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tools/support/process.hpp"

namespace lifeguard::checker {

// $LIFEGUARD_CACHE, or lifeguard/ in the user's cache folder.
std::filesystem::path cache_directory();

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

struct BuildStep {
  enum class Kind { compile, link };

  Kind kind = Kind::compile;
  support::Command command{};  // Without the options that name its outputs.
  std::string tool{};          // Compiler::identity.
  std::filesystem::path source{};
  const BuildStep* prelude = nullptr;  // The step, just built, whose precompiled header this uses.
  bool runs_linker_itself = false;     // And not through a compiler.
};

// What the compiler prints for the step with -###: the commands that it would run.
std::string dry_run_cached(BuildStep step);

// Returns the step's product, and runs it only if that is not there. Throws CompileError.
std::filesystem::path build_cached(const BuildStep& step);

}  // namespace lifeguard::checker
