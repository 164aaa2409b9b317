#include "tests/differential/generator.hpp"

namespace lifeguard::conformance {
namespace {

using Snippets = std::vector<std::string>;

template <class T>
std::vector<T> operator+(std::vector<T> left, const std::vector<T>& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

const Snippets accesses{"load X R", "store X V W"};
const Snippets updates{"add X 1 U", "swap X V U", "cas X E V U R"};
const Snippets atomics = accesses + accesses + updates + Snippets{"fence F"};
const Snippets pairs{"store X V W; load Y R", "store X V W; store Y V W", "load X R; load Y R",
                     "load X R; store Y V W"};
const Snippets fenced{"store X V W; fence F; load Y R", "store X V W; fence F; store Y V W",
                      "load X R; fence F; load Y R", "load X R; fence F; store Y V W"};
const Snippets branches{"load X R; if E; store Y V W; end", "cas X 0 V U R; if 0; load Y R; end"};
const Snippets relays{"load X R; if 1; store Y 1 W; end", "store X 1 W", "add X 1 U", "fence F"};
const Snippets guarded_by_atomics{"swap X 1 U; if 0; increment p; store X 0 W; end",
                                  "load X R; if V; read p; end",
                                  "store X 1 W; load Y R; if 0; increment p; end",
                                  "add X 1 U; if 1; write q V; end", "load X R; if 2; read q; end"};
const Snippets sections{"lock M; read P; write P V; unlock M", "lock M; increment P; unlock M",
                        "lock M; read P; if E; write P V; end; unlock M"};
const Snippets nested{"lock M; lock N; read p; write q V; unlock N; unlock M",
                      "lock M; increment P; lock N; unlock M; unlock N"};
const Snippets attempts{"try_lock M; if 0; increment P; unlock M; end"};
const Snippets escapes{"lock m; read p; unlock m; if E; increment q; end",
                       "lock m; read p; increment p; unlock m; if E; read q; end",
                       "lock m; read p; if E; write q V; end; unlock m"};
const Snippets atomics_in_sections{"lock M; load X R; unlock M", "lock M; store X V W; unlock M",
                                   "lock M; store X V W; load Y R; unlock M"};
const Snippets conditions{"lock m; do; read p; if 0; wait m; end; while 0; write p 0; unlock m",
                          "lock m; read p; if 0; wait m; end; read p; unlock m",
                          "lock m; read p; if 0; timed_wait m; end; unlock m",
                          "lock m; write p V; unlock m; signal",
                          "lock m; write p V; broadcast; unlock m",
                          "signal"};
const Snippets semaphores{"post", "post", "take", "try_take", "take; store X V W; post"};
const Snippets read_write{"read_lock; load X R; read_write_unlock",
                          "write_lock; store X V W; read_write_unlock"};
const Snippets awaits{"do; load X R; while 0", "do; yield; load X R; while 0",
                      "do; cas X 1 2 U R; while 0", "store X V W", "store X V W; store X 0 W"};
const Snippets retries{"do; cas z 0 1 U R; while 1; load X R; store z 0 W",
                       "do; weak_cas X E V U R; while 9", "weak_cas X E V U R",
                       "do; try_lock M; while 1; increment P; unlock M"};
const Snippets read_runs{
    "load X R; load Y R; store X V W", "load X R; if E; load Y R; end; cas X E V U R",
    "load Y R; cas X 0 V U R; if 0; load Y R; end", "do; load X R; load Y R; while 0",
    "load X R; if 0; do; load Y R; while 0; end"};
const Snippets meetings{
    "meet two", "meet three", "store X V W; meet two; load Y R", "meet two; if 1; store X V W; end",
    "pass two", "pass three"};
// z has a cell of memory to itself, which only some programs look at.
const Snippets counts{"count z V",
                      "count z V; store X V W",
                      "load X R; if E; count z V; end",
                      "load X R; count Y V",
                      "load z R",
                      "write p 1; fence rel; count z 1",
                      "count z 1; fence acq; read p"};
const Snippets everything = atomics + branches + sections + nested + attempts + conditions +
                            atomics_in_sections + semaphores + read_write;

const std::vector<Family> with_twins{
    {.name = "twins",
     .snippets = everything,
     .orders = Orders::seq_cst,
     .forgetful = true,
     .twins = true},
    {.name = "weak_twins",
     .snippets = atomics + branches,
     .forgetful = true,
     .twins = true,
     .axiomatic = true},
    {.name = "racing_twins",
     .snippets = guarded_by_atomics + escapes + accesses,
     .orders = Orders::mostly_seq_cst,
     .forgetful = true,
     .twins = true,
     .may_race = true,
     .axiomatic = true},
    {.name = "waiting_twins",
     .snippets = awaits + retries + conditions + accesses,
     .forgetful = true,
     .twins = true,
     .too_large_for_brute_force = true},
};

const std::vector<Family> without_twins{
    {.name = "atomics", .snippets = atomics + branches, .axiomatic = true},
    {.name = "forgetful_atomics",
     .snippets = atomics + branches,
     .forgetful = true,
     .axiomatic = true},
    {.name = "mixed_seq_cst",
     .snippets = pairs + pairs + accesses + updates,
     .orders = Orders::mostly_seq_cst,
     .axiomatic = true},
    {.name = "fences",
     .snippets = fenced + pairs + accesses,
     .orders = Orders::mostly_seq_cst,
     .axiomatic = true},
    {.name = "publication",
     .snippets = relays,
     .opening = "write p 1",
     .closing = "load X R; if V; fence F; read p; end",
     .forgetful = true,
     .may_race = true,
     .axiomatic = true},
    {.name = "weak_races",
     .snippets = guarded_by_atomics + accesses,
     .orders = Orders::mostly_seq_cst,
     .forgetful = true,
     .may_race = true,
     .axiomatic = true},
    {.name = "seq_cst",
     .snippets = atomics + branches,
     .orders = Orders::seq_cst,
     .forgetful = true,
     .axiomatic = true,
     .extra_steps = 1},
    {.name = "seq_cst_races",
     .snippets = guarded_by_atomics + accesses,
     .orders = Orders::seq_cst,
     .forgetful = true,
     .may_race = true,
     .axiomatic = true},
    {.name = "locks",
     .snippets = sections + nested + attempts,
     .forgetful = true,
     .extra_steps = 3},
    {.name = "lock_races",
     .snippets = sections + escapes + escapes,
     .forgetful = true,
     .may_race = true,
     .axiomatic = true,
     .extra_steps = 3},
    {.name = "locks_and_atomics",
     .snippets = atomics_in_sections + sections + atomics,
     .axiomatic = true,
     .extra_steps = 1},
    {.name = "conditions", .snippets = conditions, .forgetful = true, .extra_steps = 2},
    {.name = "semaphores", .snippets = semaphores + read_write + accesses, .forgetful = true},
    {.name = "awaits", .snippets = awaits + accesses, .axiomatic = true},
    {.name = "read_runs",
     .snippets =
         read_runs + updates + Snippets{"store X V W; store Y V W", "store X V W; store X 0 W"},
     .forgetful = true,
     .axiomatic = true,
     .extra_steps = 1},
    {.name = "retries", .snippets = retries + accesses, .forgetful = true},
    {.name = "polling",
     .snippets = sections + accesses,
     .opening = "do; lock m; read p; unlock m; while 0",
     .forgetful = true,
     .axiomatic = true},
    {.name = "barriers", .snippets = meetings + accesses, .forgetful = true, .alone = true},
    {.name = "counts",
     .snippets = counts + accesses,
     .alone = true,
     .may_race = true,
     .axiomatic = true},
    {.name = "everything", .snippets = everything, .forgetful = true, .extra_steps = 1},
};

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all = without_twins + with_twins;
  return all;
}

}  // namespace lifeguard::conformance
