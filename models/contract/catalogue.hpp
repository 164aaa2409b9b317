// The contract's scenarios, cheapest and most basic first.
#pragma once

#include <array>
#include <string_view>

#include "models/contract/clause.hpp"

namespace lifeguard::contract {

inline constexpr Policy aborts_on_throw{"exceptions", "ends the process when a task throws",
                                        "escaped-exception abort assertion exit-status"};

inline constexpr Policy one_thread_shuts_down{
    .promise = "concurrent-shutdown",
    .words = "breaks when two threads shut it down at once",
    .failures = "!",
    .made_by_naming = "shutdowns",
    .is_among_all = false};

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
    Clause{"wait-for-children",
           "a wait covers what its tasks submit meanwhile",
           {.promise = "wait-for-children",
            .words = "waits only for the tasks that were submitted before the wait began",
            .made_by_naming = "children"}},
    Clause{"results", "a future gives its task's result"},
    Clause{"full-queue", "a full queue blocks or refuses, and loses nothing"},
    Clause{"blocked-submitters",
           "every thread blocked on a full queue returns",
           {"", "", "backlog-blocks"}},
    Clause{"burst", "a long backlog loses nothing", {"", "", "backlog-blocks"}},
    Clause{"late-submit",
           "a submit after shutdown is visibly refused",
           {"refusal", "does not refuse a task that is submitted after shutdown",
            "unguarded-submit abort assertion terminate crash use-after-free misuse"}},
    Clause{"shutdown-race", "a submit during shutdown runs or is visibly refused"},
    Clause{"drain",
           "a task submits while the pool is ending",
           {"refusal", "neither runs nor refuses a task that is submitted while it ends",
            "unguarded-submit abort assertion terminate"}},
    Clause{"two-pools", "two pools are independent"},
    Clause{"resize", "resizing loses no task"},
    Clause{"shrink",
           "the bound holds after a resize to fewer workers",
           {"shrinking", "keeps all of its workers when it is resized to fewer", "never-shrinks"}},
    Clause{"pause", "a task submitted during a pause runs after it"},
    Clause{"paused-shutdown",
           "a paused pool ends, and runs its tasks",
           {"paused-drain", "drops its queued tasks when it is ended while paused",
            "dropped-while-paused"}},
    Clause{"exceptions", "a task that throws costs no worker and hangs no wait", aborts_on_throw},
    Clause{"failed-results", "the future of a task that throws returns", aborts_on_throw},
    Clause{"nested-waits",
           "a task waits for its child's result",
           {"nested-waits", "deadlocks when a task waits for its child", "nested-deadlock"}},
    Clause{"dependencies",
           "a task waits for the result of a task that is itself waiting",
           {"dependencies", "deadlocks when a task waits for one that is not its child",
            "nested-deadlock"}},
    Clause{"fan-out",
           "a task submits more than the queue holds",
           {"nested-waits", "deadlocks when a task submits to a full queue", "nested-deadlock"}},
    Clause{"captures",
           "a task's captures are released before wait returns",
           {"captures", "may still hold a task's captures when a wait returns", "captures-kept"}},
    Clause{"fixed-workers",
           "the same threads run every task",
           {"fixed-workers", "replaces its threads as it goes", "thread-per-task"}},
    Clause{"thread-failure",
           "a thread that cannot start is reported, or done without",
           {"thread-failure",
            "does not survive a thread that cannot start",
            "!stuck-start",
            {{{"terminate", "ends the process when a thread cannot start"},
              {"deadlock", "hangs when a thread cannot start"}}}}},
    Clause{"shutdowns", "two threads shut the pool down at once", one_thread_shuts_down},
    Clause{"resize-race", "one thread resizes the pool while another shuts it down"},
    Clause{"restart",
           "a pool that has been shut down works again once it is started",
           {.promise = "restart",
            .words = "cannot be started again once it has been shut down",
            .failures = "!",
            .is_among_all = false}},
    Clause{"self-destroy", "a task destroys its own pool", {}, true},
    generated_programs,
};

}  // namespace lifeguard::contract
