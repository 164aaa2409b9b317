// Only libstdc++ is modelled, so a program that asks for libc++ is checked with libstdc++. Its
// result says so, and is no proof if the program's own code tells the two apart.
#pragma once

#include <filesystem>

#include "checker/launch/flags.hpp"
#include "tools/report/result.hpp"

namespace lifeguard::checker {

// The flags that mark a C++ source as one that asked for libc++. `command` would compile it, but
// names no file.
Flags libcxx_marks(Flags command, const std::filesystem::path& source);

void account_for_libcxx(const std::filesystem::path& executable, report::Result& result);

}  // namespace lifeguard::checker
