// Some projects have a runner of their own, which starts a process for each test. No search can
// follow that, so the runner really runs, and each start of an instrumented program is noted and
// ends at once. Those starts are the cases.
#pragma once

#include <vector>

#include "tools/project/test.hpp"

namespace lifeguard::project {

// Names the folder in which starts are noted.
constexpr const char* starts_variable = "LIFEGUARD_STARTS";

// Empty unless the test's program is such a runner.
std::vector<Test> starts_by(const Test& runner);

// What lifeguard-watcher does in place of a program that a runner starts.
void note_start(const std::string& program, const Words& words);

}  // namespace lifeguard::project
