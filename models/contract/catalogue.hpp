// The contract's scenarios, cheapest and most basic first.
#pragma once

#include <array>
#include <string_view>

namespace lifeguard::contract {

struct Clause {
  std::string_view name;
  std::string_view description;
  // A pool that has not made this promise may fail the scenario in these ways, and only these.
  // With no promise, they mean that the scenario does not apply.
  std::string_view promise = {};
  std::array<std::string_view, 7> excused = {};
  bool on_request = false;  // Most pools leave this use undefined, so it runs only if named.
};

inline constexpr std::array<std::string_view, 7> ways_to_abort = {"escaped-exception", "abort",
                                                                  "assertion", "exit-status"};

inline constexpr std::array catalogue = {
    Clause{"start-stop", "an unused pool ends, and leaves no thread behind"},
    Clause{"progress", "a task runs without waiting for shutdown"},
    Clause{"exactly-once", "each accepted task has run once when the pool has ended"},
    Clause{"parallel", "N workers run N tasks at once"},
    Clause{"bound", "never more tasks at once than workers"},
    Clause{"wait", "wait returns when the work is done and visible"},
    Clause{"reuse", "the pool works again after a wait"},
    Clause{"waiters", "every waiting thread returns"},
    Clause{"submitters", "several threads submit at once"},
    Clause{"children", "a task submits a task"},
    Clause{"results", "a future gives its task's result"},
    Clause{"full-queue", "a full queue blocks or refuses, and loses nothing"},
    Clause{"blocked-submitters", "every thread blocked on a full queue returns"},
    Clause{"burst", "a long backlog loses nothing", "", {"backlog-blocks"}},
    Clause{"late-submit",
           "a submit after shutdown is visibly refused",
           "refusal",
           {"unguarded-submit", "abort", "assertion", "terminate", "crash", "use-after-free",
            "misuse"}},
    Clause{"shutdown-race", "a submit during shutdown runs or is visibly refused"},
    Clause{"two-pools", "two pools are independent"},
    Clause{"resize", "resizing loses no task"},
    Clause{"pause", "a task submitted during a pause runs after it"},
    Clause{"exceptions", "a task that throws costs no worker and hangs no wait", "exceptions",
           ways_to_abort},
    Clause{"failed-results", "the future of a task that throws returns", "exceptions",
           ways_to_abort},
    Clause{
        "nested-waits", "a task waits for its child's result", "nested-waits", {"nested-deadlock"}},
    Clause{"dependencies",
           "a task waits for the result of a task that is itself waiting",
           "dependencies",
           {"nested-deadlock"}},
    Clause{
        "fan-out", "a task submits more than the queue holds", "nested-waits", {"nested-deadlock"}},
    Clause{"captures",
           "a task's captures are released before wait returns",
           "captures",
           {"captures-kept"}},
    Clause{
        "fixed-workers", "the same threads run every task", "fixed-workers", {"thread-per-task"}},
    Clause{"self-destroy", "a task destroys its own pool", "", {}, true},
};

// What a scenario records as its outcome, before the reason, when it does not apply to the pool.
inline constexpr std::string_view skipped_prefix = "skipped: ";

}  // namespace lifeguard::contract
