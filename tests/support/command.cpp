#include "tests/support/command.hpp"

#include <algorithm>
#include <stdexcept>

#include "report/json.hpp"

namespace lifeguard::testing {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return LIFEGUARD_SOURCE_DIR / relative;
}

checker::Command lifeguard_command(const std::vector<std::string>& arguments) {
  checker::Command command{.arguments = {LIFEGUARD_BINARY_DIR "/bin/lifeguard"},
                           .environment = {{"LIFEGUARD_CACHE", LIFEGUARD_BINARY_DIR "/cache"},
                                           {"LIFEGUARD_COMMAND", "lifeguard"},
                                           {"COLUMNS", "100"}}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

checker::Completion run_lifeguard(const std::vector<std::string>& arguments,
                                  const std::filesystem::path& directory) {
  checker::Command command = lifeguard_command(arguments);
  command.directory = directory;
  return checker::run_process(command);
}

Report run_for_report(std::vector<std::string> arguments, const std::filesystem::path& directory) {
  const checker::TemporaryDirectory scratch;
  const std::filesystem::path json = scratch.path() / "report.json";
  arguments.insert(std::ranges::find(arguments, "--"), {"--json", json});
  const checker::Completion completion = run_lifeguard(arguments, directory);
  if (!exists(json)) throw std::runtime_error("no report was written: " + completion.errors);
  return {completion, report::from_json(checker::read_file(json))};
}

}  // namespace lifeguard::testing
