// A stress test may be so long that no execution ends within the budget, or within the limits.
#pragma once

#include "tools/project/test.hpp"

namespace lifeguard::project {

// As check_case(). If the test is too long, the starts of many executions are sampled, and then one
// is given more time. If that does not end either, only a run on real threads can tell a long test
// from an endless one.
report::Result check_however_long(const Test& test, const checker::Job& job);

}  // namespace lifeguard::project
