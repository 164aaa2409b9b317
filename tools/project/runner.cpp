#include "tools/project/runner.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <set>

#include "checker/base/watched_script.hpp"
#include "checker/launch/binary.hpp"
#include "checker/launch/file_lock.hpp"
#include "checker/launch/flags.hpp"
#include "tools/project/cases.hpp"
#include "tools/project/check_case.hpp"
#include "tools/project/script.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::project {
namespace {

namespace fs = std::filesystem;

constexpr double longest_listing_seconds = 120;

// One execution shows it, and changes no file.
bool starts_a_process(const Test& test) {
  static const RE2 import("exec[lv]|posix_spawn", RE2::Latin1);
  static const RE2 refusal("calls (v?fork|posix_spawn)");
  if (!RE2::PartialMatch(checker::section_of(test.program, ".dynstr").value_or(""), import) ||
      can_start_a_shell(test))
    return false;
  checker::Job job;
  job.executions = 1;
  job.budget_seconds = 10;
  job.explain = false;
  const report::Result result = check_case(test, job);
  return result.verdict == report::Verdict::unsupported &&
         RE2::PartialMatch(result.reason, refusal);
}

// The pipes and sockets that a process has, other than as its standard output and error.
std::set<fs::path> channels_of(const fs::path& process) {
  std::set<fs::path> channels;
  for (const auto& entry : fs::directory_iterator(process / "fd")) {
    std::error_code closed;
    const int descriptor = std::stoi(entry.path().filename());
    if ((entry.is_fifo(closed) || entry.is_socket(closed)) && descriptor != STDOUT_FILENO &&
        descriptor != STDERR_FILENO)
      channels.insert(fs::read_symlink(entry, closed));
  }
  return channels;
}

// Then the program may wait for what only its runner would send.
bool can_hear_from_runner(const fs::path& command) {
  return fs::is_regular_file("/dev/stdin") ||
         !std::ranges::includes(channels_of(command), channels_of("/proc/self"));
}

Test test_from(const nlohmann::json& start, const Test& runner) {
  Test test{.name = "", .program = start.at("program")};
  test.surroundings.arguments = start.at("arguments");
  test.surroundings.directory = start.at("directory").get<std::string>();
  for (const std::string setting : start.at("environment")) {
    const std::size_t equals = setting.find('=');
    test.surroundings.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  Words name = test.surroundings.arguments;
  if (name.empty() || !fs::equivalent(test.program, runner.program))
    name.insert(name.begin(), fs::path(test.program).filename());
  name.erase(std::unique(name.begin(), name.end()), name.end());
  test.name = fmt::format("{}", fmt::join(name, " "));
  test.has_runner = true;
  if (start.at("hears_from_runner")) {
    test.known_result = without_search(
        report::Verdict::unsupported,
        fmt::format("{} gives it input or a pipe, which a search cannot", runner.name));
  }
  return test;
}

}  // namespace

std::vector<Test> starts_by(const Test& runner) {
  if (runner.is_disabled || !runner.obstacle.empty() || !is_instrumented(runner.program) ||
      !framework_of(runner.program).empty() || !starts_a_process(runner))
    return {};
  const support::TemporaryDirectory folder;
  fs::create_directory(folder.path() / "starts");
  fs::create_symlink(fs::canonical("/proc/self"), folder.path() / "command");
  Test watched = runner;
  watched.surroundings.environment[starts_variable] = folder.path();
  watched.surroundings.environment[checker::watcher_variable] = watcher_path();
  watched.surroundings.environment[checker::checked_variable] = "1";
  run_as_it_is(watched, longest_listing_seconds);

  std::vector<Test> tests;
  for (fs::path note; fs::exists(note = folder.path() / "starts" / std::to_string(tests.size()));)
    tests.push_back(test_from(nlohmann::json::from_cbor(support::read_file(note)), runner));
  if (tests.empty()) return {};
  tests.push_back(runner);
  tests.back().known_result = without_search(
      report::Verdict::no_bug_found,
      "it starts processes, so each start is a test and its own part is not searched");
  return tests;
}

void note_start(const std::string& program, const Words& words) {
  const fs::path folder = std::getenv(starts_variable);
  unsetenv(starts_variable);
  unsetenv(checker::watcher_variable);
  Words environment;
  for (char** setting = environ; *setting != nullptr; ++setting) environment.emplace_back(*setting);
  // Unlike JSON's text, CBOR holds any bytes.
  const auto note =
      nlohmann::json::to_cbor({{"program", program},
                               {"arguments", Words(words.begin() + 1, words.end())},
                               {"directory", fs::current_path().string()},
                               {"environment", environment},
                               {"hears_from_runner", can_hear_from_runner(folder / "command")}});
  const checker::FileLock lock(folder / "lock");
  const auto number = std::distance(fs::directory_iterator(folder / "starts"), {});
  support::write_file(folder / "starts" / std::to_string(number),
                      std::string(note.begin(), note.end()));
}

}  // namespace lifeguard::project
