// What the compiler and the linker are told, apart from the user's own flags.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "checker/launch/launch.hpp"

namespace lifeguard::checker {

using Flags = std::vector<std::string>;

void extend(Flags& flags, const Flags& more);

// Whether -lNAME brings in only what the runtime models, or refuses by name.
bool is_modelled_library(std::string_view name);

// Such a flag is left out: the models are of libstdc++, and portable code means the same with
// either.
bool asks_for_libcxx(std::string_view flag);

// As -Wl,--whole-archive,libpool.a does.
bool names_input_to_linker(std::string_view flag);

// clang 16 knows C23 and C++23 only by their working names, which g++ 12 knows too.
std::string as_clang_spells(std::string flag);

// Whether the flag would keep code from the pass, or put code in the program that it cannot see.
bool defeats_checker(std::string_view flag);

std::filesystem::path pass_plugin();

// These come before the user's flags, which may override them.
Flags default_compile_flags(Instrumentation instrumentation);

// These come after the user's flags: the verdict depends on them.
Flags required_compile_flags(const Program& program, bool for_x86_64);

// The same for any checked program. `prebuilt` names what will be linked that the pass has not
// seen.
Flags checker_flags(const Flags& prebuilt, bool for_x86_64);

// These come before the objects.
Flags link_flags(Instrumentation instrumentation);

}  // namespace lifeguard::checker
