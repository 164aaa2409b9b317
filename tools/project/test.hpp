// One test of a project, as ctest describes it.
#pragma once

#include <optional>
#include <string>

#include "checker/launch/launch.hpp"
#include "tools/project/tool.hpp"

namespace lifeguard::project {

struct Test {
  std::string name;
  std::string program{};
  checker::Surroundings surroundings{};
  std::string obstacle{};  // Why it cannot be run, such as the compiler's errors.
  bool is_disabled = false;
  bool is_chosen = true;  // Otherwise it runs only if another test needs it.

  bool has_runner = false;                       // Another test starts it: see runner.hpp.
  bool is_in_script = false;                     // Only then is there anyone to send it a signal.
  std::optional<report::Result> known_result{};  // If there is nothing to search.

  std::optional<int> skip_status{};
  checker::OutputPatterns output{};

  // Tests that must really have run before this one, or must run at the very end.
  Words prerequisites{};
  Words fixtures_required{};
  Words fixtures_cleaned{};
};

}  // namespace lifeguard::project
