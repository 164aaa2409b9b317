#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "tools/cli/quantity_option.hpp"
#include "tools/cli/report_options.hpp"
#include "tools/cli/search_options.hpp"
#include "tools/cli/subcommand.hpp"
#include "tools/lab/experiment.hpp"
#include "tools/lab/measure.hpp"
#include "tools/lab/presets.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/process.hpp"
#include "tools/support/suggest.hpp"

namespace lifeguard::cli {
namespace {

// Each trial runs in a child: this same command, with the trial's name in this variable.
constexpr const char* trial_variable = "LIFEGUARD_LAB_TRIAL";

// What the user changes of a preset's base trial.
struct TrialChanges {
  std::string arrivals, service_times;
  std::optional<double> rate, duration, cpu, sleep;
  std::optional<std::size_t> payload, buffer, queue_bound, memory_cap;
  std::optional<int> workers, thread_cap;
  std::optional<std::uint64_t> seed;

  void add_to(CLI::App& command);
  lab::Trial applied_to(lab::Trial trial) const;
};

const std::map<std::string, lab::Arrivals> arrival_names{{"steady", lab::Arrivals::steady},
                                                         {"poisson", lab::Arrivals::poisson},
                                                         {"bursty", lab::Arrivals::bursty}};
const std::map<std::string, lab::ServiceTimes> service_time_names{
    {"fixed", lab::ServiceTimes::fixed}, {"exponential", lab::ServiceTimes::exponential}};

void TrialChanges::add_to(CLI::App& command) {
  using lab::parse_bytes, lab::parse_per_second, lab::parse_seconds;
  const auto choice = [&](const char* name, std::string& target, const auto& names,
                          const char* help) {
    command.add_option(name, target, help)
        ->transform(CLI::IsMember(names, CLI::ignore_case).description(""))
        ->type_name("NAME");
  };
  const auto count = [&](const char* name, auto& target, std::int64_t most, const char* help) {
    command.add_option(name, target, help)->transform(whole_number(1, most))->type_name("N");
  };
  choice("--arrivals", arrivals, arrival_names, "How tasks arrive: steady, poisson or bursty");
  add_quantity(command, "--rate", "RATE", rate, parse_per_second, "How fast they arrive: 120/s");
  add_quantity(command, "--duration", "TIME", duration, parse_seconds, "Of each trial: 5s");
  add_quantity(command, "--cpu", "TIME", cpu, parse_seconds, "How long a task computes");
  add_quantity(command, "--sleep", "TIME", sleep, parse_seconds, "How long it then sleeps");
  choice("--service-times", service_times, service_time_names,
         "How those two vary: fixed or exponential");
  add_quantity(command, "--payload", "SIZE", payload, parse_bytes, "Memory held from submission");
  add_quantity(command, "--buffer", "SIZE", buffer, parse_bytes, "Memory held while running: 12MB");
  count("--workers", workers, 30'000, "Of each pool; in a sweep, the most");
  count("--queue", queue_bound, 10'000'000, "The bound of a bounded queue (4 a worker)");
  add_quantity(command, "--memory-cap", "SIZE", memory_cap, parse_bytes,
               "Stop a trial that holds this much");
  count("--thread-cap", thread_cap, 30'000, "Stop a trial that needs more threads (2000)");
  command.add_option("--seed", seed, "Of the arrivals and service times")->type_name("N");
}

lab::Trial TrialChanges::applied_to(lab::Trial trial) const {
  const auto change = [](auto& field, const auto& value) {
    if (value) field = *value;
  };
  lab::Workload& workload = trial.workload;
  if (!arrivals.empty()) workload.arrivals = arrival_names.at(arrivals);
  if (!service_times.empty()) workload.service_times = service_time_names.at(service_times);
  if (cpu || sleep) {
    workload.cpu = cpu.value_or(0);
    workload.sleep = sleep.value_or(0);
  }
  change(workload.rate, rate);
  change(workload.duration, duration);
  change(workload.payload, payload);
  change(workload.buffer, buffer);
  change(workload.seed, seed);
  change(trial.setup.workers, workers);
  change(trial.setup.queue_bound, queue_bound);
  change(trial.caps.memory, memory_cap);
  change(trial.caps.threads, thread_cap);
  return trial;
}

struct LabOptions {
  std::vector<lab::Preset> presets = lab::presets(support::available_cores());
  std::string preset = presets.front().name;
  TrialChanges changes;
  std::vector<std::string> only;
  std::string json;
  std::string html;
};

template <class Named>
const Named& find_named(const std::vector<Named>& all, const std::string& name, const char* noun) {
  std::vector<std::string> names;
  for (const Named& one : all) {
    if (one.name == name) return one;
    names.push_back(one.name);
  }
  throw support::UserError(fmt::format("unknown {} '{}'{}\nChoose from: {}.", noun, name,
                                       support::did_you_mean(name, names), fmt::join(names, ", ")));
}

lab::Measurement measure_in_child(const lab::Trial& trial, const Invocation& invocation) {
  constexpr double seconds_to_spare = 60;
  support::Command command{.arguments = {"/proc/self/exe"},
                           .environment = {{trial_variable, trial.name}},
                           .limits = {.wall_seconds = trial.workload.duration + seconds_to_spare}};
  command.arguments.insert(command.arguments.end(), invocation.words.begin(),
                           invocation.words.end());
  const bool show_progress = isatty(STDERR_FILENO) != 0;
  if (show_progress) fmt::print(stderr, "Running {}...", trial.name);
  const support::Completion child = support::run_process(command);
  if (show_progress) fmt::print(stderr, "\r\033[K");
  if (support::interrupted()) throw support::Interrupted();
  if (child.exit_code != 0) {
    throw std::runtime_error(fmt::format("the trial '{}' ended with status {}\n{}", trial.name,
                                         child.exit_code, child.errors));
  }
  return lab::measurement_from_json(child.output);
}

int run_lab(const LabOptions& options, const Invocation& invocation) {
  const lab::Preset& preset = find_named(options.presets, options.preset, "preset");
  const lab::Trial base = options.changes.applied_to(preset.base);
  lab::check_trial(base);
  const std::vector<lab::Trial> all = preset.variations(base);
  if (const char* name = std::getenv(trial_variable)) {
    fmt::print("{}", lab::to_json(lab::measure(find_named(all, name, "trial"))));
    return 0;
  }

  std::vector<lab::Trial> chosen = options.only.empty() ? all : std::vector<lab::Trial>();
  for (const std::string& name : options.only) chosen.push_back(find_named(all, name, "trial"));
  // The lesson compares all the trials.
  const std::string lesson = chosen.size() < all.size() ? "" : preset.lesson;
  lab::Experiment experiment{preset.name, preset.title, lab::describe(base.workload), lesson, {}};
  for (const lab::Trial& trial : chosen) {
    experiment.trials.push_back({trial, measure_in_child(trial, invocation)});
  }

  if (options.json != "-" && options.html != "-") fmt::print("{}", lab::to_text(experiment));
  if (!options.json.empty()) emit_report(options.json, lab::to_json(experiment));
  if (!options.html.empty()) emit_report(options.html, lab::to_html(experiment));
  return 0;
}

Action define_lab(CLI::App& command) {
  auto options = std::make_shared<LabOptions>();
  std::string menu = "The experiment; by default, the first";
  for (const lab::Preset& preset : options->presets) {
    menu += fmt::format("\n  {:<14}{}", preset.name, preset.title);
  }
  command.add_option("PRESET", options->preset, menu)->type_name("");
  command.add_option("--only", options->only, "Run just these trials: unbounded,abort")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NAMES");
  options->changes.add_to(command);
  add_report_file(command, "--json", options->json,
                  "Write the figures as JSON; - is standard output");
  add_report_file(command, "--html", options->html, "Write a page of charts");
  return [options](const Invocation& invocation) { return run_lab(*options, invocation); };
}

const Subcommand lab_subcommand({
    .position = 90,
    .name = "lab",
    .summary = "Overload real threads, and compare queues and rejection policies",
    .examples = "lifeguard lab resize --html resize.html\n"
                "lifeguard lab --arrivals bursty --rate 500/s --sleep 10ms --only unbounded,abort",
    .define = define_lab,
});

}  // namespace
}  // namespace lifeguard::cli
