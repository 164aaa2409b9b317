#include "checker/explain/short_names.hpp"

#include <algorithm>

namespace lifeguard::explain {
namespace {

constexpr std::size_t longest_kept_whole = 16;

std::string_view first_name(std::string_view path) {
  return path.substr(0, path.find_first_of(".-"));
}

// Empty if the first name must stay: it is the last, or it says which of several is meant.
std::string_view without_first_name(std::string_view path) {
  const std::string_view first = first_name(path);
  if (first == path || first.find_first_of("[#@*( ") != std::string_view::npos) return "";
  return path.substr(first.size() + (path[first.size()] == '.' ? 1 : 2));
}

}  // namespace

void ShortNames::add(const std::string& path) {
  std::size_t& longest = longest_by_root_[std::string(first_name(path))];
  longest = std::max(longest, path.size());
  for (std::string_view ending = path; !ending.empty(); ending = without_first_name(ending)) {
    std::string& owner = paths_by_ending_.emplace(ending, path).first->second;
    if (owner != path) owner.clear();
  }
}

std::string_view ShortNames::of(std::string_view path) const {
  const auto longest = longest_by_root_.find(first_name(path));
  if (longest == longest_by_root_.end() || longest->second <= longest_kept_whole) return path;
  std::string_view shortest = path;
  for (auto ending = without_first_name(path); !ending.empty();
       ending = without_first_name(ending)) {
    const auto owner = paths_by_ending_.find(ending);
    if (owner == paths_by_ending_.end() || owner->second != path) break;
    shortest = ending;
  }
  return shortest;
}

}  // namespace lifeguard::explain
