// Compiles a program for the checker, and runs a search on it in a child process.
// Every function here may be called from several threads, and several processes, at once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "checker/driver/job.hpp"
#include "tools/report/result.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/process.hpp"

namespace lifeguard::checker {

enum class Instrumentation { checker, native, tsan };

struct Program {
  std::vector<std::filesystem::path> sources{};
  std::vector<std::string> flags{};       // For the compiler and the linker.
  std::vector<std::string> link_flags{};  // For the linker alone, after `flags`.
  Instrumentation instrumentation = Instrumentation::checker;
  int jobs = 0;                                 // Compilers at once. 0: one a core.
  support::Limits limits{.wall_seconds = 600};  // For each compiler.
  // A header that is precompiled and put before each C++ source that compiles with it, for speed.
  std::filesystem::path prelude{};
  std::size_t sources_with_prelude = SIZE_MAX;  // Only the first so many get it.
  bool is_short_lived = false;  // Its searches are so short that a quick compilation matters more.
};

// share/lifeguard/ and lib/lifeguard/ beside the running command.
std::filesystem::path share_directory();
std::filesystem::path library_directory();

// Returns the executable, from the cache if no source, header or flag has changed.
std::filesystem::path compile(const Program& program);

// The same for two jobs if they search the same executions, and judge them alike.
std::string rules_identity(const Job& job);

// What a program is started with.
struct Surroundings {
  std::vector<std::string> arguments{};
  std::map<std::string, std::string> environment{};  // Added to this process's.
  std::filesystem::path directory{};                 // Empty: this process's.
};

// Starts the program on the job in this file.
support::Command search_command(const std::filesystem::path& executable,
                                const std::filesystem::path& job_path, support::Limits limits);

// A search that dies, or passes a limit, is a result too: `unsupported`, with the reason.
report::Result search(const std::filesystem::path& executable, Job job,
                      const std::vector<std::string>& arguments = {}, support::Limits limits = {});
report::Result search_in(const Surroundings& surroundings, const std::filesystem::path& executable,
                         Job job, support::Limits limits = {});

}  // namespace lifeguard::checker
