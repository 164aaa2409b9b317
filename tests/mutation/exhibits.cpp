#include "tests/mutation/exhibits.hpp"

#include <sstream>

#include "tools/catalogue/change.hpp"
#include "tools/catalogue/stage.hpp"

namespace lifeguard::mutation {
namespace {

using Lines = std::vector<std::string>;

std::string line_at(const std::string& text, int number) {
  std::istringstream stream(text);
  std::string line;
  while (number-- > 0) std::getline(stream, line);
  return line;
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

}  // namespace

bool judge_exhibits(testing::SuspectTally& tally) {
  bool are_explained = true;
  for (const catalogue::Exhibit& exhibit : catalogue::all_exhibits()) {
    checker::Job job;
    job.executions = 20'000;
    const report::Result result =
        check(catalogue::Subject(exhibit, catalogue::Variant::naive), job);
    const auto is_in_scenario = [](const report::Suspect& suspect) {
      return suspect.file.find("/models/") != std::string::npos;
    };
    if (!result.failure || !result.trace || result.trace->steps.empty() ||
        std::ranges::any_of(result.failure->suspects, is_in_scenario)) {
      fmt::print("UNEXPLAINED {}\n", exhibit.name);
      are_explained = false;
      continue;
    }
    const Lines at_fault = lines_at_fault(exhibit);
    const int rank = tally.add(*result.failure, [&](const report::Suspect& suspect) {
      const std::string line = line_at(result.trace->sources.at(suspect.file), suspect.line);
      return suspect.file.ends_with(exhibit.naive_file) &&
             std::ranges::count(at_fault, bare(line)) != 0;
    });
    if (rank != 1) fmt::print("{}: suspect {}\n", exhibit.name, rank);
  }
  return are_explained;
}

}  // namespace lifeguard::mutation
