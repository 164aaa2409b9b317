#include "tools/gate/hints.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <set>

#include "tools/gate/comments.hpp"
#include "tools/gate/vocabulary.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

double value_of(std::string literal) {
  std::erase(literal, '\'');
  return std::strtod(literal.c_str(), nullptr);
}

// Reads 4096, 0x1000, 1 << 12 and 4 * 1024.
double largest_capacity_in(const std::string& text, int limit) {
  static const std::string number = R"((0[xX][[:xdigit:]']+|\d[\d']*)[uUlLzZ]*)";
  static const RE2 constant(R"(\b)" + number + R"((?:[\s)}]*(<<|\*)\s*)" + number + ")?",
                            RE2::Latin1);
  double largest = 0;
  re2::StringPiece rest(text);
  for (std::string left, sign, right; RE2::FindAndConsume(&rest, constant, &left, &sign, &right);) {
    const double factor = sign.empty()  ? 1
                          : sign == "*" ? value_of(right)
                                        : std::exp2(value_of(right));
    if (const double value = value_of(left) * factor; value <= limit)
      largest = std::max(largest, value);
  }
  return largest;
}

// An installed library's headers are system headers, but those in its own folder count.
bool is_subjects_own(const std::string& file, const Declarations& declarations) {
  return !file.starts_with("/usr/") ||
         std::ranges::any_of(declarations.given, [&](const std::filesystem::path& given) {
           const auto folder = given.parent_path();
           return file == given ||
                  (folder != "/usr/include" && file.starts_with((folder / "").string()));
         });
}

std::set<std::filesystem::path> own_files(const Declarations& declarations) {
  std::set files(declarations.included.begin(), declarations.included.end());
  files.insert(declarations.given.begin(), declarations.given.end());
  std::erase_if(files, [&](const std::filesystem::path& file) {
    const bool is_source = is_header(file) || is_c_source(file) || is_only_cpp(file);
    return !is_source || !is_subjects_own(file, declarations);
  });
  return files;
}

std::string own_text(const Declarations& declarations) {
  std::string text;
  for (const auto& file : own_files(declarations)) text += support::read_file(file) + '\n';
  return text;
}

std::string without_comments(std::string text) {
  static const RE2 comment(R"((?s)//[^\n]*|/\*.*?\*/)", RE2::Latin1);
  RE2::GlobalReplace(&text, comment, " ");
  return text;
}

// The largest constant that is named as the most of one of these things, or 0.
int named_limit(const std::string& text, std::string_view things, std::string_view other_things) {
  static const RE2 constant(R"((\w+)(?:\s*[={]\s*|[ \t]+\(?)(\d+))", RE2::Latin1);
  double limit = 0;
  re2::StringPiece rest(text);
  for (std::string name, digits; RE2::FindAndConsume(&rest, constant, &name, &digits);) {
    if (has_word(name, "max maximum most limit maxthreads maxsize") && has_word(name, things) &&
        !has_word(name, other_things))
      limit = std::max(limit, value_of(digits));
  }
  return static_cast<int>(std::min<double>(limit, INT_MAX));
}

// As a named constant, in a comment, or as an array in a C header, where the caller sees it.
int stated_worker_limit(const std::string& text, const Declarations& declarations) {
  static const RE2 array(R"(pthread_t\s+\w+\[(\d+)\])", RE2::Latin1);
  int limit = named_limit(text, "thread threads worker workers maxthreads pool",
                          "per queue task tasks job jobs idle stack name");
  if (limit == 0) limit = most_workers_in_comments(text);
  if (limit != 0) return limit;
  for (const std::filesystem::path& file : own_files(declarations)) {
    if (file.extension() == ".h" && RE2::PartialMatch(support::read_file(file), array, &limit))
      break;
  }
  return limit;
}

}  // namespace

std::string own_code(const Declarations& declarations) {
  return without_comments(own_text(declarations));
}

Hints hints_in(const Declarations& declarations, const PoolCheck& check, int limit) {
  static const RE2 sixteen_bits(R"(int\w*16_t\b|\bshort\b)", RE2::Latin1);
  static const RE2 plain_items(R"((?i)trivial|\bpods?\b|is_pod|plain old)", RE2::Latin1);
  std::string text = own_text(declarations);
  Hints hints{
      .most_workers = stated_worker_limit(text, declarations),
      .most_items = named_limit(text, "capacity cap size maxsize items queue length len slots",
                                "item elem element name batch"),
      .needs_power_of_two = asks_for_power_of_two(text),
      .needs_plain_items = RE2::PartialMatch(text, plain_items)};
  text = without_comments(text);
  hints.has_short_counters = RE2::PartialMatch(text, sixteen_bits);
  for (const std::string& flag : check.flags) {
    if (flag.find('/') == std::string::npos) text += ';' + flag;
  }
  hints.reach.sure =
      std::max(usual_backlog, static_cast<int>(largest_capacity_in(text, limit)) + backlog_margin);
  if (check.scenarios.empty() && check.job.budget_seconds > 0)
    hints.reach.farthest = limit + backlog_margin;
  return hints;
}

}  // namespace lifeguard::gate
