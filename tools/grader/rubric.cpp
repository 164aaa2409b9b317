#include "tools/grader/rubric.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "tools/grader/source_text.hpp"
#include "tools/support/files.hpp"
#include "tools/support/strict_table.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

constexpr int rubric_version = 1;
constexpr std::int64_t default_executions = 20'000;
// Gradescope allows 10 minutes on half a core, and compiling needs the rest.
constexpr int default_cpu_seconds = 240;
constexpr int most_cpu_seconds = 24 * 3600;
constexpr int most_spurious_events = 8;
constexpr int most_items = 1024;
constexpr int highest_exit_status = 255;

Names with_rule_keys(Names keys) {
  keys.insert(keys.end(), {"executions", "seed", "spurious", "fair_clock", "horizon_seconds",
                           "memory_model", "forbid", "charge_once"});
  return keys;
}

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && relative.is_relative() && *relative.begin() != "..";
}

// Paths must stay inside the folder, so that a copy of it grades the same.
fs::path resolve(const support::StrictTable& table, std::string_view key, const fs::path& folder,
                 const fs::path& given) {
  const fs::path relative = given.lexically_normal();
  if (!stays_inside(relative)) {
    table.reject(key, fmt::format("names '{}', outside the rubric's folder", given.string()));
  }
  if (!fs::exists(folder / relative)) {
    table.reject(key, fmt::format("names '{}', which does not exist", given.string()));
  }
  return folder / relative;
}

Paths resolve_all(const support::StrictTable& table, std::string_view key, const fs::path& folder) {
  Paths paths;
  for (const std::string& given : table.texts(key)) {
    paths.push_back(resolve(table, key, folder, given));
  }
  return paths;
}

Names submitted_names(const support::StrictTable& table, std::string_view key) {
  Names names = table.texts(key);
  for (std::string& name : names) {
    const fs::path normal = fs::path(name).lexically_normal();
    if (!stays_inside(normal) || !normal.has_filename() || is_pattern(normal.parent_path())) {
      table.reject(key, fmt::format("takes names such as 'pool.c' or 'src/*.c', not '{}'", name));
    }
    name = normal;
  }
  return names;
}

Names regular_expressions(const support::StrictTable& table, std::string_view key) {
  Names patterns = table.texts(key);
  for (const std::string& pattern : patterns) {
    const RE2 compiled(pattern, RE2::Quiet);
    if (!compiled.ok()) table.reject(key, "holds a bad regular expression: " + compiled.error());
  }
  return patterns;
}

std::string function_name(const support::StrictTable& table, std::string_view key,
                          const std::string& name) {
  if (RE2::FullMatch(name, R"(\w+)")) return name;
  table.reject(key, fmt::format("takes the names of functions, not '{}'", name));
}

void read_queue_calls(const support::StrictTable& contract, gate::PoolCheck& check) {
  if (!contract.has("queue")) contract.reject("calls", "goes only with 'queue'");
  const support::StrictTable calls = contract.table("calls");
  calls.allow_only({gate::queue_call_roles.begin(), gate::queue_call_roles.end()});
  for (const char* role : gate::queue_call_roles) {
    if (calls.has(role)) check.queue_calls[role] = function_name(calls, role, calls.text(role));
  }
  const bool is_bounded = calls.has("blocking-push") || calls.has("try-push");
  if (is_bounded == calls.has("push"))
    contract.reject("calls", "must have either 'push', or 'blocking-push' or 'try-push'");
  if (!calls.has("blocking-pop") && !calls.has("try-pop") && !calls.has("steal"))
    contract.reject("calls", "must have 'blocking-pop', 'try-pop' or 'steal'");
  if (is_bounded) check.capacity = static_cast<int>(contract.integer("capacity", 0, 1, most_items));
}

gate::PoolCheck read_contract(const support::StrictTable& table, const fs::path& folder) {
  table.allow_only({"pool", "adapter", "sources", "promises", "drops_at_shutdown", "workers",
                    "tasks", "queue", "producers", "consumers", "calls", "capacity"});
  gate::PoolCheck check;
  if (table.has("adapter"))
    check.files = {resolve(table, "adapter", folder, table.text("adapter"))};
  std::ranges::copy(resolve_all(table, "sources", folder), std::back_inserter(check.files));
  check.pool = table.text("pool");
  check.queue = table.text("queue");
  if (table.has("pool") && table.has("queue"))
    table.reject("queue", "name a pool or a queue, not both");
  if (table.has("calls")) read_queue_calls(table, check);
  if (table.has("capacity") && check.capacity == 0)
    table.reject("capacity", "goes only with the 'calls' of a bounded queue");
  check.producers = static_cast<int>(table.integer("producers", 0, 1, gate::most_queue_threads));
  check.consumers = static_cast<int>(table.integer("consumers", 0, 1, gate::most_queue_threads));
  check.promises = table.texts("promises", gate::promise_names(check, gate::Promises::every_one));
  check.drops_at_shutdown = table.flag("drops_at_shutdown");
  check.workers = static_cast<int>(table.integer("workers", check.workers, 1, gate::most_workers));
  check.tasks = static_cast<int>(table.integer("tasks", check.tasks, 1, gate::most_tasks));
  return check;
}

// Finds the paths among the flags, so that they mean the same from any folder and in the sandbox.
void read_flags(const Names& flags, const fs::path& home, Rubric& rubric) {
  static const RE2 takes_path("(-I|-iquote|-isystem|-idirafter|-include|-L|@|)([^-].*|)");
  for (std::size_t i = 0; i < flags.size(); ++i) {
    std::string option;
    std::string given;
    if (!RE2::FullMatch(flags[i], takes_path, &option, &given)) {
      rubric.flags.push_back(flags[i]);
      continue;
    }
    if (given.empty() && i + 1 < flags.size()) given = flags[++i];
    fs::path path = (home / given).lexically_normal();
    const fs::path relative = path.lexically_relative(home);
    if (!stays_inside(relative)) {
      rubric.outside_paths.push_back(path);
    } else if (!fs::exists(rubric.folder() / relative)) {
      path = given;  // Not a path, or one that the compiler looks up.
    } else if (option == "-I" || option == "-iquote") {
      rubric.include_folders.push_back(rubric.folder() / relative);
      continue;
    } else {
      rubric.data.push_back(rubric.folder() / relative);
      path = relative;
    }
    if (option.starts_with("-i")) rubric.flags.push_back(std::exchange(option, ""));
    rubric.flags.push_back(option + path.string());
  }
}

Rules read_rules(const support::StrictTable& table, Rules rules) {
  checker::Job& job = rules.job;
  job.executions = table.integer("executions", job.executions, 1, INT64_MAX);
  job.seed = table.integer("seed", job.seed, 0, INT64_MAX);
  job.spurious = static_cast<int>(table.integer("spurious", job.spurious, 0, most_spurious_events));
  if (table.has("fair_clock")) job.fair_clock = table.flag("fair_clock");
  job.horizon_seconds = table.number("horizon_seconds", job.horizon_seconds);
  if (table.has("memory_model")) {
    const Names models(checker::memory_model_names.begin(), checker::memory_model_names.end());
    job.memory_model = static_cast<checker::MemoryModel>(
        std::ranges::find(models, table.text("memory_model", models)) - models.begin());
  }
  if (table.has("forbid")) {
    rules.forbidden = table.texts("forbid", {"busy-waiting", "polling", "seq-cst", "leaks"});
    job.leaks = std::erase(rules.forbidden, "leaks") != 0;
  }
  if (table.has("charge_once")) rules.charges_once = table.flag("charge_once");
  return rules;
}

RubricTest::Kind kind_of_test(const support::StrictTable& table) {
  const Names for_schedules{"schedule", "schedule_prefix", "expect"};
  const Names for_programs{"exit_status", "output", "output_matches", "output_lacks"};
  const auto refuse = [&](const Names& keys, std::string_view problem) {
    for (const std::string& key : keys) {
      if (table.has(key)) table.reject(key, problem);
    }
  };
  if (table.has("scenario")) {
    for (const Names& keys : {Names{"sources", "arguments"}, for_schedules, for_programs}) {
      refuse(keys, "does not go with 'scenario'");
    }
    return RubricTest::Kind::contract;
  }
  if (table.has("schedule")) {
    for (const Names& keys : {Names{"files"}, for_programs}) {
      refuse(keys, "does not go with 'schedule'");
    }
    table.require({"expect"});
    return RubricTest::Kind::schedule;
  }
  refuse(for_schedules, "goes only with 'schedule'");
  return RubricTest::Kind::program;
}

// `test` comes with what the rubric says for all tests.
RubricTest read_test(const support::StrictTable& table, const Rubric& rubric, RubricTest test) {
  table.allow_only(with_rule_keys({"name", "points", "visibility", "files", "sources", "arguments",
                                   "exit_status", "output", "output_matches", "output_lacks",
                                   "scenario", "schedule", "schedule_prefix", "expect"}));
  table.require({"name", "points"});
  test.kind = kind_of_test(table);
  test.name = table.text("name");
  if (std::ranges::count(rubric.tests, test.name, &RubricTest::name) != 0) {
    table.reject("name", "is already that of another test");
  }
  test.points = table.number("points", 0);
  test.visibility =
      table.text("visibility", {"visible", "hidden", "after_due_date", "after_published"});
  if (test.visibility.empty()) test.visibility = "visible";
  test.rules = read_rules(table, test.rules);
  if (table.has("files")) test.files = table.texts("files", rubric.files);
  if (table.has("schedule")) test.files = {table.text("schedule", rubric.files)};
  test.scenario = table.text("scenario", gate::scenario_names(rubric.contract));

  if (table.has("sources")) test.sources = resolve_all(table, "sources", rubric.folder());
  if (test.kind == RubricTest::Kind::contract) test.sources = rubric.contract.files;
  const bool may_hold_main =
      test.kind == RubricTest::Kind::program && std::ranges::any_of(test.files, is_source);
  if (test.sources.empty() && test.kind != RubricTest::Kind::contract && !may_hold_main) {
    table.reject("sources", "is missing, and the test has no 'scenario'");
  }
  test.has_main = test.kind == RubricTest::Kind::contract ||
                  std::ranges::any_of(test.sources, [](const fs::path& file) {
                    return defines_main(support::read_file(file));
                  });
  test.arguments = table.texts("arguments");
  test.rules.job.exit_status =
      table.has_text("exit_status") && table.text("exit_status", {"any"}) == "any"
          ? checker::any_status
          : static_cast<int>(table.integer("exit_status", 0, 0, highest_exit_status));
  if (table.has("output")) test.output.text = table.text("output");
  test.output.matches = regular_expressions(table, "output_matches");
  test.output.lacks = regular_expressions(table, "output_lacks");
  test.schedule_prefix = table.integers("schedule_prefix");
  test.expected_failure = table.text("expect");
  return test;
}

void read_tests(const support::StrictTable& top, Rubric& rubric) {
  RubricTest usual;
  usual.rules.job.executions = default_executions;
  usual.rules = read_rules(top, usual.rules);
  usual.sources = resolve_all(top, "sources", rubric.folder());
  usual.files = rubric.files;
  for (const support::StrictTable& test : top.tables("test")) {
    std::erase(usual.files, test.text("schedule"));
  }
  for (const support::StrictTable& test : top.tables("test")) {
    rubric.tests.push_back(read_test(test, rubric, usual));
    for (const std::string& argument : rubric.tests.back().arguments) {
      const fs::path relative = fs::path(argument).lexically_normal();
      std::error_code no_path;
      if (stays_inside(relative) && fs::is_regular_file(rubric.folder() / relative, no_path)) {
        rubric.data.push_back(rubric.folder() / relative);
      }
    }
  }
  if (rubric.tests.empty()) top.reject("test", "must hold at least one test");
}

std::vector<Penalty> read_penalties(const support::StrictTable& top, std::string_view key) {
  std::vector<Penalty> penalties;
  for (const support::StrictTable& penalty : top.tables(key)) {
    penalty.expect({"failure", "points"});
    penalties.push_back({penalty.text("failure"), penalty.number("points", 0)});
  }
  return penalties;
}

}  // namespace

Rubric load_rubric(const fs::path& path, const fs::path& home) {
  const fs::path file = fs::is_directory(path) ? path / "rubric.toml" : path;
  const toml::table document = support::parse_toml(file);
  const support::StrictTable top(document);
  top.require_version(rubric_version);
  top.allow_only(with_rule_keys({"version", "title", "hints", "files", "extra_files", "ignore",
                                 "sources", "flags", "include_folders", "data", "forbidden_calls",
                                 "cpu_seconds", "contract", "test", "cap", "deduction"}));
  top.require({"version", "title", "files", "test"});

  Rubric rubric;
  const fs::path folder = fs::canonical(fs::absolute(file).parent_path());
  rubric.file = folder / file.filename();
  rubric.title = top.text("title");
  rubric.hints = top.texts("hints");
  rubric.files = submitted_names(top, "files");
  if (rubric.files.empty()) top.reject("files", "must name at least one file");
  rubric.extra_files = submitted_names(top, "extra_files");
  rubric.ignored = top.texts("ignore");
  rubric.include_folders = resolve_all(top, "include_folders", folder);
  rubric.data = resolve_all(top, "data", folder);
  read_flags(top.texts("flags"), home.empty() ? folder : home, rubric);
  for (const std::string& name : top.texts("forbidden_calls"))
    rubric.forbidden_calls.push_back(function_name(top, "forbidden_calls", name));
  if (top.has("contract")) {
    rubric.contract = read_contract(top.table("contract"), folder);
    rubric.has_adapter = top.table("contract").has("adapter");
  }
  rubric.cpu_seconds =
      static_cast<int>(top.integer("cpu_seconds", default_cpu_seconds, 1, most_cpu_seconds));
  read_tests(top, rubric);
  rubric.caps = read_penalties(top, "cap");
  rubric.deductions = read_penalties(top, "deduction");
  return rubric;
}

}  // namespace lifeguard::course
