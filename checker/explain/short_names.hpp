// Long paths crowd a table, so its cells keep only the part that tells them apart:
// "pool.state_.queue.slots[3].turn" becomes "slots[3].turn".
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lifeguard::explain {

class ShortNames {
 public:
  void add(const std::string& path);

  // Valid once every path has been added.
  std::string_view of(std::string_view path) const;

 private:
  // For each ending, the one path that has it; empty if several do.
  std::map<std::string, std::string, std::less<>> paths_by_ending_;
  std::map<std::string, std::size_t, std::less<>> longest_by_root_;
};

}  // namespace lifeguard::explain
