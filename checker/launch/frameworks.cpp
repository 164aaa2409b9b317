#include "checker/launch/frameworks.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>

#include "checker/launch/cache.hpp"
#include "checker/launch/file_lock.hpp"
#include "checker/launch/toolchain.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::checker {
namespace {

namespace fs = std::filesystem;

const fs::path google_sources = "/usr/src/googletest";

fs::path frameworks_folder() { return share_directory() / "checker/frameworks"; }

// Debian's packages bring these with the libraries.
fs::path source_of_framework(const std::string& library) {
  const std::map<std::string, fs::path> sources{
      {"gtest", google_sources / "googletest/src/gtest-all.cc"},
      {"gtest_main", google_sources / "googletest/src/gtest_main.cc"},
      {"gmock", google_sources / "googlemock/src/gmock-all.cc"},
      {"gmock_main", google_sources / "googlemock/src/gmock_main.cc"},
      {"Catch2WithMain", frameworks_folder() / "catch2_main.cpp"}};
  return sources.contains(library) ? sources.at(library) : fs::path();
}

fs::path compile_framework(const fs::path& source) {
  const Compiler& compiler = compiler_for(FileKind::cpp, Instrumentation::checker);
  BuildStep step{
      .command = {.arguments = compiler.words}, .tool = compiler.identity, .source = source};
  Flags& words = step.command.arguments;
  extend(words, {"-std=c++17", "-w", "-I" + (google_sources / "googletest").string(),
                 "-I" + (google_sources / "googlemock").string()});
  extend(words, checker_flags({"a library"}, compiler.is_for_x86_64));
  extend(words, listener_flags(source, cache_directory() / "builds"));
  // No schedule shows a framework's variables.
  extend(words, {"-gline-tables-only", "-c", source});
  return build_cached(step);
}

}  // namespace

Flags listener_flags(const fs::path& source, const fs::path& folder) {
  // A unity build's file holds only the names of other sources.
  static const RE2 mention(R"re(gtest|gmock|catch2|catch\.hpp|doctest|TEST|CATCH_|\.c(c|pp|xx)")re",
                           RE2::Latin1);
  static const RE2 cases(R"((?m)^\s*((TYPED_)?TEST(_F|_P|_CASE)?|SCENARIO)\(|RUN_ALL_TESTS\()",
                         RE2::Latin1);
  std::string text = support::read_file(source);
  // The compiler would split the flag there.
  if (!RE2::PartialMatch(text, mention) || source.native().find(';') != std::string::npos)
    return {};
  text += RE2::PartialMatch(text, cases) ? "\n\n#define LIFEGUARD_SOURCE_HAS_CASES\n" : "\n\n";
  text += fmt::format("#include \"{}\"\n", (frameworks_folder() / "listeners.hpp").string());
  const fs::path copy = folder / (digest(text) + ".cpp");
  if (!fs::exists(copy)) support::write_file(copy, text);
  return {"-Xclang", "-remap-file", "-Xclang", source.string() + ";" + copy.string()};
}

std::optional<fs::path> instrumented_framework(std::string_view word) {
  static const RE2 system_library(R"((?:-l|/(?:usr/)?lib/(?:[^/]*/)?lib)(\w+)(?:\.a)?)");
  std::string name;
  if (!RE2::FullMatch(std::string(word), system_library, &name)) return std::nullopt;
  const fs::path source = source_of_framework(name);
  const bool is_installed_by_hand =
      word.starts_with("-l") && fs::exists(fmt::format("/usr/local/lib/lib{}.a", name));
  if (!fs::exists(source) || is_installed_by_hand) return std::nullopt;

  // It takes many seconds, and a parallel build links many tests at once.
  const FileLock lock(cache_directory() / (name + ".lock"));
  const fs::path object = compile_framework(source);
  // As an archive, its main() gives way to the program's.
  fs::path archive = fs::path(object).replace_extension(".a");
  if (!fs::exists(archive)) {
    const support::TemporaryDirectory scratch(archive.parent_path());
    const fs::path draft = scratch.path() / "draft.a";
    const auto made = support::run_process({.arguments = {"ar", "rcsD", draft, object}});
    if (made.exit_code != 0) throw support::CompileError(made.errors);
    fs::rename(draft, archive);
  }
  return archive;
}

}  // namespace lifeguard::checker
