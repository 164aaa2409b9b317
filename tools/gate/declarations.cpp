#include "tools/gate/declarations.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "checker/launch/cache.hpp"
#include "checker/launch/file_kind.hpp"
#include "checker/launch/flags.hpp"
#include "checker/launch/launch.hpp"
#include "tools/gate/parser/parse_json.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

namespace fs = std::filesystem;

// Only these flags change what a file declares. The rest may be for the linker.
std::vector<std::string> parser_flags(const std::vector<std::string>& flags, bool in_c) {
  std::vector<std::string> kept{"-w", "-fparse-all-comments", "-x", in_c ? "c" : "c++"};
  if (!in_c) kept.emplace_back("-std=c++20");
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    const bool is_standard = flag.starts_with("-std=") && in_c == (flag.find("++") == flag.npos);
    if (is_standard || flag.starts_with("-m")) kept.push_back(checker::as_clang_spells(flag));
    for (const char* option : {"-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include"}) {
      if (!flag.starts_with(option)) continue;
      kept.push_back(flag);
      if (flag == option && i + 1 < flags.size()) kept.push_back(flags[++i]);
    }
  }
  return kept;
}

checker::BuildStep parser_step(const fs::path& file, const char* mode, bool in_c,
                               const ParserOptions& options) {
  const fs::path parser = checker::library_directory() / "lifeguard-parser";
  static const std::string version = checker::digest(support::read_file(parser));
  checker::BuildStep step{
      .command = {.arguments = {parser, file, mode, options.wanted}, .limits = options.limits},
      .tool = version,
      .source = file};
  std::ranges::copy(parser_flags(options.flags, in_c), std::back_inserter(step.command.arguments));
  return step;
}

Parse result_of(const checker::BuildStep& step) {
  return nlohmann::json::parse(support::read_file(checker::build_cached(step))).get<Parse>();
}

// Nothing if there is an error: the file may use a name that the prelude takes.
std::optional<Parse> parse_after_prelude(checker::BuildStep step, const ParserOptions& options) {
  try {
    const checker::BuildStep prelude = parser_step(options.prelude, "precompile", false, options);
    step.prelude = &prelude;
    // The cache has compared the headers' contents.
    checker::extend(step.command.arguments, {"-Xclang", "-fno-validate-pch", "-include-pch",
                                             checker::build_cached(prelude)});
    Parse parsed = result_of(step);
    if (parsed.errors.empty()) return parsed;
  } catch (const support::CompileError&) {
    // The plain parse will say what is wrong.
  }
  return std::nullopt;
}

Parse run_parser(const fs::path& file, const char* mode, bool in_c, const ParserOptions& options) {
  const checker::BuildStep step = parser_step(file, mode, in_c, options);
  if (in_c || options.prelude.empty()) return result_of(step);
  std::optional<Parse> quick = parse_after_prelude(step, options);
  return quick ? std::move(*quick) : result_of(step);
}

// A .h file may be in either language.
Parse parse(const fs::path& file, bool c_is_likelier, const ParserOptions& options) {
  const bool is_unclear = file.extension() == ".h";
  const bool in_c = is_unclear ? c_is_likelier : is_c_source(file);
  Parse first = run_parser(file, "declarations", in_c, options);
  if (!is_unclear || first.errors.empty()) return first;
  Parse second = run_parser(file, "declarations", !in_c, options);
  return second.errors.empty() ? second : first;
}

}  // namespace

Declarations read_declarations(const std::vector<fs::path>& files, const ParserOptions& options) {
  Declarations found;
  for (const fs::path& file : files) {
    if (std::ranges::count(found.given, fs::canonical(file)) == 0) {
      found.given.push_back(fs::canonical(file));
    }
  }
  std::vector<fs::path> unread = found.given;
  std::erase_if(unread, [&](const fs::path& file) {
    if (options.skips_c && is_c_source(file)) return true;
    return !is_header(file) && checker::kind_of(file) == checker::FileKind::binary;
  });
  // A header need not stand alone if a source includes it.
  std::ranges::stable_partition(unread, std::not_fn(is_header));
  const bool has_c = std::ranges::any_of(found.given, is_c_source);
  std::set<std::string> files_read;
  for (const fs::path& file : unread) {
    if (files_read.contains(file)) continue;
    Parse parsed = parse(file, has_c, options);
    for (Declaration& declared : parsed.all) {
      declared.given = std::ranges::count(found.given, fs::path(declared.file)) != 0;
      if (!files_read.contains(declared.file)) found.all.push_back(std::move(declared));
    }
    std::ranges::copy(parsed.enumerators, std::back_inserter(found.enumerators));
    files_read.insert(file);
    files_read.insert(parsed.included.begin(), parsed.included.end());
    found.included.insert(found.included.end(), parsed.included.begin(), parsed.included.end());
    for (const std::string& flag : parsed.inferred_flags) {
      if (std::ranges::count(found.inferred_flags, flag) == 0) found.inferred_flags.push_back(flag);
    }
  }
  return found;
}

std::vector<std::string> errors_in(const fs::path& file, const ParserOptions& options) {
  return run_parser(file, "errors", false, options).errors;
}

bool is_header(const fs::path& file) {
  return !file.has_extension() || checker::kind_of(file) == checker::FileKind::header;
}

bool is_only_cpp(const fs::path& file) {
  return is_header(file) ? file.extension() != ".h"
                         : checker::kind_of(file) == checker::FileKind::cpp;
}

bool is_c_source(const fs::path& file) { return checker::kind_of(file) == checker::FileKind::c; }

}  // namespace lifeguard::gate
