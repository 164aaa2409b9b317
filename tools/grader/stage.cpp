#include "tools/grader/stage.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "checker/launch/cache.hpp"

#include "tools/grader/instructor_files.hpp"
#include "tools/grader/source_text.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

// With the tests' own vocabulary, the names that a submission's macros must not change for them.
constexpr std::array words_of_any_test{
    "main",         "if",          "else",           "for",           "while", "return",
    "throw",        "catch",       "abort",          "exit",          "_Exit", "_exit",
    "fail",         "expect",      "lifeguard_fail", "__assert_fail", "join",  "pthread_create",
    "pthread_join", "thrd_create", "thrd_join",      "strcmp",        "memcmp"};

fs::path stages_folder() { return fs::weakly_canonical(checker::cache_directory() / "stages"); }

// The first folder that no other process holds.
fs::path claim_folder(int& lock) {
  const fs::path stages = stages_folder();
  fs::create_directories(stages);
  for (int number = 0;; ++number) {
    const fs::path file = stages / fmt::format("{}.lock", number);
    lock = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) return stages / std::to_string(number);
    if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category(), file);
    close(lock);
  }
}

std::string include_line(const fs::path& file) {
  return fmt::format("#include \"{}\"\n", file.string());
}

bool is_code(const fs::path& file) { return is_source(file) || is_header(file); }

bool is_cpp(const fs::path& file) { return is_source(file) && file.extension() != ".c"; }

}  // namespace

Stage::Stage(const fs::path& assignment, const fs::path& home, const Project& project)
    : folder_(claim_folder(lock_)), project_(project) {
  fs::remove_all(folder_);
  fs::create_directories(folder_);
  fs::copy(assignment, folder_ / "assignment", fs::copy_options::recursive);
  fs::current_path(folder_ / "assignment");
  rubric_ = load_rubric(".", home);
  instructors_ = instructor_files(rubric_);

  read_tests();
  place_project();
  place_includes();
  for (const bool may_exit : {false, true})
    support::write_file(guard_file(may_exit), guard(may_exit).source);
}

Stage::~Stage() {
  std::error_code ignored;
  fs::current_path("/", ignored);
  fs::remove_all(folder_, ignored);
  close(lock_);
}

// The tests are their sources and the headers beside those.
void Stage::read_tests() {
  std::set<fs::path> sources;
  for (const RubricTest& test : rubric_.tests)
    sources.insert(test.sources.begin(), test.sources.end());
  tests_vocabulary_.insert(words_of_any_test.begin(), words_of_any_test.end());
  for (const fs::path& file : instructors_) {
    const bool is_beside_test =
        std::ranges::count(sources, file.parent_path(), &fs::path::parent_path) != 0;
    const bool is_replaced = std::ranges::any_of(
        rubric_.files, [&](const fs::path& name) { return name.filename() == file.filename(); });
    if (!sources.contains(file) && (!is_header(file) || !is_beside_test || is_replaced)) continue;
    const std::string text = support::read_file(file);
    tests_vocabulary_.merge(vocabulary_of(text));
    redirect_includes(text, [&](const Include& include) {
      included_by_tests_.insert(fs::path(include.name).filename());
      return "";
    });
    if (!defines_main(text)) continue;
    const int mark = exit_mark_for(text);
    if (const std::string marked = mark_exits(text, mark); marked != text) {
      exit_marks_.insert(mark);
      support::write_file(file, marked);
    }
  }
}

CallGuard Stage::guard(bool may_exit) const {
  return make_call_guard(rubric_.forbidden_calls, may_exit, exit_marks_);
}

fs::path Stage::guard_file(bool may_exit) const {
  return folder_ / (may_exit ? "program_guard.c" : "call_guard.c");
}

// A student's own main() gives way to the tests'. A weak one still serves a test that has none.
void Stage::place_project() {
  const bool only_whole_programs = std::ranges::all_of(
      rubric_.tests, [](const RubricTest& test) { return test.sources.empty() && !test.has_main; });
  int number = 0;
  for (auto& [path, file] : project_.files) {
    file.is_included |= is_header(path) || included_by_tests_.contains(fs::path(path).filename());
    const std::string main =
        file.is_included ? fmt::format("unused_main_{}", ++number) : "__attribute__((weak)) main";
    support::write_file(folder_ / "submission" / path, !only_whole_programs && is_code(path)
                                                           ? replace_main(file.text, main)
                                                           : file.text);
  }
}

void Stage::place_includes() {
  // The C++ library includes <semaphore.h> and the like, and must not get the course's.
  const bool has_cpp =
      std::ranges::any_of(rubric_.files, is_cpp) ||
      std::ranges::any_of(rubric_.tests, [](const RubricTest& test) {
        return test.kind == RubricTest::Kind::contract || std::ranges::any_of(test.sources, is_cpp);
      });
  const auto offer = [&](const char* place, const fs::path& name, const std::string& text) {
    if (!fs::exists(folder_ / place / name)) support::write_file(folder_ / place / name, text);
  };
  for (const auto& [path, file] : project_.files) {
    const fs::path name = fs::path(path).filename();
    if (!file.is_included || name == "assert.h") continue;
    const std::string include = shielded_include(folder_ / "submission" / path);
    bool is_outranked = false;
    for (const fs::path& copy : instructors_) {
      if (copy.filename() != name || is_test_program(rubric_, copy)) continue;
      if (is_starter_file(rubric_, copy) || !file.required_as.empty()) {
        support::write_file(copy, include);
      } else {
        is_outranked = true;
      }
    }
    if (is_outranked) continue;
    for (const fs::path& spelling : {name, fs::path(path), fs::path(file.required_as)}) {
      if (spelling.empty()) continue;
      offer("quoted", spelling, include);
      if (!file.required_as.empty() && !is_system_header(spelling))
        offer("angled", spelling, include);
    }
  }
  for (const fs::path& folder : rubric_.include_folders) {
    for (const fs::path& file : instructors_) {
      const fs::path name = file.lexically_relative(folder);
      if (*name.begin() == ".." || (has_cpp && is_system_header(name))) continue;
      offer("angled", name, include_line(file));
    }
  }
  for (const fs::path& file : instructors_) {
    if (is_header(file)) offer("quoted", file.filename(), include_line(file));
  }
}

// Whatever the submitted file defines, the test goes on with its own macros and a working assert.
std::string Stage::shielded_include(const fs::path& file) const {
  std::string save;
  std::string restore;
  for (const std::string& name : tests_vocabulary_) {
    save += fmt::format("#pragma push_macro(\"{}\")\n", name);
    restore += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  return save + include_line(file) + restore +
         "#undef NDEBUG\n#undef assert\n#include <assert.h>\n";
}

checker::Program Stage::program(const RubricTest& test) const {
  checker::Program program{.sources = test.sources, .flags = rubric_.flags, .jobs = 1};
  // libstdc++ 12's own counting_semaphore loses wake-ups, which is no student's fault.
  program.flags.emplace_back("-D_GLIBCXX_USE_POSIX_SEMAPHORE=1");
  for (const fs::path& folder : rubric_.include_folders)
    program.flags.push_back("-iquote" + folder.string());
  program.flags.insert(program.flags.end(), {"-iquote" + (folder_ / "quoted").string(),
                                             "-I" + (folder_ / "angled").string(),
                                             "-I" + checker::share_directory().string()});
  if (test.kind == RubricTest::Kind::schedule) return program;

  const bool is_whole_program =
      !test.has_main && std::ranges::any_of(project_.files, [](const auto& file) {
        return defines_main(file.second.text);
      });
  program.sources.insert(program.sources.begin(), guard_file(is_whole_program));
  program.flags.push_back(guard(is_whole_program).link_flag);
  if (merges_globals_) program.flags.emplace_back("-fcommon");
  // The first definition wins, and the tests' sources come first.
  if (prefers_tests_) program.link_flags.emplace_back("-Wl,--allow-multiple-definition");
  for (const auto& [path, file] : project_.files) {
    // The contract includes the headers that it is given. An adapter includes its own.
    const bool is_given = is_header(path) ? !rubric_.has_adapter && !file.required_as.empty()
                                          : is_source(path) && !file.is_included;
    if (is_given) program.sources.push_back(folder_ / "submission" / path);
  }
  return program;
}

bool Stage::work_around(const std::string& complaint) {
  // "int count;" in a C header links with older compilers, and on a Mac.
  static const RE2 variable_defined_twice(R"(\(\.bss\S*: multiple definition)");
  if (RE2::PartialMatch(complaint, variable_defined_twice) && !std::exchange(merges_globals_, true))
    return true;
  if (only_repeats_the_tests(complaint) && !std::exchange(prefers_tests_, true)) return true;
  return drop_leftover(complaint);
}

// Whether the submission defines again what a test's source does: a leftover driver's callbacks, or
// the functions of a header that both include.
bool Stage::only_repeats_the_tests(const std::string& complaint) const {
  static const RE2 twice(R"((?m)^([^\n]*?):[^:\n]*: multiple definition of [^\n]*\.o:([^:\n]*):)");
  bool repeats = false;
  re2::StringPiece rest(complaint);
  for (std::string second, first; RE2::FindAndConsume(&rest, twice, &second, &first);) {
    const bool is_located = !second.ends_with(".o");
    if (is_submitted(first) && is_source(first)) return false;
    if (is_located && !is_submitted(second)) return false;
    repeats = true;
  }
  return repeats;
}

// Of two files that define one function, the longer name is the likelier leftover: list_old.c.
bool Stage::drop_leftover(const std::string& complaint) {
  std::string leftover;
  for (const auto& [path, file] : project_.files) {
    const bool is_named =
        complaint.find((folder_ / "submission" / path).string() + ':') != std::string::npos;
    if (is_named && file.required_as.empty() && !file.is_included && path.size() > leftover.size())
      leftover = path;
  }
  if (leftover.empty()) return false;
  dropped_.push_back(project_.files.at(leftover).origin);
  project_.files.erase(leftover);
  return fs::remove(folder_ / "submission" / leftover);
}

bool Stage::is_submitted(const std::string& file) const {
  return fs::path(file).lexically_normal().native().starts_with((folder_ / "submission/").native());
}

std::string without_stage_paths(std::string text) {
  const std::string stage = RE2::QuoteMeta(stages_folder().string()) + R"(/\d+/)";
  const RE2 forwarding_header(
      "In file included from " + stage + R"((quoted|angled)/\S*:\d+:(\n|\\n))", RE2::Latin1);
  const RE2 folder(stage + "(submission/|assignment/)?", RE2::Latin1);
  RE2::GlobalReplace(&text, forwarding_header, "");
  RE2::GlobalReplace(&text, folder, "");
  return text;
}

}  // namespace lifeguard::course
