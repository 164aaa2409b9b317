// Parses one file with libclang, and writes a gate::Parse as JSON.
//
//   lifeguard-parser FILE MODE WANTED_TYPE [FLAG]... -o RESULT -MD -MP -MF INPUTS
//
// MODE is `declarations` or `errors`; or `precompile`, whose result is for a later -include-pch.
//
// It is a program of its own because loading libclang would slow every other command down, and it
// ends as a compiler's command line does, so that the build cache can keep its result.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "tools/gate/parser/cursors.hpp"
#include "tools/gate/parser/parse_json.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

namespace fs = std::filesystem;

using Unit = std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)>;

constexpr int farthest_include_root = 4;

Unit parse_unit(const fs::path& file, const std::vector<std::string>& flags, bool with_bodies) {
  static CXIndex index = clang_createIndex(/*excludeDeclarationsFromPCH=*/1, 0);
  std::vector<const char*> arguments(flags.size());
  std::ranges::transform(flags, arguments.begin(), &std::string::c_str);
  const unsigned options = CXTranslationUnit_DetailedPreprocessingRecord |
                           CXTranslationUnit_KeepGoing |
                           (with_bodies ? 0 : CXTranslationUnit_SkipFunctionBodies);
  Unit unit(clang_parseTranslationUnit(index, file.c_str(), arguments.data(),
                                       static_cast<int>(arguments.size()), nullptr, 0, options),
            clang_disposeTranslationUnit);
  if (!unit) throw support::UserError(fmt::format("clang cannot read {}", file.string()));
  return unit;
}

std::optional<CXCursor> first_missing_include(const Unit& unit) {
  for (const CXCursor cursor : children_of(clang_getTranslationUnitCursor(unit.get()))) {
    if (cursor.kind == CXCursor_InclusionDirective && clang_getIncludedFile(cursor) == nullptr) {
      return cursor;
    }
  }
  return std::nullopt;
}

// Projects name their headers from a folder above the file, or from an include/ beside one.
fs::path include_root_for(CXCursor directive) {
  const std::string header = text_of(clang_getCursorSpelling(directive));
  const fs::path includer = file_of(directive);
  fs::path folder = includer;
  for (int level = 0; level < farthest_include_root; ++level) {
    folder = folder.parent_path();
    for (const fs::path& root : {folder, folder / "include"}) {
      std::error_code unreadable;
      if (fs::is_regular_file(root / header, unreadable)) return root;
    }
  }
  throw support::UserError(fmt::format(
      "{} includes {}, which was not found. Name its folder after --, as in: -- -Iinclude",
      includer.string(), header));
}

std::vector<std::string> errors_of(const Unit& unit) {
  std::vector<std::string> errors;
  for (unsigned index = 0; index < clang_getNumDiagnostics(unit.get()); ++index) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit.get(), index);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      errors.push_back(
          text_of(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation)));
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return errors;
}

std::vector<std::string> files_included(const Unit& unit) {
  std::vector<std::string> files;
  const auto add = [](CXFile file, CXSourceLocation* /*stack*/, unsigned depth, CXClientData list) {
    if (depth > 0) static_cast<std::vector<std::string>*>(list)->push_back(path_of(file));
  };
  clang_getInclusions(unit.get(), add, &files);
  return files;
}

Parse parse(const fs::path& file, bool with_bodies, const std::string& wanted,
            std::vector<std::string> flags) {
  Parse found;
  Unit unit = parse_unit(file, flags, with_bodies);
  while (const std::optional<CXCursor> missing = first_missing_include(unit)) {
    const std::string flag = "-I" + include_root_for(*missing).string();
    if (std::ranges::count(flags, flag) != 0) break;
    flags.push_back(flag);
    found.inferred_flags.push_back(flag);
    unit = parse_unit(file, flags, with_bodies);
  }
  found.errors = errors_of(unit);
  found.included = files_included(unit);
  if (with_bodies) return found;

  // An installed library's headers are system headers, but those in its own folder are of interest.
  const std::string folder = file.parent_path() == "/usr/include" ? file : file.parent_path() / "";
  const auto is_wanted = [&](CXCursor cursor) {
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) == 0 ||
           text_of(clang_getCursorSpelling(cursor)) == wanted ||
           (folder.starts_with("/usr/") && file_of(cursor).starts_with(folder));
  };
  found.all = declarations_under(clang_getTranslationUnitCursor(unit.get()), is_wanted);
  found.enumerators = enumerators_under(clang_getTranslationUnitCursor(unit.get()), is_wanted);
  return found;
}

Parse precompile(const fs::path& header, const std::vector<std::string>& flags,
                 const fs::path& result) {
  const Unit unit = parse_unit(header, flags, false);
  if (clang_saveTranslationUnit(unit.get(), result.c_str(), 0) != CXSaveError_None)
    throw support::UserError(fmt::format("clang cannot precompile {}", header.string()));
  Parse found;
  found.included = files_included(unit);
  return found;
}

void run(const std::vector<std::string>& words) {
  constexpr int leading = 3;
  constexpr int trailing = 6;
  if (words.size() < leading + trailing) throw support::UserError("only lifeguard runs this");
  const std::vector<std::string> flags(words.begin() + leading, words.end() - trailing);
  const fs::path result = words[words.size() - trailing + 1];
  const bool precompiles = words[1] == "precompile";
  const Parse found = precompiles ? precompile(words[0], flags, result)
                                  : parse(words[0], words[1] == "errors", words[2], flags);
  if (!precompiles) support::write_file(result, report::dump(found));
  std::string inputs;
  for (const std::string& file : found.included) inputs += file + ":\n";
  support::write_file(words.back(), inputs);
}

}  // namespace
}  // namespace lifeguard::gate

int main(int argc, char** argv) try {
  lifeguard::gate::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
