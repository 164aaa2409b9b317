#include "tools/gate/baseline.hpp"

#include <fmt/format.h>

#include <sstream>

#include "tools/support/strict_table.hpp"

namespace lifeguard::gate {

std::string to_toml(const Baseline& baseline) {
  toml::array promises;
  for (const std::string& promise : baseline.promises) promises.push_back(promise);
  toml::table calls;
  for (const auto& [role, name] : baseline.calls) calls.insert(role, name);
  std::ostringstream text;
  text << "# With --baseline and this file, `lifeguard check` fails if any of this is lost.\n"
       << toml::table{{"version", 1}, {"promises", promises}, {"calls", calls}} << '\n';
  return text.str();
}

Baseline read_baseline(const std::filesystem::path& file, const PoolCheck& check) {
  const toml::table parsed = support::parse_toml(file);
  const support::StrictTable table(parsed);
  table.require_version(1);
  table.expect({"version", "calls"}, {"promises"});
  Baseline baseline{.calls = {},
                    .promises = table.texts("promises", promise_names(check, Promises::every_one))};
  const support::StrictTable calls = table.table("calls");
  for (const auto& [role, name] : *parsed["calls"].as_table()) {
    baseline.calls[std::string(role.str())] = calls.text(role.str());
  }
  return baseline;
}

report::Result compare_calls(const Baseline& baseline,
                             const std::map<std::string, std::string>& calls) {
  std::vector<std::string> losses;
  for (const auto& [role, name] : baseline.calls) {
    const auto now = calls.find(role);
    if (now == calls.end()) {
      losses.push_back(fmt::format("{} was '{}', and now there is none", role, name));
    } else if (now->second != name) {
      losses.push_back(fmt::format("{} was '{}', and is now '{}'", role, name, now->second));
    }
  }
  report::Result result;
  result.name = "baseline";
  result.description = "every recorded call is still there";
  result.shard_complete = losses.empty();
  result.verdict = losses.empty() ? report::Verdict::verified : report::Verdict::bug;
  if (!losses.empty()) {
    result.failure.emplace();
    result.failure->kind = "lost-call";
    result.failure->message = fmt::format("{}", fmt::join(losses, "; "));
  }
  return result;
}

}  // namespace lifeguard::gate
