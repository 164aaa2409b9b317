#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "checker/driver/job_json.hpp"
#include "checker/launch/cache.hpp"
#include "checker/launch/debugger.hpp"
#include "checker/launch/launch.hpp"
#include "checker/launch/libcxx.hpp"
#include "tools/report/json.hpp"
#include "tools/support/files.hpp"
#include "tools/support/process.hpp"

namespace lifeguard::checker {
namespace {

// A search stops itself at its budget, and then shrinks and explains. This is the last resort.
constexpr double seconds_allowed_past_budget = 120;

std::string why_no_result(const support::Completion& completion) {
  if (completion.timed_out) {
    return fmt::format("the search was still running after {:.0f} s", completion.seconds);
  }
  const std::string ending = completion.signal != 0
                                 ? strsignal(completion.signal)
                                 : fmt::format("exit status {}", completion.exit_code);
  return fmt::format("the search ended without a result ({}){}{}", ending,
                     completion.errors.empty() ? "" : "\n", completion.errors);
}

// Whether a file is one that Lifeguard adds to the user's, such as a contract's scenarios.
bool is_harness(const std::string& file) {
  return file.starts_with((share_directory() / "").string()) ||
         file.starts_with((cache_directory() / "subjects/").lexically_normal().string());
}

// Shards divide the same work only if all of this is the same.
std::string fingerprint(const std::filesystem::path& executable, const Job& job,
                        const std::vector<std::string>& arguments) {
  std::string identity = digest(support::read_file(executable)) + rules_identity(job);
  for (const std::string& argument : arguments) identity += '\0' + argument;
  return digest(identity);
}

}  // namespace

std::string rules_identity(const Job& job) {
  return fmt::format("{} {} {} {} {} {} {}", static_cast<int>(job.strategy), job.spurious,
                     job.faults, job.horizon_seconds, job.fair_clock,
                     static_cast<int>(job.memory_model), fmt::join(job.suppressions, " "));
}

support::Command search_command(const std::filesystem::path& executable,
                                const std::filesystem::path& job_path, support::Limits limits) {
  return {.arguments = {executable},
          // Lazy binding would write to the libraries' data, which is part of every state.
          .environment = {{"LIFEGUARD_JOB", job_path}, {"LD_BIND_NOW", "1"}},
          .limits = limits,
          .output_limit = 1 << 12,
          .fixed_addresses = true};
}

report::Result search(const std::filesystem::path& executable, Job job,
                      const std::vector<std::string>& arguments, support::Limits limits) {
  return search_in({arguments}, executable, std::move(job), limits);
}

report::Result search_in(const Surroundings& surroundings, const std::filesystem::path& executable,
                         Job job, support::Limits limits) {
  const std::vector<std::string>& arguments = surroundings.arguments;
  const support::TemporaryDirectory scratch;
  const auto job_path = scratch.path() / "job.json";
  job.result_path = scratch.path() / "result.json";
  // The runtime reserves far more address space than it uses, and caps the program's heap itself.
  if (const auto megabytes = std::exchange(limits.memory_megabytes, 0); megabytes != 0) {
    job.memory_megabytes = std::min(job.memory_megabytes, megabytes);
  }
  const bool debugs = std::exchange(job.debugs, false) && job.explain && !job.replay.empty();
  support::write_file(job_path, to_json(job));

  if (limits.wall_seconds == 0 && job.budget_seconds > 0) {
    limits.wall_seconds = job.budget_seconds + seconds_allowed_past_budget;
  }
  support::Command command = search_command(executable, job_path, limits);
  command.directory = surroundings.directory;
  command.capture_errors = !job.progress;
  command.environment.insert(surroundings.environment.begin(), surroundings.environment.end());
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const support::Completion completion = support::run_process(command);

  report::Result result;
  if (completion.exit_code == 0 && std::filesystem::exists(job.result_path)) {
    result = report::from_json(support::read_file(job.result_path));
  } else if (support::interrupted()) {
    throw support::Interrupted();
  } else {
    result.verdict = report::Verdict::unsupported;
    result.reason = why_no_result(completion);
    result.shard = job.shard;
    result.shards = job.shards;
    result.search_seconds = completion.seconds;
  }
  account_for_libcxx(executable, result);
  std::erase_if(result.coverage, [](const auto& lines) { return is_harness(lines.first); });
  if (debugs && result.failure) {
    job.debugs = true;
    job.coverage = false;  // gdb would stop at its breakpoints.
    support::write_file(job_path, to_json(job));
    run_in_gdb(command);
  }
  if (job.shards > 1) result.fingerprint = fingerprint(executable, job, arguments);
  return result;
}

}  // namespace lifeguard::checker
