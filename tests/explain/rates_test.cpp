// How often the suspects name a defect planted in a pool: its line or, if deleted, its function.
#include <gtest/gtest.h>

#include <sstream>

#include "tests/explain/defects.hpp"
#include "tests/explain/tally.hpp"
#include "tests/support/command.hpp"

namespace lifeguard::testing {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  std::istringstream stream(text);
  Lines lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// The lines of `faulty`, counted from 1, that differ from `correct`. If it only lacks some, the
// function around them, which starts and ends in the first column.
std::pair<int, int> lines_at_fault(const Lines& correct, const Lines& faulty) {
  int first = static_cast<int>(std::ranges::mismatch(faulty, correct).in1 - faulty.begin());
  int end = static_cast<int>(
      faulty.rend() -
      std::mismatch(faulty.rbegin(), faulty.rend(), correct.rbegin(), correct.rend()).first);
  if (faulty.size() < correct.size()) {
    for (--first; faulty[first].starts_with(' ') || faulty[first].empty();) --first;
    for (end = first; faulty[end] != "}";) ++end;
  }
  return {first + 1, end};
}

// Answers the place of the first suspect that is right, or 0.
int plant_and_check(const Defect& defect, const char* executions, SuspectTally& tally) {
  const support::TemporaryDirectory folder;
  const std::string correct = support::read_file(source_path("tests/explain/pools") / defect.pool);
  const std::string faulty = std::string(correct).replace(correct.find(defect.correct),
                                                          defect.correct.size(), defect.faulty);
  const auto file = folder.path() / defect.pool;
  support::write_file(file, faulty);
  const report::Result result = run_for_report({"check", file, "--executions", executions}).result;
  if (!result.failure) {
    ADD_FAILURE() << "not found: " << defect.name;
    return 0;
  }
  for (const report::Suspect& suspect : result.failure->suspects)
    EXPECT_TRUE(std::filesystem::equivalent(suspect.file, file)) << defect.name;
  const std::pair range = lines_at_fault(lines_of(correct), lines_of(faulty));
  return tally.add(*result.failure, [&](const report::Suspect& suspect) {
    return suspect.line >= range.first && suspect.line <= range.second;
  });
}

TEST(SuspectRates, LongOverDefectsPlantedInPools) {
  SuspectTally tally;
  for (const Defect& defect : planted_defects) {
    if (const int rank = plant_and_check(defect, "300", tally); rank != 1)
      fmt::print("{}: suspect {}\n", defect.name, rank);
  }
  fmt::print("{}\n", tally.summary());
  EXPECT_TRUE(tally.meets_targets());
}

TEST(SuspectRates, LongAnOddCallIsNamedFirst) {
  SuspectTally tally;
  for (const Defect& defect : defects_of_calls)
    EXPECT_EQ(plant_and_check(defect, "3000", tally), 1) << defect.name;
}

}  // namespace
}  // namespace lifeguard::testing
