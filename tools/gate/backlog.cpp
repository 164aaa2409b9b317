#include "tools/gate/backlog.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <set>

#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

// A pool's workers hold some tasks beside those in its queue.
constexpr int margin = usual_backlog - 1024;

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

}  // namespace

std::vector<std::string> texts_of(const Declarations& declarations) {
  static const RE2 comment(R"((?s)//[^\n]*|/\*.*?\*/)", RE2::Latin1);
  std::set files(declarations.included.begin(), declarations.included.end());
  files.insert(declarations.given.begin(), declarations.given.end());
  std::vector<std::string> texts;
  for (const std::filesystem::path& file : files) {
    const bool is_source = is_header(file) || is_c_source(file) || is_only_cpp(file);
    if (is_source && is_subjects_own(file, declarations))
      RE2::GlobalReplace(&texts.emplace_back(support::read_file(file)), comment, " ");
  }
  return texts;
}

bool has_short_counters(const std::vector<std::string>& texts) {
  static const RE2 sixteen_bits(R"(int\w*16_t\b|\bshort\b)", RE2::Latin1);
  return std::ranges::any_of(
      texts, [](const std::string& text) { return RE2::PartialMatch(text, sixteen_bits); });
}

int longest_backlog(const std::vector<std::string>& texts, const std::vector<std::string>& flags,
                    int limit) {
  double largest = 0;
  for (const std::string& text : texts)
    largest = std::max(largest, largest_capacity_in(text, limit));
  for (const std::string& flag : flags) {
    if (flag.find('/') == std::string::npos)
      largest = std::max(largest, largest_capacity_in(flag, limit));
  }
  return std::max(usual_backlog, static_cast<int>(largest) + margin);
}

// A long probe takes long. Most queues are short, have no end, or end just past a round number.
std::optional<int> least_that_fails(int least, int most, const std::function<bool(int)>& passes) {
  int failing = most + 1;
  const auto try_count = [&](int count) {
    if (count >= least && count < failing) passes(count) ? least = count + 1 : failing = count;
  };
  for (const int count : {usual_backlog, most, 16, usual_backlog - margin - 1, most - margin - 1})
    try_count(count);
  if (failing > most) return std::nullopt;
  for (int stride = 1; stride <= margin; stride *= 4) try_count(least + stride);
  while (least < failing) try_count(std::midpoint(least, failing));
  return failing;
}

}  // namespace lifeguard::gate
