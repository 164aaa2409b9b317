#include "tools/project/check_case.hpp"

#include <fmt/core.h>

#include <utility>

#include "checker/launch/cache.hpp"

namespace lifeguard::project {
namespace {

std::string label_for(const std::string& name) { return checker::digest(name).substr(0, 8) + "."; }

// The real runtime then hides the stand-in that the program was linked with.
checker::Surroundings with_runtime(checker::Surroundings surroundings) {
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  std::string& path =
      surroundings.environment.try_emplace("LD_LIBRARY_PATH", inherited != nullptr ? inherited : "")
          .first->second;
  path = checker::library_directory().string() + (path.empty() ? "" : ":") + path;
  return surroundings;
}

// The test's reason, if every execution that ended was skipped.
std::optional<std::string> why_skipped(const Test& test, const report::Result& result) {
  constexpr std::string_view mark = "skipped: ";
  if (result.failure) {
    const std::string ending = fmt::format("exits with status {}", test.skip_status.value_or(-1));
    if (!result.failure->message.ends_with(ending)) return std::nullopt;
    return "it " + ending;
  }
  if (result.verdict == report::Verdict::unsupported || result.outcomes.size() != 1)
    return std::nullopt;
  const std::string& outcome = result.outcomes.begin()->first;
  if (!outcome.starts_with(mark)) return std::nullopt;
  const Words lines = lines_of(outcome.substr(mark.size()));
  return lines.empty() ? "it skips itself" : lines.front();
}

}  // namespace

report::Result check_case(const Test& test, checker::Job job) {
  job.output = test.output;
  // Tests guard themselves with generous limits on the time that they take.
  job.limits_delays = true;
  job.outside_signals = test.is_in_script;
  if (test.output.is_inverted) job.exit_status = checker::any_status_but_zero;
  report::Result result = checker::search_in(with_runtime(test.surroundings), test.program, job);
  if (const auto reason = why_skipped(test, result)) return skipped(*reason);
  // Its status may mean "skipped" to the runner, or it may lack a file that the runner makes.
  if (test.has_runner && result.failure && result.trace && result.trace->threads.size() < 2) {
    return without_search(
        report::Verdict::unsupported,
        "apart from its runner it fails before it starts a thread: " + result.failure->message);
  }
  if (test.output.is_inverted && result.failure && result.failure->kind == "exit-status")
    result.failure->message += ", though the test is meant to fail";
  return result;
}

report::Result without_search(report::Verdict verdict, std::string reason) {
  report::Result result;
  result.verdict = verdict;
  result.reason = std::move(reason);
  return result;
}

report::Result skipped(std::string reason) {
  report::Result result = without_search(report::Verdict::no_bug_found, std::move(reason));
  result.waiver = report::Waiver::skipped;
  return result;
}

void label_tokens(report::Result& result, const std::string& name) {
  if (!result.replay.empty()) result.replay.insert(0, label_for(name));
  for (report::Finding& finding : result.further_findings)
    finding.replay.insert(0, label_for(name));
}

bool is_token_for(const std::string& token, const std::string& name) {
  return token.starts_with(label_for(name));
}

std::string without_label(const std::string& token) { return token.substr(token.find('.') + 1); }

}  // namespace lifeguard::project
