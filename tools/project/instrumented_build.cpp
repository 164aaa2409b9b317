#include "tools/project/instrumented_build.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/algorithm/string.hpp>
#include <set>
#include <utility>

#include "checker/launch/cache.hpp"
#include "checker/launch/toolchain.hpp"
#include "tools/project/cases.hpp"
#include "tools/project/ctest.hpp"
#include "tools/project/users_build.hpp"
#include "tools/project/wrapper.hpp"
#include "tools/support/files.hpp"
#include "tools/support/suggest.hpp"

namespace lifeguard::project {
namespace {

namespace fs = std::filesystem;

// Marks a folder as ours, and says what its objects were compiled by.
constexpr const char* toolchain_stamp = "lifeguard-toolchain.txt";
constexpr const char* options_stamp = "lifeguard-options.txt";

fs::path wrappers_folder() {
  return checker::share_directory().parent_path().parent_path() / "bin";
}

std::string contents_if_any(const fs::path& file) {
  return fs::exists(file) ? support::read_file(file) : "";
}

std::vector<fs::path> ctest_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().filename() == "CTestTestfile.cmake") files.push_back(entry);
  }
  return files;
}

// Some projects switch testing on only in a subfolder, where their users then run ctest. What
// FetchContent brings has tests of its own.
std::set<fs::path> ctest_roots(const fs::path& folder) {
  std::set<fs::path> roots;
  for (const fs::path& file : ctest_files(folder)) {
    if (*file.lexically_relative(folder).begin() != "_deps") roots.insert(file.parent_path());
  }
  for (auto root = roots.begin(); root != roots.end(); ++root) {
    const auto is_below = [&](const fs::path& other) {
      return other.string().starts_with(root->string() + '/');
    };
    roots.erase(std::next(root), std::find_if_not(std::next(root), roots.end(), is_below));
  }
  return roots;
}

std::string text_of_ctest_files(const fs::path& folder) {
  std::string text;
  for (const fs::path& file : ctest_files(folder)) text += support::read_file(file);
  return text;
}

bool adds_test(const std::string& line, const std::string& name) {
  return RE2::PartialMatch(line,
                           R"(add_test\((\[=*\[|")?)" + RE2::QuoteMeta(name) + R"((\]=*\]|")? )");
}

// The build tool sees the headers that an object depends on, but none of this.
std::string toolchain_identity() {
  return fmt::format("{}\n{}\n", checker::digest(support::read_file(checker::pass_plugin())),
                     fmt::join(wrapper_compile_flags(false), " "));
}

// The first errors, without the long command lines before them.
std::string compiler_errors(const support::Completion& completion) {
  constexpr std::size_t most_lines = 20;
  Words lines = lines_of(completion.output + "\n" + completion.errors);
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with('[') || line.starts_with("FAILED:") || line.starts_with("ninja:") ||
           line.find(launcher_option) != std::string::npos ||
           line.find(": ***") != std::string::npos;
  });
  lines.resize(std::min(lines.size(), most_lines));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

// Searches are tests too, if the project uses lifeguard_add_model_test().
bool is_a_search(const Test& test) { return fs::path(test.program).filename() == "lifeguard"; }

bool runs(const Test& test, const std::string& file) {
  const auto names = [&](const std::string& word) { return word.find(file) != std::string::npos; };
  return test.program == file || std::ranges::any_of(test.surroundings.arguments, names);
}

}  // namespace

InstrumentedBuild::InstrumentedBuild(BuildOptions options)
    : options_(std::move(options)), cache_(options_.users_folder) {
  const fs::path users = fs::canonical(options_.users_folder);
  if (fs::exists(users / toolchain_stamp)) {
    throw support::UserError(
        fmt::format("{} is the build that Lifeguard made: name the project's own", users.string()));
  }
  if (std::pair(std::atoi(cache_.value("CMAKE_CACHE_MAJOR_VERSION").c_str()),
                std::atoi(cache_.value("CMAKE_CACHE_MINOR_VERSION").c_str())) < std::pair(3, 24)) {
    throw support::UserError("configure the project with CMake 3.24 or later");
  }
  fs::path& folder = options_.folder;
  folder =
      folder.empty() ? fs::path(users) += "-lifeguard" : fs::weakly_canonical(fs::absolute(folder));
  const fs::path lock = folder / "lifeguard.lock";
  if (fs::exists(folder) && !fs::is_empty(folder) && !fs::exists(lock)) {
    throw support::UserError(
        fmt::format("{} holds files that Lifeguard did not make: name another folder with --into",
                    folder.string()));
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw support::UserError(fmt::format("cannot make {}: {}; name another folder with --into",
                                         folder.string(), error.message()));
  }
  lock_ = std::make_unique<checker::FileLock>(lock);
  if (options_.configuration.empty()) {
    const std::string several = cache_.value("CMAKE_CONFIGURATION_TYPES");
    options_.configuration = several.substr(0, several.find(';'));
  }
  configure();
}

void InstrumentedBuild::configure() {
  const std::string sources = cache_.value("CMAKE_HOME_DIRECTORY");
  const std::string toolchain =
      fmt::format("{}{}\n{}\n{}\n", toolchain_identity(), sources, cache_.value("CMAKE_GENERATOR"),
                  cache_.value("CMAKE_C_COMPILER") + " " + cache_.value("CMAKE_CXX_COMPILER"));
  if (contents_if_any(folder() / toolchain_stamp) != toolchain) {
    for (const auto& entry : fs::directory_iterator(folder())) {
      if (entry.path().filename() != "lifeguard.lock") fs::remove_all(entry);
    }
    support::write_file(folder() / ".gitignore", "*\n");
    support::write_file(folder() / toolchain_stamp, toolchain);
  }

  cache_.move_to(folder());
  const std::string includes = cache_.value("CMAKE_PROJECT_TOP_LEVEL_INCLUDES");
  cache_.set("CMAKE_PROJECT_TOP_LEVEL_INCLUDES", "STRING",
             fmt::format("{}{}{}/project/instrument.cmake", includes, includes.empty() ? "" : ";",
                         checker::share_directory().string()));
  cache_.set("LIFEGUARD_WRAPPERS", "PATH", wrappers_folder());
  const std::string cmake = cache_.value("CMAKE_COMMAND");
  if (contents_if_any(folder() / options_stamp) == cache_.text()) {
    // The lists of targets and tests must follow any change to a CMakeLists.txt.
    const bool is_ninja = cache_.value("CMAKE_GENERATOR").starts_with("Ninja");
    if (build({is_ninja ? "build.ninja" : "cmake_check_build_system"}).exit_code == 0) return;
  }
  options_.announce(fmt::format("Configuring {}", folder().string()));
  fs::remove(folder() / options_stamp);
  support::write_file(folder() / "CMakeCache.txt", cache_.text());
  copy_earlier_scripts(options_.users_folder, folder());
  run_tool({cmake, "-S", sources, "-B", folder()});
  expect_same_switches(options_.users_folder, folder(), sources);
  support::write_file(folder() / options_stamp, cache_.text());
}

bool InstrumentedBuild::removes_asserts() const {
  const std::string configuration = boost::to_upper_copy(
      options_.configuration.empty() ? cache_.value("CMAKE_BUILD_TYPE") : options_.configuration);
  return std::ranges::any_of(Words{"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"}, [&](const auto& name) {
    return boost::contains(cache_.value(name) + cache_.value(name + "_" + configuration),
                           "-DNDEBUG");
  });
}

std::vector<InstrumentedBuild::Target> InstrumentedBuild::targets() const {
  fs::path listing = folder() / fmt::format("lifeguard-targets-{}.txt", options_.configuration);
  // With one configuration, the project may have chosen it. The newest list is then the one.
  if (!cache_.value("CMAKE_GENERATOR").ends_with("Multi-Config")) {
    for (const auto& entry : fs::directory_iterator(folder())) {
      if (entry.path().filename().string().starts_with("lifeguard-targets-") &&
          (!fs::exists(listing) || entry.last_write_time() > fs::last_write_time(listing)))
        listing = entry;
    }
  }
  const Words lines = lines_of(support::read_file(listing));
  std::vector<Target> all;
  for (std::size_t at = 0; at + 2 < lines.size(); at += 3)
    all.push_back({lines[at], lines[at + 1], lines[at + 2]});
  return all;
}

// ctest can say nothing of a program that is not built, so this reads its files. It may name more
// than is needed.
Words InstrumentedBuild::targets_that_tests_name() const {
  std::string text = text_of_ctest_files(folder());
  boost::erase_all(text, folder().string());
  boost::erase_all(text, cache_.value("CMAKE_HOME_DIRECTORY"));
  Words names;
  for (const auto& [type, name, file] : targets()) {
    const bool is_named =
        boost::contains(text, name) || boost::contains(text, fs::path(file).filename().string());
    // A custom target may make or copy the tests' data.
    if (type == "UTILITY" || (type == "EXECUTABLE" && is_named)) names.push_back(name);
  }
  return names;
}

support::Completion InstrumentedBuild::build(const Words& names) const {
  Words words{cache_.value("CMAKE_COMMAND"), "--build", folder(), "--parallel",
              std::to_string(options_.jobs)};
  if (!options_.configuration.empty()) checker::extend(words, {"--config", options_.configuration});
  words.emplace_back("--target");
  checker::extend(words, names);
  support::Command command{.arguments = words, .environment = {{"MAKEFLAGS", ""}}};
  // For the builds that this one starts, as with ExternalProject.
  for (const auto& [language, wrapper] :
       {std::pair("C", "lifeguard-cc"), {"CXX", "lifeguard-c++"}}) {
    for (const char* step : {"COMPILER", "LINKER"}) {
      command.environment[fmt::format("CMAKE_{}_{}_LAUNCHER", language, step)] =
          fmt::format("{};{}", (wrappers_folder() / wrapper).string(), launcher_option);
    }
  }
  support::Completion done = support::run_process(command);
  if (support::interrupted()) throw support::Interrupted();
  return done;
}

void InstrumentedBuild::build_targets() const {
  Words known;
  for (const Target& target : targets()) known.push_back(target.name);
  for (const std::string& name : options_.targets) {
    if (std::ranges::count(known, name) != 0) continue;
    throw support::UserError(
        fmt::format("the project has no target '{}'{}", name, support::did_you_mean(name, known)));
  }
  options_.announce(fmt::format("Building in {}", folder().string()));
  const Words names = options_.targets.empty() ? targets_that_tests_name() : options_.targets;
  if (names.empty()) return;
  if (const support::Completion done = build(names); done.exit_code != 0)
    throw support::CompileError("the project does not build\n" + compiler_errors(done));
}

// A program that is left from an earlier build must not be checked in place of one that fails.
void InstrumentedBuild::build_each(const Words& names) {
  for (const Target& target : targets()) {
    if (std::ranges::count(names, target.name) == 0) continue;
    const support::Completion done = build({target.name});
    if (done.exit_code == 0) continue;
    build_errors_[target.name] =
        fmt::format("{} does not build\n{}", target.name, compiler_errors(done));
    if (target.type == "UTILITY") throw support::CompileError(build_errors_[target.name]);
    fs::remove(target.file);
  }
}

// For tests that spell out the path of a program which the project puts outside its build.
void InstrumentedBuild::point_tests_at_moved_programs() const {
  const std::string moved = folder() / "lifeguard-moved";
  for (const Target& target : targets()) {
    if (!target.file.starts_with(moved)) continue;
    for (const fs::path& file : ctest_files(folder())) {
      support::write_file(file,
                          boost::replace_all_copy(support::read_file(file),
                                                  '"' + target.file.substr(moved.size()) + '"',
                                                  '"' + target.file + '"'));
    }
  }
}

// A program may look for its data beside itself, and a test may name it by a relative path.
void InstrumentedBuild::follow_moved_programs(std::vector<Test>& tests) const {
  const std::string moved = folder() / "lifeguard-moved";
  const std::vector<Target> all = targets();
  for (const Target& target : all) {
    if (!target.file.starts_with(moved) || target.type != "EXECUTABLE") continue;
    const fs::path usual = target.file.substr(moved.size());
    for (Test& test : tests) {
      if ((test.surroundings.directory / test.program).lexically_normal() == usual)
        test.program = target.file;
    }
    std::error_code ignored;
    for (const fs::path& neighbour : fs::directory_iterator(usual.parent_path(), ignored)) {
      const std::string link = moved + neighbour.string();
      const auto is_built_there = [&](const Target& each) { return each.file.starts_with(link); };
      if (std::ranges::none_of(all, is_built_there)) fs::create_symlink(neighbour, link, ignored);
    }
  }
}

std::vector<Test> InstrumentedBuild::list_tests() const {
  std::vector<Test> tests;
  for (const fs::path& root : ctest_roots(folder())) {
    Words words{cache_.value("CMAKE_CTEST_COMMAND"), "--test-dir", root, "--show-only=json-v1"};
    if (!options_.configuration.empty()) checker::extend(words, {"-C", options_.configuration});
    std::ranges::move(parse_ctest_listing(run_tool(words)), std::back_inserter(tests));
  }
  std::erase_if(tests, is_a_search);
  return tests;
}

bool InstrumentedBuild::choose_programs_named_as_tests() {
  for (const auto& [type, name, file] : targets()) {
    if (type == "EXECUTABLE" && boost::icontains(name, "test")) options_.targets.push_back(name);
  }
  if (options_.targets.empty()) return false;
  options_.announce(fmt::format("ctest lists no test, so these are checked: {}",
                                fmt::join(options_.targets, ", ")));
  return true;
}

std::vector<Test> InstrumentedBuild::build_tests() {
  const Words& chosen = options_.targets;
  try {
    build_targets();
  } catch (const support::CompileError&) {
    if (chosen.size() == 1) throw;
    build_each(chosen.empty() ? targets_that_tests_name() : chosen);
  }
  point_tests_at_moved_programs();
  std::vector<Test> tests = list_tests();
  follow_moved_programs(tests);
  if (!chosen.empty()) return tests_of_chosen_targets(tests);
  if (tests.empty() && choose_programs_named_as_tests()) return build_tests();
  // A script may start any of the project's programs.
  const auto is_script = [](const Test& test) {
    return !test.program.empty() && !test.is_disabled && !is_instrumented(test.program);
  };
  if (std::ranges::any_of(tests, is_script) && build({"all"}).exit_code != 0) {
    Words programs;
    for (const Target& target : targets()) {
      if (target.type == "EXECUTABLE") programs.push_back(target.name);
    }
    build_each(programs);
  }
  explain_missing_programs(tests);
  return tests;
}

// ctest lists no command for a program that is missing, but its files have one on the test's line.
void InstrumentedBuild::explain_missing_programs(std::vector<Test>& tests) const {
  const Words lines = build_errors_.empty() ? Words() : lines_of(text_of_ctest_files(folder()));
  std::vector<Target> broken = targets();
  std::erase_if(broken, [&](const Target& each) { return !build_errors_.contains(each.name); });
  for (Test& test : tests) {
    if (!test.program.empty()) continue;
    const auto culprit = std::ranges::find_if(broken, [&](const Target& target) {
      return test.name.starts_with(target.name + "_NOT_BUILT") ||
             std::ranges::any_of(lines, [&](const std::string& line) {
               return adds_test(line, test.name) && boost::contains(line, target.file + '"');
             });
    });
    test.obstacle =
        culprit == broken.end() ? "ctest finds no program for it" : build_errors_.at(culprit->name);
  }
}

// Other tests stay only as prerequisites. A program that no test runs is a test itself.
std::vector<Test> InstrumentedBuild::tests_of_chosen_targets(std::vector<Test> tests) const {
  for (Test& test : tests) test.is_chosen = false;
  for (const Target& target : targets()) {
    if (target.type != "EXECUTABLE" || std::ranges::count(options_.targets, target.name) == 0)
      continue;
    bool has_test = false;
    for (Test& test : tests) {
      if (!runs(test, target.file) || build_errors_.contains(target.name)) continue;
      test.is_chosen = has_test = true;
    }
    if (has_test) continue;
    tests.push_back({.name = target.name,
                     .program = target.file,
                     .surroundings = {.directory = fs::path(target.file).parent_path()}});
    if (build_errors_.contains(target.name)) tests.back().obstacle = build_errors_.at(target.name);
  }
  return tests;
}

}  // namespace lifeguard::project
