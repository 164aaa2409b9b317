#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "tools/cli/report_options.hpp"
#include "tools/cli/search_options.hpp"
#include "tools/cli/subcommand.hpp"
#include "tools/cli/subject_options.hpp"
#include "tools/gate/baseline.hpp"
#include "tools/gate/check_pool.hpp"
#include "tools/report/json.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::cli {
namespace {

// With compiling, the usual check ends within 15 seconds, and a larger one within a minute.
constexpr double usual_check_seconds = 8;
constexpr double larger_check_seconds = 50;

struct CheckOptions {
  std::vector<std::string> files;
  std::vector<std::string> regressions;
  std::string baseline;
  gate::PoolCheck check;
  SearchOptions search;
  ReportOptions reports;
};

std::string saved_schedule(const std::string& path) {
  const std::string text = support::read_file(path);
  try {
    std::string token = report::from_json(text).replay;
    if (token.empty()) throw support::UserError("this report has no failing schedule");
    return token;
  } catch (const std::exception& error) {
    throw support::UserError(fmt::format("{}: {}", path, error.what()));
  }
}

report::Result check_files(const CheckOptions& options, const CLI::App& command,
                           const Invocation& invocation) {
  gate::PoolCheck check = options.check;
  check.files = {options.files.begin(), options.files.end()};
  check.flags = invocation.compiler_flags;
  check.job = options.search.job();
  if (check.job.faults != 0) {
    throw support::UserError(
        "--faults would fail the contract's own threads too: the scenario thread-failure fails "
        "only the pool's");
  }
  if (command.count("--budget") == 0 && check.job.executions == 0) {
    const gate::PoolCheck usual;
    const bool larger = check.workers > usual.workers || check.tasks > usual.tasks ||
                        check.producers > 2 || check.consumers > 2 ||
                        check.calls > (check.queue.empty() ? 2 : 3);
    check.job.budget_seconds = larger ? larger_check_seconds : usual_check_seconds;
  }
  if (std::erase(check.promises, "all") != 0)
    std::ranges::copy(gate::promise_names(check), std::back_inserter(check.promises));
  check.is_budget_given = command.count("--budget") != 0;
  if (!options.baseline.empty()) {
    check.baseline = gate::read_baseline(options.baseline, check);
    std::ranges::copy(check.baseline->promises, std::back_inserter(check.promises));
  }
  for (const std::string& path : options.regressions) {
    check.saved_schedules.push_back(saved_schedule(path));
  }
  return gate::check_pool(check);
}

void add_contract_options(CLI::App& command, CheckOptions& options) {
  gate::PoolCheck& check = options.check;
  const auto add = [&](const char* name, auto& value, const char* type, const std::string& help) {
    return command.add_option(name, value, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->group("Contract");
  };
  add("--workers", check.workers, "N", "Workers in a scenario (2)")
      ->transform(whole_number(1, gate::most_workers));
  add("--tasks", check.tasks, "N", "Tasks in a scenario (3)")
      ->transform(whole_number(1, gate::most_tasks));
  add("--calls", check.calls, "N",
      "Prove every generated program of up to this many calls (2; 3 for a queue)")
      ->transform(whole_number(1, gate::most_calls));
  add("--promise", check.promises, "NAME,...",
      fmt::format("Require of a pool: {}. Of a queue: {}. Or all",
                  fmt::join(gate::promise_names({}, gate::Promises::every_one), ", "),
                  fmt::join(gate::promise_names({.queue = "any"}), ", ")))
      ->delimiter(',');
  add("--scenario", check.scenarios, "NAME,...", "Run only these")->delimiter(',');
  add("--baseline", options.baseline, "FILE",
      "Fail if a call or a promise that `init --record` wrote here is lost");
  add("--regression", options.regressions, "FILE",
      "Also try the failure saved in this JSON report; may be repeated");
}

Action define_check(CLI::App& command) {
  auto options = std::make_shared<CheckOptions>();
  command
      .add_option("FILE", options->files,
                  "The pool's headers and sources; flags for the compiler follow --")
      ->required()
      ->type_name("");
  add_subject_options(command, options->check);
  add_contract_options(command, *options);
  options->search.add_to(command);
  command.get_option("--budget")
      ->description(fmt::format("Stop after this long ({}; {} with more workers or tasks)",
                                usual_check_seconds, larger_check_seconds));
  command.get_option("--executions")
      ->description("Stop each named scenario after this many executions");
  options->reports.add_to(command);
  return [options, &command](const Invocation& invocation) {
    return options->reports.publish(options->files.front(), invocation,
                                    [&] { return check_files(*options, command, invocation); });
  };
}

const Subcommand check_subcommand({
    .position = 30,
    .name = "check",
    .summary = "Check a thread pool or a queue against its contract",
    .examples =
        "lifeguard check my_pool.hpp --pool MyPool\n"
        "lifeguard check ring.hpp --queue Ring --producers 1 --consumers 1\n"
        "lifeguard check pool.c --drops-at-shutdown -- -Iinclude\n"
        "lifeguard check pool.hpp pool.cpp --promise all --executions 20000 --junit out.xml",
    .define = define_check,
    .takes_compiler_flags = true,
});

}  // namespace
}  // namespace lifeguard::cli
