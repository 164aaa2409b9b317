// The naive exhibits are defects too, each with the lines that its fix changes.
#pragma once

#include "tests/explain/tally.hpp"

namespace lifeguard::mutation {

// False if one has no schedule, or has a suspect in its scenario and not in the code under test.
bool judge_exhibits(testing::SuspectTally& tally);

}  // namespace lifeguard::mutation
