#include <memory>

#include "checker/launch/launch.hpp"
#include "tools/cli/report_options.hpp"
#include "tools/cli/search_options.hpp"
#include "tools/cli/subcommand.hpp"

namespace lifeguard::cli {
namespace {

struct RunOptions {
  std::vector<std::string> files;
  std::vector<std::string> arguments;
  std::vector<int> schedule;
  bool weakens_orders = false;
  SearchOptions search;
  ReportOptions reports;
};

report::Result run_program(const RunOptions& options, const Invocation& invocation) {
  checker::Job job = options.search.job();
  job.weakens_orders = options.weakens_orders;
  if (!options.schedule.empty()) {
    job.strategy = checker::Strategy::follow;
    job.schedule = options.schedule;
  }
  // A program may use Lifeguard's pool and queues, unless it brings its own copy.
  std::vector<std::string> flags = invocation.compiler_flags;
  for (const char* library : {"pool/include", "queues/include"})
    flags.insert(flags.end(), {"-idirafter", checker::share_directory() / library});
  const auto executable = checker::compile(
      {.sources = {options.files.begin(), options.files.end()}, .flags = flags, .jobs = job.jobs});
  report::Result result = checker::search(executable, job, options.arguments);
  result.name = std::filesystem::path(options.files.front()).filename();
  return result;
}

Action define_run(CLI::App& command) {
  auto options = std::make_shared<RunOptions>();
  command.add_option("FILE", options->files, "C or C++ sources; flags for the compiler follow --")
      ->required()
      ->type_name("");
  command.add_option("--arg", options->arguments, "An argument for the program; may be repeated")
      ->allow_extra_args(false);
  options->search.add_to(command);
  add_schedule_option(command, options->schedule)->excludes("--strategy");
  command.add_flag("--weaken-orders", options->weakens_orders,
                   "If it is verified, say which memory orders are stronger than it needs");
  options->reports.add_to(command);
  return [options](const Invocation& invocation) {
    return options->reports.publish(options->files.front(), invocation,
                                    [&] { return run_program(*options, invocation); });
  };
}

const Subcommand run_subcommand({
    .position = 20,
    .name = "run",
    .summary = "Check a C or C++ program that has a main()",
    .examples = "lifeguard run queue_test.cpp\n"
                "lifeguard run main.c pool.c --html report.html -- -Iinclude -DWORKERS=2",
    .define = define_run,
    .takes_compiler_flags = true,
});

}  // namespace
}  // namespace lifeguard::cli
