// Every reduction must leave a program's behaviours as they are. Generated programs are searched
// with and without reductions, and compared with the axioms of RC11.
#include <gtest/gtest.h>

#include <cstdint>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "tests/differential/checked.hpp"
#include "tests/differential/enumerator.hpp"
#include "tests/differential/generator.hpp"

namespace lifeguard::conformance {

std::ostream& operator<<(std::ostream& out, const Family& family) { return out << family.name; }

namespace {

using checker::Strategy;

struct Plan {
  std::uint32_t programs = 0;
  int steps = 0;
  Strategy reference = Strategy::brute_force;
  std::vector<Strategy> reduced{Strategy::exhaustive, Strategy::uncached};
};

// The axioms say nothing about executions that never end.
Behaviours without_hangs(Behaviours behaviours) {
  behaviours.erase("deadlock");
  behaviours.erase("livelock");
  return behaviours;
}

void compare_batch(const Family& family, const std::vector<Program>& programs, const Plan& plan) {
  const auto expected = behaviours_found(programs, plan.reference);
  for (const Strategy strategy : plan.reduced) {
    const auto found = behaviours_found(programs, strategy);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      EXPECT_EQ(found[i], expected[i])
          << (strategy == Strategy::uncached ? "uncached: " : "exhaustive: ") << programs[i].text;
    }
  }
  for (std::size_t i = 0; i < programs.size(); ++i) {
    EXPECT_FALSE(expected[i].empty()) << programs[i].text;
    if (!family.axiomatic) continue;
    EXPECT_EQ(without_hangs(expected[i]), enumerate_rc11(programs[i]))
        << "axioms: " << programs[i].text;
  }
}

// --gtest_random_seed=N gives other programs.
void compare(const Family& family, const Plan& plan) {
  const std::size_t batch_size = family.may_race ? 1 : 50;
  std::uint32_t seed = static_cast<std::uint32_t>(GTEST_FLAG_GET(random_seed)) * 100'000;
  std::set<std::string> seen;
  std::vector<Program> batch;
  for (const auto last_seed = seed + 100 * plan.programs; seen.size() < plan.programs; ++seed) {
    ASSERT_LT(seed, last_seed) << "the family has only " << seen.size() << " different programs";
    Program program = generate(family, seed, plan.steps);
    if (!seen.insert(program.text).second) continue;
    batch.push_back(program);
    if (batch.size() < batch_size && seen.size() < plan.programs) continue;
    compare_batch(family, batch, plan);
    if (::testing::Test::HasFailure()) return;
    batch.clear();
  }
}

class Differential : public ::testing::TestWithParam<Family> {};

TEST_P(Differential, SmallProgramsAgreeWithBruteForce) {
  compare(GetParam(), {.programs = 30, .steps = 5});
}

TEST_P(Differential, LargerProgramsAgreeWithUncachedSearch) {
  compare(GetParam(), {.programs = 15,
                       .steps = 7,
                       .reference = Strategy::uncached,
                       .reduced = {Strategy::exhaustive}});
}

TEST_P(Differential, LargestProgramsAgreeWithTheAxioms) {
  if (!GetParam().axiomatic) GTEST_SKIP() << "outside the axiomatic model";
  compare(GetParam(),
          {.programs = 30, .steps = 8, .reference = Strategy::exhaustive, .reduced = {}});
}

TEST_P(Differential, LongRunAgreesWithBruteForce) {
  compare(GetParam(), {.programs = GetParam().may_race ? 2000U : 6600U, .steps = 5});
}

INSTANTIATE_TEST_SUITE_P(Families, Differential, ::testing::ValuesIn(families()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace lifeguard::conformance
