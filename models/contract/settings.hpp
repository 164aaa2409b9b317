// How a run of the contract uses its pool: what the probes in tools/gate/usage.cpp found out.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <limits>

#include "models/contract/arguments.hpp"
#include "models/contract/subject.hpp"

namespace lifeguard::contract {

struct Settings {
  Settings(const Subject& subject, const Arguments& arguments)
      : pool(subject),
        start(method(arguments.text("start"))),
        restart(method(arguments.text("restart"))),
        wait(method(arguments.text("wait"))),
        shutdown(method(arguments.text("shutdown"))),
        join(method(arguments.text("join"))),
        resize(method(arguments.text("resize"))),
        pause(method(arguments.text("pause"))),
        resume(method(arguments.text("resume"))),
        drops(arguments.number("drops") != 0),
        is_global(arguments.number("global") != 0),
        sizes_itself(arguments.number("sizes-itself") != 0),
        late_submit_is_undefined(arguments.number("late-submit-is-undefined") != 0),
        wait_outlasts_pause(arguments.number("wait-outlasts-pause") != 0),
        wait_ignores_later_tasks(arguments.number("wait-ignores-later-tasks") != 0),
        never_shrinks(arguments.number("never-shrinks") != 0),
        started_code(arguments.number("started-code", no_status)),
        lowest_accepting_code(arguments.number("lowest-code", std::numeric_limits<long>::min())),
        highest_accepting_code(arguments.number("highest-code", std::numeric_limits<long>::max())) {
  }

  [[nodiscard]] bool accepts(const Answer& answer) const {
    if (answer.kind != Answer::Kind::code) return answer.kind != Answer::Kind::refused;
    return lowest_accepting_code <= answer.code && answer.code <= highest_accepting_code;
  }

  const Subject& pool;
  const Method* start;  // Each method is null if the pool has none.
  const Method* restart;
  const Method* wait;
  const Method* shutdown;
  const Method* join;  // Must follow shutdown.
  const Method* resize;
  const Method* pause;
  const Method* resume;
  bool drops;         // Queued tasks may be dropped at shutdown.
  bool is_global;     // Its handle is null even when all is well.
  bool sizes_itself;  // By the number of processors, or by its type.
  bool late_submit_is_undefined;
  // Otherwise it has a wait that ignores the tasks that a pause holds back, and so may its ending.
  bool wait_outlasts_pause;
  bool wait_ignores_later_tasks;
  bool never_shrinks;
  long started_code;  // What creating or starting the pool returns when it succeeds.
  long lowest_accepting_code;
  long highest_accepting_code;

 private:
  [[nodiscard]] const Method* method(std::string_view name) const {
    for (const Method& each : pool.methods) {
      if (name == each.name) return &each;
    }
    return nullptr;
  }
};

}  // namespace lifeguard::contract
