#include "checker/explain/code_text.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace lifeguard::explain {
namespace {

constexpr int longest_statement = 80;

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<std::string_view> code_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    line = line.substr(0, std::min(line.find("//"), line.find("/*")));
    lines.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  return lines;
}

}  // namespace

bool has_word(std::string_view code, std::string_view word) {
  if (word.empty()) return false;
  for (auto at = code.find(word); at != std::string_view::npos; at = code.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_name_letter(code[at - 1])) &&
        (end == code.size() || !is_name_letter(code[end])))
      return true;
  }
  return false;
}

bool name_ends_in(std::string_view name, std::string_view letters) {
  for (auto letter = name.rbegin(); letter != name.rend() && !letters.empty(); ++letter) {
    if (*letter == '_') continue;
    if (std::tolower(static_cast<unsigned char>(*letter)) != letters.back()) return false;
    letters.remove_suffix(1);
  }
  return letters.empty();
}

bool is_named_like_locking(std::string_view function) {
  return name_ends_in(function, "lock") && !name_ends_in(function, "block") &&
         !name_ends_in(function, "clock");
}

bool is_named_like_a_guard(std::string_view function) {
  return is_named_like_locking(function) || name_ends_in(function, "locks") ||
         name_ends_in(function, "guard");
}

bool changes(std::string_view code, std::string_view variable) {
  constexpr std::array suffixes{
      "++", "--", " += ", " -= ", " = ", ".store(", ".fetch_", ".exchange("};
  constexpr std::array prefixes{"++", "--", "atomic_fetch_", "atomic_store"};
  for (const std::string_view line : code_lines(code)) {
    if (!has_word(line, variable)) continue;
    const std::size_t at = line.find(variable);
    if (std::ranges::any_of(suffixes,
                            [&](const char* sign) {
                              return line.substr(at + variable.size()).starts_with(sign);
                            }) ||
        std::ranges::any_of(prefixes, [&](const char* sign) { return line.find(sign) < at; }))
      return true;
  }
  return false;
}

bool are_compared(std::string_view code, std::string_view first, std::string_view second) {
  const std::size_t end = std::min(code.find("&&"), code.find("||"));
  const std::string_view term = code.substr(0, end);
  return (has_word(term, first) && has_word(term, second)) ||
         (end != std::string_view::npos && are_compared(code.substr(end + 2), first, second));
}

std::string_view last_name(std::string_view path) {
  if (path.ends_with(']')) path = path.substr(0, path.rfind('['));
  path.remove_prefix(path.find_last_of(".>*& ") + 1);
  return path.substr(0, path.find_first_of("@#"));
}

std::string_view CodeText::line(const report::SourceLine& source, int offset) const {
  const auto [entry, fresh] = lines_.try_emplace(source.file);
  if (fresh) entry->second = code_lines(debug_.source_text(source.file));
  const int index = source.line + offset - 1;
  return index >= 0 && index < std::ssize(entry->second) ? entry->second[index] : "";
}

bool CodeText::file_has(const report::SourceLine& source,
                        std::span<const char* const> parts) const {
  line(source);
  return std::ranges::any_of(lines_.at(source.file), [&](std::string_view code) {
    return std::ranges::any_of(parts,
                               [&](const char* part) { return code.find(part) != code.npos; });
  });
}

bool CodeText::is_test(const report::SourceLine& source) const {
  constexpr std::array words{"if", "while", "for", "switch", "wait", "wait_for", "wait_until"};
  constexpr std::array signs{"==", "!=", "<=", ">=", " < ", " > ", "&& ", "||", " ? ", "return !"};
  const std::string_view code = line(source);
  return std::ranges::any_of(words, [&](const char* word) { return has_word(code, word); }) ||
         std::ranges::any_of(
             signs, [&](const char* sign) { return code.find(sign) != std::string::npos; });
}

bool CodeText::is_wait(const report::SourceLine& source) const {
  constexpr std::array pauses{"wait", "yield", "sleep", "pause"};
  const std::string code = statement(source);
  const auto commands = std::ranges::count(code, ';');
  const bool pauses_once = std::ranges::any_of(
      pauses, [&](const char* word) { return code.find(word) != std::string::npos; });
  return commands <= 2 && (pauses_once || (commands <= 1 && has_word(code, "while")));
}

int CodeText::offset_of_choice(const report::SourceLine& source) const {
  constexpr int farthest = 12;
  for (int offset = -1; offset >= -farthest; --offset) {
    const std::string_view code = line(source, offset);
    if (!code.empty() && code.find_first_not_of(" \t") == 0) break;
    const std::size_t sign = code.find(" = ");
    if (sign != std::string_view::npos && !has_word(code, "for") &&
        has_word(line(source), last_name(code.substr(0, sign))))
      return offset;
  }
  return 0;
}

int CodeText::offset_of_refusal(const report::SourceLine& source) const {
  constexpr std::array refusals{"return false", "nullopt;",       "return -",
                                "return NULL",  "return nullptr", "return {}"};
  const std::string code = statement(source);
  std::size_t first = std::string::npos;
  for (const char* refusal : refusals) first = std::min(first, code.find(refusal));
  if (first == std::string::npos) return -1;
  return static_cast<int>(std::ranges::count(code.substr(0, first), '\n'));
}

bool CodeText::jumps_before(const report::SourceLine& source, int offset) const {
  const std::size_t own_indent = line(source).find_first_not_of(" \t");
  // A jump ends its block's locals at the closing brace.
  const bool is_closing = line(source).size() == own_indent + 1 && line(source).ends_with('}');
  if (is_closing && offset > 0 && has_word(line(source, -1), "continue")) return true;
  while (--offset > 0) {
    const std::string_view code = line(source, offset);
    const std::size_t indent = code.find_first_not_of(" \t");
    const auto begins = [&](const char* word) { return code.substr(indent).starts_with(word); };
    if (indent <= own_indent &&
        std::ranges::any_of(std::array{"continue;", "return ", "return;"}, begins))
      return true;
  }
  return false;
}

std::string CodeText::collect(const report::SourceLine& source, bool one_statement) const {
  std::string text;
  std::ptrdiff_t depth = 0;
  for (int offset = 0; offset < longest_statement && depth >= 0; ++offset) {
    const std::string_view code = line(source, offset);
    text.append(code).push_back('\n');
    depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    const bool is_complete = depth <= 0 && (code.ends_with(';') || code.ends_with('}'));
    if (one_statement && is_complete && !has_word(line(source, offset + 1), "else")) break;
  }
  return text;
}

int CodeText::lines_to_end(const report::SourceLine& source, int limit) const {
  constexpr std::size_t deepest_function = 4;
  for (int offset = 0; offset < limit; ++offset) {
    const std::string_view code = line(source, offset);
    const std::size_t indent = code.find_first_not_of(" \t");
    const bool ends = code.ends_with('}') && indent <= deepest_function &&
                      (indent == 0 || line(source, offset + 1).empty());
    if (ends || (offset > 0 && indent == 0)) return offset;
  }
  return limit;
}

std::string CodeText::statement(const report::SourceLine& source) const {
  return collect(source, true);
}

std::string CodeText::rest_of_block(const report::SourceLine& source) const {
  return collect(source, false);
}

}  // namespace lifeguard::explain
