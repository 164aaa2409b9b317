#include "checker/launch/toolchain.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>

#include "checker/launch/cache.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::checker {
namespace {

namespace fs = std::filesystem;

#if defined(__x86_64__)
constexpr bool host_is_x86_64 = true;
#else
constexpr bool host_is_x86_64 = false;
#endif

std::string variable_or(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value != nullptr && !words_in(value).empty() ? value : usual;
}

// Asking a compiler for its version takes as long as compiling a small file.
std::string stamp_of(const std::string& program) {
  std::istringstream folders(variable_or("PATH", "/usr/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path path = fs::path(folder) / program;
    if (access(path.c_str(), X_OK) != 0 || !fs::is_regular_file(path)) continue;
    return fmt::format("{} {} {}", fs::canonical(path).string(), fs::file_size(path),
                       fs::last_write_time(path).time_since_epoch().count());
  }
  return "";
}

// What the compiler would run, which shows all that a wrapper adds.
std::string dry_run(Flags words, FileKind language) {
  words.insert(words.end(),
               {"-###", "-E", "-x", language == FileKind::c ? "c" : "c++", "/dev/null"});
  return support::run_process({.arguments = words}).errors;
}

// The options that decide what the source says.
Flags preprocessor_options(const std::string& dry_run_text) {
  const std::size_t line = std::min(dry_run_text.find("cc1"), dry_run_text.size());
  const Flags words =
      words_in(dry_run_text.substr(dry_run_text.rfind('\n', line) + 1,
                                   dry_run_text.find('\n', line) - dry_run_text.rfind('\n', line)));
  Flags options;
  for (auto word = words.begin(); word != words.end() && word + 1 != words.end(); ++word) {
    for (const char* option : {"-D", "-U", "-I", "-isystem", "-iquote", "-include"}) {
      if (*word == option) options.insert(options.end(), word, word + 2);
    }
  }
  return options;
}

Compiler find_compiler(FileKind language, bool for_checker) {
  const bool is_c = language == FileKind::c;
  const std::string usual =
      !for_checker ? (is_c ? "gcc" : "g++")
                   : fmt::format("{}-{}", is_c ? "clang" : "clang++", LIFEGUARD_CLANG_VERSION);
  const std::string chosen = variable_or(is_c ? "CC" : "CXX", usual.c_str());
  Compiler compiler{words_in(chosen), "", host_is_x86_64};
  if (chosen != usual) {
    compiler.identity = dry_run(compiler.words, language);
    if (compiler.identity.find(fmt::format("clang version {}.", LIFEGUARD_CLANG_VERSION)) !=
        std::string::npos) {
      compiler.is_for_x86_64 = compiler.identity.find("Target: x86_64") != std::string::npos;
    } else if (for_checker) {
      compiler.words = preprocessor_options(compiler.identity);
      compiler.words.insert(compiler.words.begin(), usual);
    }
  }
  const std::string stamp = stamp_of(compiler.words.front());
  if (stamp.empty() && for_checker) {
    throw support::UserError(fmt::format(
        "the checker compiles with {}, which is not on PATH: install the package clang-{}", usual,
        LIFEGUARD_CLANG_VERSION));
  }
  compiler.identity += stamp;
  if (for_checker) compiler.identity += digest(support::read_file(pass_plugin()));
  return compiler;
}

}  // namespace

Flags words_in(const std::string& text) {
  Flags words;
  std::istringstream stream(text);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

const Compiler& compiler_for(FileKind language, Instrumentation instrumentation) {
  static std::mutex mutex;
  static std::map<std::pair<FileKind, bool>, Compiler> known;
  const std::lock_guard lock(mutex);
  const std::pair key(language, instrumentation == Instrumentation::checker);
  const auto found = known.find(key);
  return found != known.end() ? found->second : known[key] = find_compiler(key.first, key.second);
}

}  // namespace lifeguard::checker
