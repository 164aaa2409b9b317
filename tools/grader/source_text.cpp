#include "tools/grader/source_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

// Sources come in any encoding, so every expression here reads bytes.
const RE2& main_definition() {
  static const RE2 expression(R"((?m)(\bint\s+|^void\s+|^auto\s+|^)main(\s*\([^;{}]*\)[^;{}]*\{))",
                              RE2::Latin1);
  return expression;
}

}  // namespace

bool is_header(const fs::path& file) {
  static const std::set<fs::path> extensions{".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp"};
  return extensions.contains(file.extension());
}

bool is_source(const fs::path& file) {
  static const std::set<fs::path> extensions{".c", ".C", ".cc", ".cpp", ".cxx", ".c++"};
  return extensions.contains(file.extension());
}

bool is_pattern(const fs::path& name) {
  return name.native().find_first_of("*?[") != std::string::npos;
}

bool is_system_header(const fs::path& name) {
  std::error_code too_long;
  return fs::is_regular_file("/usr/include" / name, too_long);
}

std::string redirect_includes(std::string_view text,
                              const std::function<std::string(const Include&)>& visit) {
  static const RE2 directive(
      R"((?m)^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>))", RE2::Latin1);
  std::string redirected;
  re2::StringPiece rest(text.data(), text.size());
  const char* copied = text.data();
  for (re2::StringPiece operand; RE2::FindAndConsume(&rest, directive, &operand);) {
    const std::string name =
        visit({std::string(operand.data() + 1, operand.size() - 2), operand[0] == '"'});
    if (name.empty()) continue;
    redirected.append(copied, operand.data()).append(fmt::format("\"{}\"", name));
    copied = operand.end();
  }
  return redirected.append(copied, text.data() + text.size());
}

bool defines_main(std::string_view text) {
  return RE2::PartialMatch({text.data(), text.size()}, main_definition());
}

std::string replace_main(std::string text, const std::string& replacement) {
  RE2::GlobalReplace(&text, main_definition(), "\\1" + replacement + "\\2");
  return text;
}

std::set<std::string> vocabulary_of(std::string_view text) {
  static const RE2 word(
      R"(#[ \t]*define[ \t]+(\w+)|\bstd::(\w+)|\b([A-Za-z_]\w*)\s*\([^;{}#]*\)[\w\s]*\{)",
      RE2::Latin1);
  std::set<std::string> names;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string macro, standard, function;
       RE2::FindAndConsume(&rest, word, &macro, &standard, &function);) {
    names.insert(macro.append(standard).append(function));
  }
  return names;
}

std::set<std::string> functions_offered_by(std::string_view text) {
  static const RE2 definition(R"((?m)^([A-Za-z_][^;{}()#]*?)\b(\w+)\s*\([^;{}#]*\)[\w\s]*\{)",
                              RE2::Latin1);
  static const RE2 is_static(R"(\bstatic\b)", RE2::Latin1);
  std::set<std::string> names;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string type, name; RE2::FindAndConsume(&rest, definition, &type, &name);) {
    if (name != "main" && !RE2::PartialMatch(type, is_static)) names.insert(name);
  }
  return names;
}

bool mentions_function(std::string_view text, const std::string& name) {
  return RE2::PartialMatch({text.data(), text.size()},
                           RE2(R"(\b)" + name + R"(\s*\()", RE2::Latin1));
}

std::string line_of(std::string_view text, int line) {
  for (; line > 1 && !text.empty(); --line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return std::string(text.substr(0, text.find('\n')));
}

bool assigns_a_constant(const std::string& line, const std::string& variable) {
  return RE2::PartialMatch(
      line, RE2(R"(\b)" + variable + R"(\s*=\s*(true|false|\d+|[A-Z_]+)\s*[;,)])", RE2::Latin1));
}

bool only_tests(const std::string& line, const std::string& variable) {
  const std::string name = R"(\b)" + variable + R"(\b)";
  const RE2 tests(R"(\b(if|while)\s*\(.*)" + name, RE2::Latin1);
  const RE2 computes(
      R"((\+\+|--)\S*)" + name + "|" + name + R"(\s*(\+\+|--|[-+*|&^]=)|[^=!<>]=[^=;][^;]*)" + name,
      RE2::Latin1);
  return RE2::PartialMatch(line, tests) && !RE2::PartialMatch(line, computes);
}

std::string reserved_name_in(std::string_view text) {
  static const RE2 reserved(
      R"(\b(?:(__assert_fail|__wrap_\w+|lifeguard_(?:fail|tally|choose|outcome)))"
      R"(\s*\([^;{}()]*\)[\w\s]*\{|(__real_\w+)))",
      RE2::Latin1);
  std::string defined;
  std::string used;
  RE2::PartialMatch({text.data(), text.size()}, reserved, &defined, &used);
  return defined + used;
}

}  // namespace lifeguard::course
