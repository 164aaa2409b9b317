#include "tools/cli/search_options.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <map>

#include "checker/driver/suppressions.hpp"
#include "tools/support/process.hpp"
#include "tools/support/suggest.hpp"

namespace lifeguard::cli {
namespace {

// They change which executions there are, so a replay keeps them.
constexpr const char* rules_group = "Rules";

constexpr int most_jobs = 1024;
constexpr int most_spurious = 100;
constexpr double longest_budget_seconds = 365.0 * 24 * 3600;

double parse_time(const char* option, const std::string& text) {
  const std::map<std::string, double> units{{"", 1},   {"s", 1},    {"ms", 1e-3},
                                            {"m", 60}, {"min", 60}, {"h", 3600}};
  char* rest = nullptr;
  const double number = std::strtod(text.c_str(), &rest);
  const auto unit = units.find(rest);
  const double seconds = unit == units.end() ? 0 : number * unit->second;
  if (seconds > 0 && seconds <= longest_budget_seconds) return seconds;
  throw CLI::ValidationError(option,
                             fmt::format("'{}' is not a time such as 30, 0.5 or 10m", text));
}

checker::Strategy parse_strategy(const std::string& text) {
  using checker::Strategy;
  const std::map<std::string, Strategy> strategies{
      {"auto", Strategy::automatic},          {"sample", Strategy::sample},
      {"exhaustive", Strategy::exhaustive},   {"uncached", Strategy::uncached},
      {"brute-force", Strategy::brute_force}, {"graph", Strategy::graph}};
  if (strategies.contains(text)) return strategies.at(text);
  std::vector<std::string> names;
  names.reserve(strategies.size());
  for (const auto& [name, strategy] : strategies) names.push_back(name);
  throw CLI::ValidationError("--strategy", fmt::format("there is no strategy '{}'{}", text,
                                                       support::did_you_mean(text, names)));
}

checker::MemoryModel parse_memory_model(const std::string& text) {
  const auto& names = checker::memory_model_names;
  const auto* found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<checker::MemoryModel>(found - names.begin());
  throw CLI::ValidationError("--memory-model",
                             fmt::format("'{}' is none of {}", text, fmt::join(names, ", ")));
}

void add_suppressions(const std::vector<std::string>& paths, checker::Job& job) try {
  for (const std::string& path : paths)
    std::ranges::copy(checker::read_suppressions(path), std::back_inserter(job.suppressions));
} catch (const std::runtime_error& error) {
  throw CLI::ValidationError("--suppress", error.what());
}

void switch_off(const std::vector<std::string>& names, checker::Reductions& reductions) {
  std::vector<std::string> known;
  for (const auto& [name, is_on] : checker::reduction_switches) {
    known.emplace_back(name);
    reductions.*is_on &= std::ranges::count(names, name) == 0;
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) != 0) continue;
    throw CLI::ValidationError("--without",
                               fmt::format("'{}' is none of {}", name, fmt::join(known, ", ")));
  }
}

}  // namespace

void parse_shard(const std::string& text, int& shard, int& shards) {
  int length = 0;
  std::sscanf(text.c_str(), "%6d/%6d%n", &shard, &shards, &length);
  if (length == 0 || length != std::ssize(text) || shard < 1 || shard > shards) {
    throw CLI::ValidationError("--shard", fmt::format("'{}' is not K/N with K from 1 to N", text));
  }
}

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    std::string digits = text;
    const auto separator = [](char letter) { return letter == ',' || letter == '_'; };
    if (text.size() > 4 && separator(text[text.size() - 4])) std::erase_if(digits, separator);
    char* rest = nullptr;
    const long double number = std::strtold(digits.c_str(), &rest);
    if (text.empty() || *rest != '\0' || number != std::floor(number) || number < least) {
      return fmt::format("'{}' is not a whole number of {} or more", text, least);
    }
    if (number > most) return fmt::format("'{}' is above the limit of {}", text, most);
    text = std::to_string(static_cast<std::uint64_t>(number));
    return "";
  };
  return {check, ""};
}

CLI::Option* add_schedule_option(CLI::App& command, std::vector<int>& schedule) {
  return command.add_option("--schedule", schedule, "Run these threads in turn; main is 0")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(whole_number(0))
      ->excludes("--replay")
      ->type_name("N,N,...")
      ->group(search_group);
}

void SearchOptions::add_to(CLI::App& command) {
  command_ = &command;
  job_.jobs = support::available_cores();
  const auto number = [&](const char* name, auto& value, const char* help, auto... range) {
    command.add_option(name, value, help)
        ->transform(whole_number(range...))
        ->type_name("N")
        ->group(search_group);
  };
  const auto text = [&](const char* name, const char* type, const char* help,
                        const std::function<void(const std::string&)>& parse) {
    return command.add_option_function<std::string>(name, parse, help)
        ->type_name(type)
        ->group(search_group);
  };
  text("--budget", "SECONDS", "Stop after this long (10, or no limit with --executions)",
       [this](const std::string& value) { budget_seconds_ = parse_time("--budget", value); });
  number("--executions", job_.executions, "Stop after this many executions", 1, INT64_MAX);
  number("--seed", job_.seed, "Seed for the sampled schedules (0)", 0, UINT64_MAX);
  number("-j,--jobs", job_.jobs, "Cores to use (all)", 1, most_jobs);
  text("--shard", "K/N", "Search share K of N; see 'lifeguard merge'",
       [this](const std::string& value) { parse_shard(value, job_.shard, job_.shards); });
  text("--replay", "TOKEN", "Run one recorded schedule again", [this](const std::string& value) {
    if (value.empty()) throw CLI::ValidationError("--replay", "the token is empty");
    job_.replay = value;
  });
  command.add_flag("--gdb", job_.debugs, "Run the --replay in gdb, and stop at the failure")
      ->needs("--replay")
      ->group(search_group);
  number("--spurious", job_.spurious, "Spurious wake-ups and weak CAS failures an execution (1)", 0,
         most_spurious);
  number("--memory", job_.memory_megabytes,
         "Megabytes that each process of the search may use (2048)", 1);
  text("--strategy", "NAME", "auto, sample, exhaustive, uncached, brute-force or graph",
       [this](const std::string& value) { job_.strategy = parse_strategy(value); });
  command
      .add_option_function<std::vector<std::string>>(
          "--without", [this](const auto& names) { switch_off(names, job_.reductions); },
          "Switch off reductions, to test the checker itself")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NAME,...")
      ->group(search_group);
  text("--horizon", "SECONDS",
       "A deadline this far away must be waited for; a nearer one may come at once (1; in check, "
       "never)",
       [this](const std::string& value) { job_.horizon_seconds = parse_time("--horizon", value); })
      ->group(rules_group);
  text("--memory-model", "NAME", "rc11 (C++'s own, the default), tso (x86) or sc",
       [this](const std::string& value) { job_.memory_model = parse_memory_model(value); })
      ->group(rules_group);
  command
      .add_option_function<std::vector<std::string>>(
          "--suppress", [this](const auto& paths) { add_suppressions(paths, job_); },
          "Go on past what this file of ThreadSanitizer's lists; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->group(search_group);
  command.add_flag("--fair-clock", job_.fair_clock, "Let time pass only while no thread can run")
      ->group(rules_group);
  command
      .add_flag_callback(
          "--faults", [this] { job_.faults = 1; },
          "Let one thread start or allocation fail in each execution")
      ->group(rules_group);
  command.add_flag("--keep-going", job_.keep_going, "Count failures instead of stopping at one")
      ->group(search_group);
}

checker::Job SearchOptions::job() const {
  checker::Job job = job_;
  job.budget_seconds = budget_seconds_.value_or(job.executions == 0 ? default_budget_seconds : 0);
  const CLI::Option* coverage = command_->get_option_no_throw("--coverage");
  job.coverage = coverage != nullptr && coverage->count() != 0;
  job.all_findings = job.reads_annotations = true;
  job.progress = isatty(STDERR_FILENO) != 0;
  return job;
}

}  // namespace lifeguard::cli
