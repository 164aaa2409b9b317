#include "tools/report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace lifeguard::report {
namespace {

// To one significant figure, which is more than a forecast has.
std::string roughly(double seconds) {
  constexpr std::array units{std::pair(86400.0 * 365, "year"), std::pair(86400.0, "day"),
                             std::pair(3600.0, "hour"), std::pair(60.0, "minute"),
                             std::pair(1.0, "second")};
  if (seconds > 100 * units[0].first) return "centuries";
  seconds = std::max(seconds, 1.0);
  const auto [length, name] =
      *std::ranges::find_if(units, [&](auto unit) { return seconds >= unit.first; });
  const double digit = std::pow(10, std::floor(std::log10(seconds / length)));
  return counted(std::llround(std::round(seconds / length / digit) * digit), name);
}

}  // namespace

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string short_location(const SourceLine& source) {
  if (source.line == 0) return "";
  return fmt::format("{}:{}", source.file.substr(source.file.rfind('/') + 1), source.line);
}

std::string outlook_in_words(double seconds_needed, double length_that_fits, int threads) {
  const int started = threads - 1;
  const int fewer = static_cast<int>(started * length_that_fits);
  return fmt::format(
      "at a guess, a proof would take {}, and would fit this budget with about {:.0f}% of the "
      "operations{}",
      roughly(seconds_needed), std::clamp(100 * length_that_fits, 1.0, 90.0),
      fewer < 2 ? "" : fmt::format(", such as {} threads in place of {}", fewer, started));
}

}  // namespace lifeguard::report
