// How one run of the contract uses its pool. The command line is
//
//   SCENARIO [workers=2] [tasks=3] [wait=METHOD] [shutdown=METHOD] [drops=1] ...
#pragma once

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <span>
#include <string_view>

#include "models/contract/subject.hpp"

namespace lifeguard::contract {

class Arguments {
 public:
  explicit Arguments(std::span<char*> words) : words_(words) {}

  [[nodiscard]] const char* text(std::string_view key) const {
    for (const std::string_view word : words_) {
      if (word.starts_with(key) && word.substr(key.size()).starts_with('=')) {
        return &word[key.size()] + 1;
      }
    }
    return "";
  }

  [[nodiscard]] long number(std::string_view key, long otherwise) const {
    const char* digits = text(key);
    return *digits == '\0' ? otherwise : std::strtol(digits, nullptr, 10);
  }

  [[nodiscard]] const Method* method(std::string_view key, const Subject& pool) const {
    const std::string_view name = text(key);
    const auto found = std::ranges::find(pool.methods, name, &Method::name);
    return found == pool.methods.end() ? nullptr : &*found;
  }

 private:
  std::span<char*> words_;
};

struct Settings {
  Settings(const Subject& subject, const Arguments& arguments)
      : pool(subject),
        workers(static_cast<int>(arguments.number("workers", 2))),
        tasks(static_cast<int>(arguments.number("tasks", 3))),
        backlog(static_cast<int>(arguments.number("backlog", 10))),
        start(arguments.method("start", pool)),
        wait(arguments.method("wait", pool)),
        shutdown(arguments.method("shutdown", pool)),
        join(arguments.method("join", pool)),
        resize(arguments.method("resize", pool)),
        pause(arguments.method("pause", pool)),
        resume(arguments.method("resume", pool)),
        drops(arguments.number("drops", 0) != 0),
        shutdown_is_optional(arguments.number("shutdown-is-optional", 0) != 0),
        late_submit_is_undefined(arguments.number("late-submit-is-undefined", 0) != 0),
        size_is_fixed(arguments.number("size-is-fixed", 0) != 0),
        lowest_accepting_code(arguments.number("lowest-code", std::numeric_limits<long>::min())),
        highest_accepting_code(arguments.number("highest-code", std::numeric_limits<long>::max())) {
  }

  [[nodiscard]] bool constructor_takes(std::string_view argument) const {
    return std::string_view(pool.constructor).find(argument) != std::string_view::npos;
  }

  [[nodiscard]] bool can_choose_size() const {
    return constructor_takes("workers") || (start != nullptr && start->call_with_count != nullptr);
  }

  [[nodiscard]] bool knows_size() const { return can_choose_size() || size_is_fixed; }

  const Subject& pool;
  int workers;
  int tasks;
  int backlog;          // How many tasks `burst` lets pile up.
  const Method* start;  // Each method is null if the pool has none.
  const Method* wait;
  const Method* shutdown;
  const Method* join;  // Must follow shutdown.
  const Method* resize;
  const Method* pause;
  const Method* resume;
  bool drops;                 // Queued tasks may be dropped at shutdown.
  bool shutdown_is_optional;  // The destructor alone ends the pool too.
  bool late_submit_is_undefined;
  bool size_is_fixed;  // The pool's type says that it has `workers` workers.
  long lowest_accepting_code;
  long highest_accepting_code;
};

}  // namespace lifeguard::contract
