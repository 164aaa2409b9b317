// Splits a test program into the cases of its framework.
#pragma once

#include <string>
#include <vector>

#include "tools/project/test.hpp"

namespace lifeguard::project {

bool is_instrumented(const std::string& program);

// "gtest", "catch2", "catch3", "doctest", or empty.
std::string framework_of(const std::string& program);

// A test for each GoogleTest, Catch2 or doctest case that the test's command would run, under the
// case's name. Any other test, and one that ctest names after its only case, keeps its own name.
std::vector<Test> cases_of(const Test& test);

}  // namespace lifeguard::project
