// A command line that was written for gcc or clang.
#pragma once

#include <string>
#include <vector>

#include "tools/project/tool.hpp"

namespace lifeguard::project {

struct CompilerCommand {
  enum class Goal { query, compile, link };

  struct Argument {
    enum class Role { option, source, link_input };

    Role role;
    Words words;           // An option and its value, a path, or -lNAME.
    std::string language;  // Of a source, as -x names it.
  };

  Goal goal = Goal::link;
  std::vector<Argument> arguments;  // In order, without -c, -o and -x.
  std::string output;
  Words library_folders;
  bool asks_for_libcxx = false;

  bool has(std::string_view option) const;
  Words options() const;
};

// Reads response files, and leaves out what cannot be done to a checked program, such as
// sanitising or stripping it, or stopping at a warning that the usual compiler does not give.
// `is_cpp` is whether the driver is g++ rather than gcc.
CompilerCommand parse_compiler_command(const Words& words, bool is_cpp);

}  // namespace lifeguard::project
