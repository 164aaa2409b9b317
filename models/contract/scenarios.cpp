#include "models/contract/scenarios.hpp"

#include <algorithm>
#include <map>

namespace lifeguard::contract {
namespace {

using enum Op;

const Scenario no_wait{.skipped = "the pool has no wait()"};
const Scenario no_futures{.skipped = "no submit returns a future"};
const Scenario no_size{.skipped = "the number of workers is not known"};
const Scenario no_shutdown{.skipped = "only the destructor ends the pool"};
const Scenario no_resize{.skipped = "the pool cannot be resized"};

Scenario no_pause(const Offer& offer) {
  if (offer.pause_is_unmodelled.empty()) return {.skipped = "the pool cannot be paused"};
  return {.skipped = "its pause cannot be checked: " + offer.pause_is_unmodelled};
}

int bound_rule(const Offer& offer) { return offer.knows_size ? rule::bound : 0; }

Scenario start_stop(const Offer& offer) {
  Scenario scenario{{Writer(offer, offer.workers).end()}};
  if (offer.shutdown_is_optional) {
    scenario.programs.push_back(Writer(offer, offer.workers).add(destroy).text());
  }
  return scenario;
}

// The broadcast at shutdown hides a submit that wakes nobody, so each task must run before it.
Scenario progress(const Offer& offer) {
  Writer program(offer, offer.workers);
  for (int number = 0; number < offer.tasks; ++number) {
    program.add(insist, number).add(await, number);
  }
  return {{program.end()}};
}

Scenario exactly_once(const Offer& offer) {
  return {{Writer(offer, offer.workers).each(submit, 0, offer.tasks).end()}};
}

// No task may finish until all have started. One may have come and gone before them, because a pool
// that wakes or starts workers on demand goes wrong when it believes that one is idle.
Scenario parallel(const Offer& offer) {
  if (!offer.knows_size) return no_size;
  Scenario scenario;
  for (const int first : {0, 1}) {
    Writer program(offer, offer.workers, rule::on_worker);
    program.each(submit, 0, first).each(await, 0, first);
    const int tasks = first + offer.workers;
    for (int number = first; number < tasks; ++number) program.task(number, {{block}});
    for (const Op op : {submit, await_start, release, await}) program.each(op, first, tasks);
    scenario.programs.push_back(program.end());
  }
  return scenario;
}

Scenario bound(const Offer& offer) {
  if (!offer.knows_size) return no_size;
  const int tasks = offer.workers + 1;
  return {{Writer(offer, offer.workers, rule::bound)
               .each(submit, 0, tasks)
               .each(await, 0, tasks)
               .end()}};
}

Scenario wait_for_all(const Offer& offer) {
  if (!offer.wait) return no_wait;
  return {{Writer(offer, offer.workers).each(submit, 0, offer.tasks).add(wait).end()}};
}

// The first wait finds the pool idle.
Scenario reuse(const Offer& offer) {
  if (!offer.wait) return no_wait;
  Writer program(offer, offer.workers);
  program.add(wait);
  for (int number = 0; number < std::max(offer.tasks, 2); ++number) {
    program.add(submit, number).add(wait);
  }
  return {{program.end()}};
}

// In the second program, the other thread's task must not be taken for the waiter's own.
Scenario waiters(const Offer& offer) {
  if (!offer.wait) return no_wait;
  const Writer start(offer, offer.workers);
  return {{Writer(start).add(submit, 0).fork(1, {{wait}}).add(submit, 1).add(wait).end(),
           Writer(start).fork(1, {{submit, 0}}).add(submit, 1).add(wait).end()}};
}

std::string submit_beside_thread(Writer program, int before, int tasks) {
  program.each(submit, 0, before).fork(1, {{submit, before}}).each(submit, before + 1, tasks);
  return program.add(join, 1).each(await, 0, tasks).end();
}

Scenario submitters(const Offer& offer) {
  return {{submit_beside_thread(Writer(offer, offer.workers), 0, std::max(offer.tasks, 2))}};
}

// Two producers blocked on one full queue must both be woken.
Scenario blocked_submitters(const Offer& offer) {
  if (!offer.chooses_capacity || !offer.fills_when_tight) {
    if (offer.blocks_after > 0 && offer.blocks_after <= longest_proved_queue)
      return {{two_behind_a_full_queue(offer)}};
  }
  if (!offer.chooses_capacity) return {.skipped = "no short backlog blocks a submit"};
  return {{submit_beside_thread(Writer(offer, 1, 0, tight_capacity), tight_capacity,
                                tight_capacity + 2)}};
}

// Each task submits the next. With two workers, even a pool with no queue has room for it.
Scenario children(const Offer& offer) {
  const int tasks = std::max(offer.tasks, 2);
  Writer program(offer, std::max(offer.workers, 2));
  for (int number = 0; number + 1 < tasks; ++number) program.task(number, {{submit, number + 1}});
  program.add(submit, 0);
  if (!offer.wait) return {{program.each(await, 0, tasks).end()}};
  for (int waits = offer.wait_ignores_later_tasks ? tasks : 1; waits > 0; --waits)
    program.add(wait);
  return {{program.end()}};
}

Scenario wait_for_children(const Offer& offer) {
  if (!offer.wait) return no_wait;
  if (offer.wait_ignores_later_tasks) return {.is_lacking = true};
  Writer program(offer, offer.room > 0 ? 1 : 2);
  return {{program.task(0, {{submit, 1}}).add(submit, 0).add(wait).end()}};
}

Scenario results(const Offer& offer) {
  if (!offer.futures) return no_futures;
  Writer program(offer, std::min(offer.workers, 2));
  return {{program.each(submit_for_future, 0, 2).add(get, 1).add(get, 0).end()}};
}

// Enough tasks to occupy the workers, fill the queue and have one over. If that leaves the queue
// far from full, a second worker would only repeat `bound`, at many times the cost.
Scenario full_queue(const Offer& offer) {
  Scenario scenario;
  for (const Op route : {submit, try_submit}) {
    if (route == try_submit && !offer.attempts) continue;
    const int size = offer.fills_when_tight ? std::min(offer.workers, 2) : 1;
    Writer program(offer, size, bound_rule(offer), tight_capacity);
    const int tasks = program.workers() + tight_capacity + 1;
    scenario.programs.push_back(program.each(route, 0, tasks).each(await, 0, tasks).end());
  }
  return scenario;
}

// For a capacity that is written into the pool, and for a ring that wraps around.
Scenario burst(const Offer& offer) {
  if (!offer.failing_run.empty()) return {{offer.failing_run}};
  return {{backlog_program(offer, offer.backlog, bound_rule(offer))}};
}

Scenario late_submit(const Offer& offer) {
  if (!offer.shutdown) return no_shutdown;
  return {{Writer(offer, 1).add(shutdown).add(submit_tracked, 0).end()}};
}

Scenario shutdown_race(const Offer& offer) {
  if (!offer.shutdown) return no_shutdown;
  if (offer.late_submit_is_undefined) {
    return {.skipped = "the pool must not be used once shutdown begins"};
  }
  const auto from_thread = [&offer](int size, int queued, Op route) {
    Writer program(offer, size, 0, tight_capacity);
    return program.each(submit, 0, queued).fork(1, {{route, queued}}).add(shutdown).end();
  };
  Writer from_task(offer, std::max(offer.workers, 2));
  from_task.task(0, {{submit, 1}}).add(submit, 0).add(await_start, 0).add(shutdown).add(await, 0);
  // The queue may be full, and the submit blocked, when shutdown begins. A lone idle worker is the
  // quickest to leave a late task behind.
  Scenario scenario{
      {from_task.end(),
       from_thread(offer.workers, offer.chooses_capacity ? tight_capacity : 1, submit),
       from_thread(1, 0, submit)}};
  if (offer.futures) scenario.programs.push_back(from_thread(1, 0, submit_for_future));
  return scenario;
}

Scenario drain(const Offer& offer) {
  Writer program(offer, std::max(offer.workers, 2));
  return {{program.task(0, {{submit_tracked, 1}}).add(submit, 0).end()}};
}

Scenario shutdowns(const Offer& offer) {
  if (!offer.shutdown) return no_shutdown;
  return {{Writer(offer, 1).add(submit, 0).fork(1, {{shutdown}}).add(shutdown).end()}};
}

Scenario resize_race(const Offer& offer) {
  if (!offer.resize) return no_resize;
  if (!offer.shutdown) return no_shutdown;
  if (!offer.is_controlled_by_any)
    return {.skipped = "it leaves both of these calls to one thread"};
  Scenario scenario;
  for (const int size : {2, 1}) {
    Writer program(offer, 3 - size);
    scenario.programs.push_back(
        program.add(submit, 0).fork(1, {{resize, size}}).add(shutdown).end());
  }
  return scenario;
}

Scenario restarting(const Offer& offer) {
  if (!offer.shutdown) return no_shutdown;
  if (!offer.restart) return {.skipped = "the pool has no start()"};
  Writer program(offer, offer.workers);
  program.add(submit, 0).add(shutdown).add(restart, offer.restart_takes_size ? offer.workers : 0);
  program.add(insist, 1).add(await, 1);
  if (offer.wait) program.add(wait);
  return {{program.end()}};
}

// A task of the first pool uses the second, which then outlives the first.
Scenario two_pools(const Offer& offer) {
  if (offer.is_global) return {.skipped = "there is one global pool"};
  Writer program(offer, 1);
  program.add(create, 1).task(0, {{submit_to_second, 1}}).add(submit, 0).add(await, 0).add(end, 0);
  return {{program.add(await, 1).add(submit_to_second, 2).add(await, 2).add(end, 1).text()}};
}

// A submit after the resize would wake a worker, and so hide a task that the resize has stranded.
Scenario resizing(const Offer& offer) {
  if (!offer.resize) return no_resize;
  Scenario scenario;
  for (const int size : {2, 1}) {
    for (const int tasks : {1, 2}) {
      Writer program(offer, 3 - size);
      program.add(submit, 0).add(resize, size).each(submit, 1, tasks);
      scenario.programs.push_back(program.each(await, 0, tasks).end());
    }
  }
  return scenario;
}

Scenario shrink(const Offer& offer) {
  if (!offer.resize) return no_resize;
  return {
      {Writer(offer, 2, rule::bound).add(resize, 1).each(submit, 0, 2).each(await, 0, 2).end()}};
}

Scenario pausing(const Offer& offer) {
  if (!offer.pause) return no_pause(offer);
  const Writer start(offer, offer.workers);
  return {{Writer(start).add(pause).add(submit, 0).add(resume).add(await, 0).end(),
           Writer(start).add(submit, 0).add(pause).add(resume).add(await, 0).end()}};
}

Scenario paused_shutdown(const Offer& offer) {
  if (!offer.pause) return no_pause(offer);
  Writer start(offer, offer.workers, rule::paused_drain);
  start.add(pause);
  return {{Writer(start).add(submit, 0).end(), Writer(start).end()}};
}

Scenario exceptions(const Offer& offer) {
  if (offer.in_c) return {.skipped = "C has no exceptions"};
  return {{throwing_program(offer, Thrown::standard)}};
}

Scenario failed_results(const Offer& offer) {
  if (!offer.futures) return no_futures;
  Writer program(offer, 1);
  program.task(0, {{raise}}).add(submit_for_future, 0).add(get, 0);
  return {{program.add(submit_for_future, 1).add(get, 1).end()}};
}

// With one worker the parent must make way for its child. With two, they compete to run it.
Scenario nested_waits(const Offer& offer) {
  if (!offer.futures) return no_futures;
  const int parents = offer.chooses_size ? 1 : offer.workers;
  Scenario scenario;
  for (int size = 1; size <= (offer.chooses_size ? 2 : 1); ++size) {
    Writer program(offer, size);
    for (int parent = 0; parent < parents; ++parent) {
      program.task(parent, {{submit_for_future, parents + parent}, {get, parents + parent}});
    }
    scenario.programs.push_back(program.each(submit, 0, parents).each(await, 0, parents).end());
  }
  return scenario;
}

// Task 2 waits for task 1, which waits for its child. A worker that helps with just any task runs
// task 2 on top of task 1, and then neither can go on.
Scenario dependencies(const Offer& offer) {
  if (!offer.futures) return no_futures;
  Writer program(offer, 1);
  program.task(0, {{block}, {submit_for_future, 2}, {get, 2}}).task(1, {{get, 0}});
  return {
      {program.add(submit_for_future, 0).add(submit, 1).add(release, 0).each(await, 0, 2).end()}};
}

Scenario fan_out(const Offer& offer) {
  Writer program(offer, 1, 0, tight_capacity);
  program.task(0, {{submit, 1}, {submit, 2}, {submit, 3}});
  return {{program.add(submit, 0).each(await, 0, 4).end()}};
}

Scenario captures(const Offer& offer) {
  if (!offer.wait) return no_wait;
  if (!offer.tracks_copies)
    return {.skipped = "a task is a function pointer, and captures nothing"};
  return {{Writer(offer, 1, rule::captures).add(submit_tracked, 0).add(wait).end()}};
}

Scenario fixed_workers(const Offer& offer) {
  if (!offer.knows_size) return no_size;
  Writer program(offer, 1, rule::fixed_threads);
  const int tasks = program.workers() + 1;
  return {{program.each(submit, 0, tasks).each(await, 0, tasks).end()}};
}

// A pool that starts its workers on demand meets the failure in a submit.
Scenario thread_failure(const Offer& offer) {
  Writer program(offer, std::max(offer.workers, 2));
  program.begin_with({failing_threads, 1}).each(submit, 0, 2).each(await, 0, 2);
  if (offer.wait) program.add(wait);
  return {{program.end()}};
}

// As happens when tasks hold their pool by shared_ptr.
Scenario self_destroy(const Offer& offer) {
  Writer program(offer, offer.workers);
  program.task(0, {{block}, {destroy}});
  return {{program.add(insist, 0).add(release, 0).add(await, 0).text()}};
}

}  // namespace

std::string backlog_program(const Offer& offer, int backlog, int rules) {
  Writer program(offer, 1, rules);
  for (int number = 0; number < backlog; ++number) program.task(number, {{block}});
  program.each(submit, 0, backlog);
  for (int number = backlog - 1; number >= 0; --number) program.add(release, number);
  program.each(submit, backlog, backlog + 2);
  for (int number = backlog + 1; number >= 0; --number) program.add(await, number);
  return program.end();
}

std::string two_behind_a_full_queue(const Offer& offer) {
  Writer program(offer, 1);
  const int held = program.workers();
  const int full = offer.blocks_after;
  program.hold(0, held).each(submit, held, full);
  program.fork(1, {{submit, full}}).fork(2, {{submit, full + 1}}).each(release, 0, held);
  return program.add(join, 1).add(join, 2).end();
}

// One task throws for each worker. If that cost the workers, the last task never runs.
std::string throwing_program(const Offer& offer, Thrown thrown) {
  Writer program(offer, 1);
  for (int number = 0; number <= program.workers(); ++number) {
    if (number < program.workers()) program.task(number, {{raise, static_cast<int>(thrown)}});
    program.add(submit, number).add(await, number);
  }
  if (offer.wait) program.add(wait);
  return program.end();
}

Scenario pool_scenario(std::string_view name, const Offer& offer) {
  static const std::map<std::string_view, Scenario (*)(const Offer&)> writers{
      {"start-stop", start_stop},
      {"progress", progress},
      {"exactly-once", exactly_once},
      {"parallel", parallel},
      {"bound", bound},
      {"wait", wait_for_all},
      {"reuse", reuse},
      {"waiters", waiters},
      {"submitters", submitters},
      {"children", children},
      {"wait-for-children", wait_for_children},
      {"results", results},
      {"full-queue", full_queue},
      {"blocked-submitters", blocked_submitters},
      {"burst", burst},
      {"late-submit", late_submit},
      {"shutdown-race", shutdown_race},
      {"drain", drain},
      {"shutdowns", shutdowns},
      {"resize-race", resize_race},
      {"restart", restarting},
      {"two-pools", two_pools},
      {"resize", resizing},
      {"shrink", shrink},
      {"pause", pausing},
      {"paused-shutdown", paused_shutdown},
      {"exceptions", exceptions},
      {"failed-results", failed_results},
      {"nested-waits", nested_waits},
      {"dependencies", dependencies},
      {"fan-out", fan_out},
      {"captures", captures},
      {"fixed-workers", fixed_workers},
      {"thread-failure", thread_failure},
      {"self-destroy", self_destroy}};
  return writers.at(name)(offer);
}

}  // namespace lifeguard::contract
