// A test whose command is not an instrumented program really runs, once. Each instrumented program
// that it starts is searched at that moment, among the files that the script has made, and then
// runs on real threads, so that the script gets its output.
#pragma once

#include "tools/project/test.hpp"

namespace lifeguard::project {

constexpr double longest_run_seconds = 1500;  // As in ctest.

report::Result check_script(const Test& test, const checker::Job& job);

std::filesystem::path watcher_path();

// Then only ctest's own properties make it really run: its commands could change any file.
bool can_start_a_shell(const Test& test);

support::Completion run_as_it_is(const Test& test, double seconds);

// Runs a test as ctest would, with no search. Returns what is wrong, or nothing.
std::string run_for_real(const Test& test, double seconds = longest_run_seconds);

// What lifeguard-watcher does in place of a program. `words` are the program's own, from its name
// on.
[[noreturn]] void watch_program(const std::string& program, const Words& words);

}  // namespace lifeguard::project
