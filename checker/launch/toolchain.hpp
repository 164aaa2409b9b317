// Which compiler builds a program. A checked one is always built by the clang that the pass was
// made for; CC and CXX choose the compiler of native builds, and lend their options to checked
// ones.
#pragma once

#include <string>

#include "checker/launch/file_kind.hpp"
#include "checker/launch/flags.hpp"

namespace lifeguard::checker {

struct Compiler {
  Flags words;
  std::string identity;  // Changes whenever its output could.
  bool is_for_x86_64 = false;
};

// Splits a command as compilers print it, with double quotes round a word.
Flags words_in(const std::string& text);

const Compiler& compiler_for(FileKind language, Instrumentation instrumentation);

}  // namespace lifeguard::checker
