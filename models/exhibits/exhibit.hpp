// How a scenario joins the catalogue. Any set of scenario.hpp files is compiled into one program:
//
//   PROGRAM EXHIBIT naive|fixed WORKERS TASKS
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "models/exhibits/workload.hpp"

namespace lifeguard::exhibits {

using Scenario = void (*)(Workload);

// Define one at namespace scope, named as its folder is.
class Exhibit {
 public:
  Exhibit(std::string_view name, Scenario naive, Scenario fixed) noexcept
      : name_(name), naive_(naive), fixed_(fixed), previous_(last_) {
    last_ = this;
  }

  static Scenario find(std::string_view name, std::string_view variant) {
    for (const Exhibit* exhibit = last_; exhibit != nullptr; exhibit = exhibit->previous_) {
      if (exhibit->name_ == name) return variant == "naive" ? exhibit->naive_ : exhibit->fixed_;
    }
    return nullptr;
  }

 private:
  static inline const Exhibit* last_ = nullptr;

  std::string_view name_;
  Scenario naive_;
  Scenario fixed_;
  const Exhibit* previous_;
};

// What the command line asks for.
struct Request {
  Scenario scenario;
  Workload workload;
};

inline Request parse_request(int argc, char** argv) {
  const Scenario scenario = argc >= 5 ? Exhibit::find(argv[1], argv[2]) : nullptr;
  if (scenario == nullptr) {
    std::fputs("no scenario.hpp in this program defines an Exhibit of that name\n", stderr);
    std::_Exit(2);
  }
  return {scenario, {.workers = std::stoi(argv[3]), .tasks = std::stoi(argv[4])}};
}

}  // namespace lifeguard::exhibits
