// What the grader needs to know of C and C++ files without compiling them.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace lifeguard::course {

bool is_header(const std::filesystem::path& file);
bool is_source(const std::filesystem::path& file);

// Whether the name has a wildcard, as "*.c" does.
bool is_pattern(const std::filesystem::path& name);

// Whether #include <name> finds a header of the C library.
bool is_system_header(const std::filesystem::path& name);

struct Include {
  std::string name;
  bool quoted = false;
};

// Calls `visit` on each #include. Where it returns a name, the line includes that, in quotes.
std::string redirect_includes(std::string_view text,
                              const std::function<std::string(const Include&)>& visit);

bool defines_main(std::string_view text);

// Puts `replacement` where a definition says "main". No line moves.
std::string replace_main(std::string text, const std::string& replacement);

// The macros and functions that the text defines, and what it uses from namespace std.
std::set<std::string> vocabulary_of(std::string_view text);

// Those that it defines for other files to call.
std::set<std::string> functions_offered_by(std::string_view text);

// Whether it calls or declares the function.
bool mentions_function(std::string_view text, const std::string& name);

std::string line_of(std::string_view text, int line);

// Whether the line gives the variable a literal or a macro, as "stop = true" does.
bool assigns_a_constant(const std::string& line, const std::string& variable);

// Whether the line has the variable in a condition, and computes nothing from it.
bool only_tests(const std::string& line, const std::string& variable);

// What the text defines or uses that only tests may, such as __assert_fail. Empty if nothing.
std::string reserved_name_in(std::string_view text);

}  // namespace lifeguard::course
