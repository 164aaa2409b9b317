// Compiles a program for the checker, and runs a search on it in a child process.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "checker/driver/job.hpp"
#include "report/result.hpp"

namespace lifeguard::checker {

// Bad input. what() is the message for the user; the command exits 2.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct CompileError : UserError {
  using UserError::UserError;
};

enum class Instrumentation { checker, native, tsan };

struct Program {
  std::vector<std::filesystem::path> sources;
  std::vector<std::string> flags;  // For the compiler and the linker.
  Instrumentation instrumentation = Instrumentation::checker;
};

// share/lifeguard/ beside the running command.
std::filesystem::path share_directory();

// Returns the executable, from the cache if no source, header or flag has changed.
std::filesystem::path compile(const Program& program);

report::Result search(const std::filesystem::path& executable, Job job,
                      const std::vector<std::string>& arguments = {});

}  // namespace lifeguard::checker
