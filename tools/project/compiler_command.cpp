#include "tools/project/compiler_command.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <filesystem>

#include "checker/launch/file_kind.hpp"
#include "checker/launch/flags.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::project {
namespace {

using Goal = CompilerCommand::Goal;
using Role = CompilerCommand::Argument::Role;

Words with_response_files(const Words& words) {
  Words all;
  for (const std::string& word : words) {
    if (!word.starts_with('@') || !std::filesystem::is_regular_file(word.substr(1))) {
      all.push_back(word);
      continue;
    }
    const std::string text = support::read_file(word.substr(1));
    const boost::escaped_list_separator<char> syntax("\\", " \t\r\n", "\"'");
    const boost::tokenizer<boost::escaped_list_separator<char>> tokens(text, syntax);
    Words inner(tokens.begin(), tokens.end());
    std::erase(inner, "");
    checker::extend(all, with_response_files(inner));
  }
  return all;
}

bool takes_value(const std::string& option) {
  static const RE2 pattern(
      "-([oxDUILlBTuze]|M[FTQJ]|X(clang|linker|assembler|preprocessor)|mllvm|target|arch|"
      "i(nclude|nclude-pch|macros|system|quote|dirafter|sysroot|prefix|withprefix)|"
      "-(param|sysroot))");
  return RE2::FullMatch(option, pattern);
}

bool is_left_out(const std::string& option) {
  static const RE2 pattern(
      "-(Werror.*|pedantic-errors|flto.*|fuse-ld=.*|fwhole-program.*|ftest-coverage|s|pie|gz.*|"
      "fdebug-prefix-map=.*|Wp,.*_FORTIFY_SOURCE.*|"
      "Wl,(-s|-S|-pie|--strip-.*|--icf.*|--fatal-warnings|--(start|end)-lib|--gdb-index))");
  return checker::defeats_checker(option) || RE2::FullMatch(option, pattern);
}

bool only_asks(const std::string& option) {
  static const RE2 pattern("-(E|M|MM|S|fsyntax-only|###|-version|-help|dump.*|-?print-.*)");
  return RE2::FullMatch(option, pattern);
}

// Empty if the linker takes the file.
std::string language_of(const std::filesystem::path& file, bool is_cpp) {
  const checker::FileKind kind = checker::kind_of(file);
  if (kind == checker::FileKind::c) return is_cpp ? "c++" : "c";
  if (kind == checker::FileKind::cpp) return "c++";
  if (kind == checker::FileKind::header) return is_cpp ? "c++-header" : "c-header";
  if (file.extension() == ".s") return "assembler";
  return file.extension() == ".S" ? "assembler-with-cpp" : "";
}

void add_option(CompilerCommand& command, std::string option, const std::string& value) {
  if (is_left_out(option)) return;
  if (only_asks(option)) command.goal = Goal::query;
  if (option.starts_with("-L")) command.library_folders.push_back(option.substr(2) + value);
  // The schedule's source lines are found by their true paths.
  if (option.starts_with("-ffile-prefix-map=")) option.replace(0, 6, "-fmacro");
  Words words{checker::as_clang_spells(option)};
  if (takes_value(option)) words.push_back(value);
  command.arguments.push_back({Role::option, words, ""});
}

}  // namespace

bool CompilerCommand::has(std::string_view option) const {
  return std::ranges::any_of(arguments,
                             [&](const Argument& each) { return each.words[0] == option; });
}

Words CompilerCommand::options() const {
  Words words;
  for (const Argument& argument : arguments) {
    if (argument.role == Role::option) checker::extend(words, argument.words);
  }
  return words;
}

CompilerCommand parse_compiler_command(const Words& words, bool is_cpp) {
  CompilerCommand command;
  const Words all = with_response_files(words);
  std::string stated_language = "none";
  bool only_compiles = false;
  bool has_input = false;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const std::string& word = all[index];
    const std::string value = takes_value(word) && index + 1 < all.size() ? all[++index] : "";
    if (checker::asks_for_libcxx(word)) {
      command.asks_for_libcxx = true;
    } else if (word == "-c") {
      only_compiles = true;
    } else if (word.starts_with("-o")) {
      command.output = word.substr(2) + value;
    } else if (word.starts_with("-x")) {
      stated_language = word.substr(2) + value;
    } else if (word.starts_with("-l")) {
      if (!RE2::FullMatch(word + value, "-l(a|t|l|ub)san"))
        command.arguments.push_back({Role::link_input, {word + value}, ""});
    } else if (word.starts_with('-') && word != "-") {
      add_option(command, word, value);
    } else {
      const std::string language =
          stated_language != "none" ? stated_language : language_of(word, is_cpp);
      command.arguments.push_back(
          {language.empty() ? Role::link_input : Role::source, {word}, language});
      only_compiles |= language.ends_with("-header");
      has_input = true;
    }
  }
  if (!has_input) command.goal = Goal::query;
  if (command.goal == Goal::link && only_compiles) command.goal = Goal::compile;
  return command;
}

}  // namespace lifeguard::project
