// Compiles a subject, a pool or a queue, together with its contract.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tools/gate/check_pool.hpp"
#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

using Paths = std::vector<std::filesystem::path>;

// Throws support::UserError for a file that is missing or is not C or C++.
Declarations read_subject_files(const PoolCheck& check);

// Calls `build`. If that does not compile, tries again with pool.cpp from beside pool.hpp.
void build_with_sources_beside(
    PoolCheck check, const std::function<void(const PoolCheck&, const Declarations&)>& build);

// Named by its content, so that the compiled file is found again.
std::filesystem::path generated_file(const std::string& text, const char* extension);

// One source that includes these files from models/, as each source costs a second to compile.
std::filesystem::path contract_source(const std::vector<std::string>& files);

// Compiles `sources`, and those of the given files that are not among `included`.
std::filesystem::path compile_with(const PoolCheck& check, const Declarations& declarations,
                                   Paths sources, const Paths& included);

// Ends a line of a generated source that the subject need not be able to compile.
inline constexpr std::string_view optional_line = "  // If it fits.\n";

// Compiles the C++ text, less those of its optional lines that the compiler rejects: an error in a
// template's body is nothing that a concept could have asked about.
std::filesystem::path compile_what_fits(
    std::string text,
    const std::function<std::filesystem::path(const std::filesystem::path& source)>& compile);

// The files that a source must include to use the type, which may be null.
Paths files_to_include(const Declarations& declarations, const Declaration* type);

std::string include_lines(const Paths& files);

// For a generated source that does not compile: its first error, or nothing if the fault is in the
// files that it includes, or in none of them.
std::string error_in_use(const PoolCheck& check, const Declarations& declarations,
                         const std::filesystem::path& source, const Paths& included);

// Whether a generated file that includes a C subject's header must be C++.
bool needs_cpp(const Declarations& declarations);

}  // namespace lifeguard::gate
