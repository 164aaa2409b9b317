// How often the suspects name the line that was changed or, for a deleted statement, its function.
#include <gtest/gtest.h>

#include <sstream>

#include "tests/explain/defects.hpp"
#include "tests/explain/tally.hpp"
#include "tests/support/command.hpp"
#include "tools/catalogue/change.hpp"
#include "tools/catalogue/stage.hpp"

namespace lifeguard::testing {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  std::istringstream stream(text);
  Lines lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// As the catalogue's diffs spell a line, without its spaces.
std::string bare(std::string line) {
  line = line.substr(0, line.find("//"));
  for (const std::string_view word : {"this->", " Steps::", " "}) {
    for (auto at = line.find(word); at != std::string::npos; at = line.find(word))
      line.erase(at, word.size());
  }
  return line;
}

// The lines that the fix takes out, and all of a member to which it only adds a statement.
Lines lines_at_fault(const catalogue::Exhibit& exhibit) {
  Lines at_fault;
  Lines member;
  bool lacks_a_statement = false;
  char previous = ' ';
  Lines diff = catalogue::changed_lines(exhibit);
  diff.emplace_back(" ");
  for (const std::string& line : diff) {
    if (line == " ") {
      if (lacks_a_statement) at_fault.insert(at_fault.end(), member.begin(), member.end());
      member.clear();
      lacks_a_statement = false;
    }
    if (line[0] == '-') at_fault.push_back(bare(line.substr(1)));
    if (line[0] != '+') member.push_back(bare(line.substr(1)));
    lacks_a_statement |= line[0] == '+' && previous == ' ';
    previous = line[0];
  }
  return at_fault;
}

TEST(SuspectRates, OverTheNaiveExhibits) {
  SuspectTally tally;
  for (const catalogue::Exhibit& exhibit : catalogue::all_exhibits()) {
    checker::Job job;
    job.executions = 20'000;
    const report::Result result =
        check(catalogue::Subject(exhibit, catalogue::Variant::naive), job);
    ASSERT_TRUE(result.failure && result.trace && !result.trace->steps.empty()) << exhibit.name;
    const Lines at_fault = lines_at_fault(exhibit);
    const int rank = tally.add(*result.failure, [&](const report::Suspect& suspect) {
      const std::string line =
          lines_of(result.trace->sources.at(suspect.file)).at(suspect.line - 1);
      return suspect.file.ends_with(exhibit.naive_file) &&
             std::ranges::count(at_fault, bare(line)) != 0;
    });
    if (rank != 1) fmt::print("{}: suspect {}\n", exhibit.name, rank);
    for (const report::Suspect& suspect : result.failure->suspects)
      EXPECT_EQ(suspect.file.find("/models/"), std::string::npos) << exhibit.name;
  }
  fmt::print("{}\n", tally.summary());
  EXPECT_TRUE(tally.meets_targets());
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
