#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "tools/cli/build_options.hpp"
#include "tools/cli/report_options.hpp"
#include "tools/cli/search_options.hpp"
#include "tools/cli/subcommand.hpp"
#include "tools/project/cases.hpp"
#include "tools/project/suite.hpp"
#include "tools/report/suite_text.hpp"

namespace lifeguard::cli {
namespace {

namespace fs = std::filesystem;

struct TestOptions {
  std::vector<std::string> subjects;
  project::BuildOptions build;
  project::SuiteOptions suite;
  SearchOptions search;
  ReportOptions reports;
};

project::Test test_of_program(const fs::path& program, const project::Words& arguments) {
  if (access(program.c_str(), X_OK) != 0 || fs::is_directory(program)) {
    throw support::UserError(fmt::format(
        "{} {}", program.string(),
        !fs::exists(program)        ? "does not exist"
        : fs::is_directory(program) ? "is a folder: name one build folder, or only programs"
                                    : "is neither a build folder nor a program"));
  }
  return {
      .name = program.filename(), .program = fs::absolute(program), .surroundings = {arguments}};
}

struct Subjects {
  std::vector<project::Test> tests;
  bool lack_asserts = false;
};

Subjects subjects_of(const TestOptions& options, const project::Words& arguments) {
  std::vector<project::Test> tests;
  if (options.subjects.size() == 1 && fs::is_directory(options.subjects.front())) {
    project::BuildOptions build = options.build;
    build.users_folder = options.subjects.front();
    build.jobs = options.search.job().jobs;
    project::InstrumentedBuild instrumented(build);
    tests = instrumented.build_tests();
    for (project::Test& test : tests) {
      project::Words& own = test.surroundings.arguments;
      if (project::is_instrumented(test.program))
        own.insert(own.end(), arguments.begin(), arguments.end());
    }
    return {tests, instrumented.removes_asserts()};
  }
  for (const std::string& program : options.subjects)
    tests.push_back(test_of_program(program, arguments));
  return {tests};
}

report::Result check_project(const TestOptions& options, const Invocation& invocation) {
  project::SuiteOptions suite = options.suite;
  suite.job = options.search.job();
  project::validate(suite);
  std::FILE* stream = options.reports.takes_standard_output() ? stderr : stdout;
  std::size_t done = 0;
  suite.on_result = [&](const report::Result& result, std::size_t count) {
    fmt::print(stream, "{}", report::test_line(result, ++done, count, report::Terminal::detect()));
    std::fflush(stream);
  };
  const Subjects subjects = subjects_of(options, invocation.compiler_flags);
  report::Result result = project::check_suite(subjects.tests, suite);
  if (subjects.lack_asserts) {
    result.detected.emplace_back(
        "This build defines NDEBUG, so it has no assert() to fail. A Debug build checks more.");
  }
  const std::string& first = options.subjects.front();
  if (!fs::is_directory(first) && result.shards == 1 && result.executions == 0 &&
      result.verdict == report::Verdict::no_bug_found && !project::is_instrumented(first)) {
    throw support::UserError(fmt::format(
        "{} was not built by lifeguard-cc or lifeguard-c++, and starts no program that was",
        first));
  }
  return result;
}

Action define_test(CLI::App& command) {
  auto options = std::make_shared<TestOptions>();
  command
      .add_option("BUILD_FOLDER", options->subjects,
                  "A folder that cmake has configured, or programs built by lifeguard-cc; "
                  "arguments for the tests follow --")
      ->required()
      ->type_name("");
  command.add_option("-R,--tests-regex", options->suite.include, "Check the tests that match")
      ->type_name("REGEX");
  command.add_option("-E,--exclude-regex", options->suite.exclude, "Leave out those that match")
      ->type_name("REGEX");
  add_build_options(command, options->build);
  options->search.add_to(command);
  command.get_option("--budget")->description("Stop each test's search after this long (10)");
  command.get_option("--executions")->description("Stop each after this many executions");
  command.get_option("--shard")->description(
      "Check share K of N of the tests; see 'lifeguard merge'");
  options->reports.add_to(command);
  options->reports.to_text = report::suite_text;
  return [options](const Invocation& invocation) {
    return options->reports.publish(options->subjects.front(), invocation,
                                    [&] { return check_project(*options, invocation); });
  };
}

const Subcommand test_subcommand({
    .position = 25,
    .name = "test",
    .summary = "Check a project's own tests, as the project builds them",
    .examples = "lifeguard test build\n"
                "lifeguard test build -R 'Pool\\.' --executions 20000 --junit lifeguard.xml\n"
                "make CXX=lifeguard-c++ pool_test && lifeguard test ./pool_test",
    .define = define_test,
    .takes_compiler_flags = true,
});

}  // namespace
}  // namespace lifeguard::cli
