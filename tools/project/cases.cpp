#include "tools/project/cases.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "checker/base/instrumentation.hpp"
#include "checker/launch/binary.hpp"
#include "checker/launch/flags.hpp"

namespace lifeguard::project {
namespace {

struct ListedCase {
  std::string name;
  Words arguments;  // All that the program needs to run this case alone.
};

using Listing = std::vector<ListedCase>;

Words joined(Words words, const Words& more) {
  checker::extend(words, more);
  return words;
}

// Runs the program outside the checker. Nothing if it does not end properly.
Words lines_printed(const Test& test, const Words& arguments, bool status_counts = true) {
  const support::Completion done =
      support::run_process({.arguments = joined({test.program}, arguments),
                            .environment = test.surroundings.environment,
                            .directory = test.surroundings.directory,
                            .limits = {.wall_seconds = 120}});
  if (done.signal != 0 || (status_counts && done.exit_code != 0)) return {};
  return lines_of(done.output);
}

Listing google_test_cases(const Test& test) {
  static const RE2 suite_line(R"((\S+\.)(?:  #.*)?)", RE2::Latin1);
  static const RE2 case_line(R"(  (\S+)(?:  #.*)?)", RE2::Latin1);
  const Words& given = test.surroundings.arguments;
  Listing cases;
  std::string suite;
  for (const std::string& line : lines_printed(test, joined(given, {"--gtest_list_tests"}))) {
    std::string name;
    if (RE2::FullMatch(line, suite_line, &suite) || suite.empty()) continue;
    if (RE2::FullMatch(line, case_line, &name))
      cases.push_back(
          {suite + name, joined(given, {fmt::format("--gtest_filter={}{}", suite, name)})});
  }
  return cases;
}

Listing catch_cases(const Test& test, bool is_version_2) {
  static const RE2 switch_alone(
      "-[sbeia#]|--(success|break|nothrow|invisibles|abort|filenames-as-tags|skip-benchmarks|"
      "allow-running-no-tests|benchmark-no-analysis)|-.*[=:].*");
  static const RE2 about_reports("(-[ro]|--reporter|--out)([=:].*)?");
  Words options;
  Words filters;
  const Words& given = test.surroundings.arguments;
  for (auto word = given.begin(); word != given.end();) {
    const bool is_option = word->starts_with('-');
    const bool has_value =
        is_option && !RE2::FullMatch(*word, switch_alone) && word + 1 != given.end();
    const auto next = word + (has_value ? 2 : 1);
    if (!RE2::FullMatch(*word, about_reports))
      checker::extend(is_option ? options : filters, {word, next});
    word = next;
  }
  const Words request = is_version_2 ? Words{"--list-test-names-only"}
                                     : Words{"--list-tests", "--verbosity", "quiet"};
  Listing cases;
  // Version 2 exits with the number of cases.
  for (std::string name :
       lines_printed(test, joined(joined(options, filters), request), !is_version_2)) {
    if (name.starts_with("\"#")) name = name.substr(1, name.size() - 2);
    std::string filter = name;
    RE2::GlobalReplace(&filter, R"(^-|[\\,\[\]~"])", R"(\\\0)");
    cases.push_back({name, joined(options, {filter})});
  }
  return cases;
}

// Its filters cannot quote every name, but it can run the cases of one number.
Listing doctest_cases(const Test& test) {
  const Words& given = test.surroundings.arguments;
  Listing cases;
  int rules = 0;
  for (const std::string& line : lines_printed(test, joined(given, {"--dt-list-test-cases"}))) {
    if (line.starts_with(std::string(70, '='))) {
      ++rules;
    } else if (rules == 1) {
      const std::size_t number = cases.size() + 1;
      cases.push_back({line, joined(given, {fmt::format("--dt-first={}", number),
                                            fmt::format("--dt-last={}", number)})});
    }
  }
  return cases;
}

// As those that gtest_discover_tests() and its kin make do. There may be thousands.
bool selects_its_namesake(const Test& test, bool is_catch) {
  return test.name.find_first_of("*?:,[") == std::string::npos &&
         std::ranges::any_of(test.surroundings.arguments, [&](const std::string& word) {
           return word == "--gtest_filter=" + test.name || word == "--test-case=" + test.name ||
                  (is_catch && word == test.name);
         });
}

}  // namespace

bool is_instrumented(const std::string& program) {
  return checker::has_section(program, checker::instrumented_code_section);
}

std::string framework_of(const std::string& program) {
  const std::string marks = checker::section_of(program, "lifeguard_framework").value_or("");
  return marks.substr(0, marks.find('\0'));
}

std::vector<Test> cases_of(const Test& test) {
  const std::string framework = framework_of(test.program);
  // The verdict on these belongs to the whole run.
  const bool is_whole = test.output.is_inverted || !test.output.pass.empty();
  if (framework.empty() || is_whole || test.is_disabled || !test.obstacle.empty()) return {test};

  Test common = test;
  // Its listener tells of a skipped case.
  if (framework == "gtest") std::erase(common.output.skip, R"(\[  SKIPPED \])");
  if (framework == "catch3" && !common.skip_status) common.skip_status = 4;
  const bool is_catch = framework.starts_with("catch");
  if (selects_its_namesake(test, is_catch)) return {common};
  const Listing listing = is_catch               ? catch_cases(test, framework == "catch2")
                          : framework == "gtest" ? google_test_cases(test)
                                                 : doctest_cases(test);
  const auto mentions_case = [&](const std::string& word) {
    return word.ends_with(listing.front().name);
  };
  const Words& given = test.surroundings.arguments;
  if (listing.empty() || (listing.size() == 1 && !given.empty() &&
                          (mentions_case(test.name) || std::ranges::any_of(given, mentions_case))))
    return {common};

  static const RE2 disabled("(^|[./])DISABLED_");
  const bool runs_disabled = std::ranges::count(given, "--gtest_also_run_disabled_tests") != 0;
  std::vector<Test> cases;
  for (const auto& [name, arguments] : listing) {
    Test& each = cases.emplace_back(common);
    each.name = name;
    each.surroundings.arguments = arguments;
    each.is_disabled = framework == "gtest" && !runs_disabled && RE2::PartialMatch(name, disabled);
  }
  return cases;
}

}  // namespace lifeguard::project
