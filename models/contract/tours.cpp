#include "models/contract/tours.hpp"

#include <algorithm>
#include <set>

#include "models/contract/catalogue.hpp"
#include "models/contract/scenarios.hpp"

namespace lifeguard::contract {
namespace {

using enum Op;
using Tours = std::vector<Tour>;

std::string one_task(Writer program) { return program.add(submit, 0).add(await, 0).text(); }

bool can_be_filled(const Offer& offer) {
  return offer.knows_size && offer.chooses_capacity && offer.fills_when_tight;
}

Writer with_full_queue(const Offer& offer) {
  Writer program(offer, 1, 0, tight_capacity);
  const int held = program.workers();
  return program.hold(0, held).each(submit, held, held + tight_capacity);
}

// The worker that is left must find each task, wherever the pool has put it.
std::string all_but_one_held(const Offer& offer, int workers) {
  Writer program(offer, workers, rule::bound);
  program.hold(0, workers - 1);
  for (int number = workers - 1; number < 2 * workers; ++number)
    program.add(submit, number).add(await, number);
  return program.each(release, 0, workers - 1).each(await, 0, workers - 1).end();
}

// Past a worker's neighbours, past the usual fixed arrays, and past the bits of each kind of word.
void add_wide_pools(const Offer& offer, Tours& tours) {
  std::set<int> sizes;
  for (const int size : {5, 19, 67})
    sizes.insert(offer.most_workers != 0 ? std::min(size, offer.most_workers) : size);
  for (const int workers : sizes) {
    const std::string words = "with " + std::to_string(workers) + " workers";
    const Writer start(offer, workers, rule::bound);
    Writer busy(start);
    busy.each(submit, 0, workers + 2);
    offer.wait ? busy.add(wait) : busy.each(await, 0, workers + 2);
    const int samples = workers < 10 ? 12 : 2;
    tours.push_back({.use = words,
                     .conditions = {one_task(start)},
                     .programs = {busy.end()},
                     .threads = workers,
                     .samples = samples});
    // A pool may cap its size in silence.
    tours.push_back({.use = words,
                     .needs = "parallel",
                     .conditions = {one_task(start),
                                    Writer(start).hold(0, workers).each(release, 0, workers).end()},
                     .programs = {all_but_one_held(offer, workers)},
                     .threads = workers,
                     .samples = samples});
  }
}

void add_odd_capacities(const Offer& offer, Tours& tours) {
  for (const int size : {3, 6}) {
    Writer program(offer, 1, 0, size);
    Tour tour{.use = "with a capacity of " + std::to_string(size),
              .needs = "full-queue",
              .conditions = {one_task(program)}};
    const int tasks = 2 * size + 2;
    tour.programs = {program.each(submit, 0, tasks).each(await, 0, tasks).end()};
    tours.push_back(tour);
  }
}

// A pool may end the process for this, even if it survives a std::exception.
Tour foreign_exception(const Offer& offer) {
  return {.use = "with a task that throws something other than a std::exception",
          .needs = "exceptions",
          .conditions = {throwing_program(offer, Thrown::foreign)},
          .declining_failures = aborts_on_throw.failures};
}

// Few samples let a timeout come before the workers are released.
Tour submitting_when_full(const Offer& offer, int call, Tour tour) {
  Writer full = with_full_queue(offer).add(use, call);
  const int held = full.workers();
  const int late = held + tight_capacity;
  tour.needs = "blocked-submitters";
  tour.samples = 400;
  tour.conditions = {
      Writer(full).each(release, 0, held).add(submit_other, late).add(await, late).end()};
  full.fork(1, {{submit_other, late}}).each(release, 0, held).add(join, 1);
  tour.programs = {full.add(await, late).end()};
  return tour;
}

void add_submit(const Offer& offer, const OtherUse& other, Tour tour, Tours& tours) {
  const int count = other.kind == OtherUse::Kind::batch ? std::clamp(offer.room, 1, 5) : 1;
  const auto start = [&](int workers, int rules = 0) {
    return Writer(offer, workers, rules).add(use, other.number);
  };
  Tour plain = tour;
  Writer once = start(offer.workers).add(submit_other, 0);
  plain.conditions = {other.is_usual ? once.end() : once.add(await, 0).text()};
  Writer twice = start(offer.workers).add(submit_other, count - 1);
  twice.each(await, 0, count).add(submit_other, 2 * count - 1);
  plain.programs = {Writer(twice).each(await, count, 2 * count).end(), Writer(twice).end()};
  if (offer.wait) plain.programs.push_back(twice.add(wait).end());
  tours.push_back(plain);
  if (other.may_say_no && count == 1 && can_be_filled(offer))
    tours.push_back(submitting_when_full(offer, other.number, tour));
  if (!offer.knows_size || offer.room < std::max(count + 1, offer.workers)) return;

  // The call must return while its tasks are queued. One that runs them, or waits, declines.
  Writer queued = start(1, rule::on_worker);
  const int end = count + 1 + queued.workers();
  queued.hold(count + 1, end).add(submit, count).add(submit_other, count - 1);
  tour.conditions = {queued.each(release, count + 1, end).each(await, 0, end).end()};
  Writer side_by_side = start(offer.workers);
  for (int number = 0; number < offer.workers; ++number) {
    side_by_side.task(number, {{block}});
    if (count == 1 || number + 1 == offer.workers) side_by_side.add(submit_other, number);
  }
  for (const Op op : {await_start, release, await}) side_by_side.each(op, 0, offer.workers);
  tour.conditions.push_back(side_by_side.end());
  tour.needs = "parallel";
  tours.push_back(tour);
}

Tour timed_waits(const Offer& offer, int call, Tour tour) {
  const Writer start(offer, offer.workers);
  tour.conditions = {Writer(start).add(timed_wait, call).text()};
  tour.programs = {Writer(start).each(submit, 0, 3).add(timed_wait, call).end(),
                   Writer(start).add(submit, 0).add(await_start, 0).add(timed_wait, call).end()};
  return tour;
}

Tour queries(const Offer& offer, int call, Tour tour) {
  Writer program(offer, offer.workers);
  tour.needs = "submitters";
  tour.conditions = {Writer(program).add(ask, call).text()};
  program.fork(1, {{ask, call}}).add(submit, 0).add(ask, call).add(submit, 1).add(ask, call);
  tour.programs = {program.each(await, 0, 2).end()};
  return tour;
}

// It may drop the queued tasks. The pool must then go on, and must not wait for them.
Tour clearing(const Offer& offer, int call, Tour tour) {
  const auto then_one_more = [&](Writer program, int number) {
    program.add(insist, number).add(await, number);
    return (offer.wait ? program.add(wait) : program).end();
  };
  const Writer start(offer, 1);
  const int held = start.workers();
  Writer queued = Writer(start).hold(0, held).each(submit, held, held + std::min(offer.room, 2));
  queued.add(clear, call).each(release, 0, held).each(await, 0, held);
  tour.conditions = {Writer(queued).add(insist, held + 2).add(await, held + 2).text()};
  tour.programs = {then_one_more(queued, held + 2),
                   then_one_more(Writer(start).each(submit, 0, 2).add(clear, call), 2)};
  if (!offer.wait) return tour;
  tour.programs.push_back(Writer(start).add(submit, 0).fork(1, {{wait}}).add(clear, call).end());
  return tour;
}

// It must wake a thread that waits for the room that it has made.
Tour clearing_when_full(const Offer& offer, int call, Tour tour) {
  Writer full = with_full_queue(offer);
  const int held = full.workers();
  tour.needs = "blocked-submitters";
  tour.conditions = {Writer(full).add(clear, call).each(release, 0, held).end()};
  full.fork(1, {{submit, held + tight_capacity}}).add(clear, call).each(release, 0, held);
  tour.programs = {full.add(join, 1).end()};
  return tour;
}

}  // namespace

std::vector<Tour> pool_tours(const Offer& offer, const std::vector<OtherUse>& uses) {
  Tours tours;
  if (offer.chooses_size) add_wide_pools(offer, tours);
  if (offer.chooses_capacity && offer.fills_when_tight && !offer.needs_power_of_two)
    add_odd_capacities(offer, tours);
  if (!offer.in_c) tours.push_back(foreign_exception(offer));
  if (offer.blocks_after > longest_proved_queue) {
    tours.push_back({.use = "with a full queue",
                     .conditions = {two_behind_a_full_queue(offer)},
                     .declining_failures = "backlog-blocks",
                     .samples = 12});
  }
  for (const OtherUse& other : uses) {
    const Tour tour{.use = "with " + other.words, .call = other.name};
    switch (other.kind) {
      case OtherUse::Kind::submit:
      case OtherUse::Kind::batch:
        add_submit(offer, other, tour, tours);
        break;
      case OtherUse::Kind::timed_wait:
        tours.push_back(timed_waits(offer, other.number, tour));
        break;
      case OtherUse::Kind::query:
        tours.push_back(queries(offer, other.number, tour));
        break;
      case OtherUse::Kind::clear:
        if (offer.knows_size) tours.push_back(clearing(offer, other.number, tour));
        if (can_be_filled(offer)) tours.push_back(clearing_when_full(offer, other.number, tour));
        break;
    }
  }
  return tours;
}

}  // namespace lifeguard::contract
