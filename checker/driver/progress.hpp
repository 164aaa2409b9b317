// One line on the terminal that a long search keeps up to date.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <utility>

#include "tools/report/wording.hpp"

namespace lifeguard::checker {

class ProgressLine {
 public:
  // The real standard error: the checked program's goes nowhere.
  static inline int terminal = -1;

  // The first outlook gets a line of its own, which stays.
  void show(std::uint64_t executions, std::chrono::duration<double> elapsed,
            const std::string& outlook) {
    constexpr double interval = 0.25;
    if (elapsed.count() < next_) return;
    next_ = elapsed.count() + interval;
    if (!outlook.empty() && !std::exchange(has_warned_, true)) print(outlook + "\033[K\n");
    const auto rate = static_cast<std::uint64_t>(static_cast<double>(executions) / elapsed.count());
    print(fmt::format("{:.0f} s: {} executions, {} a second", elapsed.count(),
                      report::grouped(executions), report::grouped(rate)));
  }

  static void clear() { print(""); }

 private:
  static void print(const std::string& text) { dprintf(terminal, "\r%s\033[K", text.c_str()); }

  double next_ = 1;
  bool has_warned_ = false;
};

}  // namespace lifeguard::checker
