#include "models/queues/programs.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace lifeguard::queues {
namespace {

using contract::Scenario;
using Moves = std::vector<Move>;
using enum Action;

constexpr int largest_small_room = 8;  // Filling a larger queue would slow every execution.

constexpr int largest_usual_room = 256;  // A larger one is filled in as few programs as will do.

const Scenario no_push_when_full{.skipped = "a push asserts that there is room"};

Move producer(int thread, Action action) { return {Move::producer, thread, action}; }
Move consumer(int thread, Action action) { return {Move::consumer, thread, action}; }

Moves each(Move::Side side, int threads, Action action, Moves moves = {}) {
  for (int thread = 0; thread < threads; ++thread) moves.push_back({side, thread, action});
  return moves;
}

bool is_small(const Size& size) { return size.room != 0 && size.room <= largest_small_room; }

// Enough to make a producer wait, if that is cheap.
int plenty(const Size& size) { return is_small(size) ? size.room : 2; }

// The size that holds one item, if the queue has it beside its usual one.
std::optional<int> single_slot(const Offer& offer) {
  const int last = static_cast<int>(offer.sizes.size()) - 1;
  return last > 0 && offer.sizes[last].room == 1 ? std::optional(last) : std::nullopt;
}

// Leaves out the plans that the queue does not offer.
Scenario scenario_of(const Offer& offer, const std::vector<Plan>& plans, const char* otherwise) {
  Scenario scenario{.skipped = otherwise};
  for (const Plan& plan : plans) {
    const std::string text = write_plan(offer, plan).value_or("");
    if (!text.empty() && std::ranges::count(scenario.programs, text) == 0) {
      scenario.programs.push_back(text);
    }
  }
  return scenario;
}

Scenario sequential(const Offer& offer) {
  if (!offer.failing_run.empty()) return {{offer.failing_run}};
  constexpr int past_a_block = 70;  // An unbounded queue grows at 32 or 64 items, if not before.
  std::vector<Plan> plans;
  for (int variant = 0; variant < offer.variants(); ++variant) {
    for (int size = 0; size < std::ssize(offer.sizes); ++size) {
      const int room = offer.sizes[size].room;
      const int prefill = room != 0 ? room : past_a_block;
      if (prefill > largest_usual_room) {
        plans.push_back({size, variant, 3, prefill, 0, false, {producer(0, try_push)}});
        if (!write_plan(offer, plans.back())) plans.back().moves.clear();
        continue;
      }
      for (const int laps : {0, 1, 3}) {
        const Plan plan{.size = size,
                        .variant = variant,
                        .laps = laps,
                        .prefill = prefill,
                        .refills = room != 0};
        plans.insert(plans.end(), 2, plan);
        plans.back().moves = {producer(0, try_push)};
      }
    }
  }
  return scenario_of(offer, plans, "");
}

// One item, so that no slot is used twice.
Scenario publication(const Offer& offer) {
  return scenario_of(offer, {{.moves = {consumer(0, pop)}}}, "");
}

Scenario handover(const Offer& offer) {
  std::vector<Plan> plans;
  for (int variant = 0; variant < offer.variants(); ++variant) {
    plans.push_back({.variant = variant, .moves = Moves(3, consumer(0, pop))});
    plans.push_back({.variant = variant,
                     .moves = {producer(0, try_push), producer(0, try_push), consumer(0, try_pop),
                               consumer(0, try_pop)}});
  }
  return scenario_of(offer, plans, "");
}

Scenario producers(const Offer& offer) {
  if (offer.producers == 1) return {.skipped = "there is one producer"};
  const Moves pushes = each(Move::producer, offer.producers, push);
  Moves awaited = pushes;
  awaited.insert(awaited.end(), pushes.size(), consumer(0, pop));
  std::vector<Plan> plans{
      {.moves = awaited},
      {.prefill = plenty(offer.sizes[0]), .moves = pushes},
      {.moves = each(Move::producer, offer.producers, try_push, {consumer(0, try_pop)})}};
  // With one slot, a producer and a consumer can be asleep at once, and take each other's wake-ups.
  if (const auto size = single_slot(offer))
    plans.push_back({.size = *size, .prefill = 1, .moves = pushes});
  return scenario_of(offer, plans, "");
}

Scenario consumers(const Offer& offer) {
  if (offer.consumers == 1) return {.skipped = "there is one consumer"};
  const Moves tries = each(Move::consumer, offer.consumers, try_pop);
  return scenario_of(offer,
                     {{.moves = each(Move::consumer, offer.consumers, pop)},
                      {.prefill = 1, .moves = tries},
                      {.prefill = plenty(offer.sizes[0]), .moves = tries}},
                     "");
}

Scenario crowd(const Offer& offer) {
  if (offer.producers == 1 || offer.consumers == 1) {
    return {.skipped = "there is one producer, or one consumer"};
  }
  const Moves all =
      each(Move::producer, offer.producers, push, each(Move::consumer, offer.consumers, pop));
  return scenario_of(offer, {{.moves = all}, {.prefill = plenty(offer.sizes[0]), .moves = all}},
                     "");
}

std::vector<Plan> stealing_plans(const Offer& offer) {
  const Move take = producer(0, try_pop);
  const int full = plenty(offer.sizes[0]);
  return {{.prefill = 1, .moves = each(Move::consumer, offer.consumers, try_pop, {take})},
          {.prefill = full, .moves = {take, consumer(0, try_pop), consumer(0, try_pop)}},
          {.prefill = full, .moves = each(Move::consumer, offer.consumers, try_pop, {take})},
          {.prefill = full, .moves = {producer(0, try_push), take, consumer(0, try_pop)}},
          {.prefill = 1, .moves = {take, producer(0, try_push), consumer(0, try_pop)}}};
}

Scenario stealing(const Offer& offer) {
  if (offer.steals.empty()) return {.skipped = "it is not a work-stealing deque"};
  return scenario_of(offer, stealing_plans(offer), "the owner cannot pop");
}

Scenario capacity(const Offer& offer) {
  const int room = offer.sizes[0].room;
  if (room == 0) return {.skipped = "a push never has to wait or fail"};
  if (offer.push_needs_room) return no_push_when_full;
  const Move take = consumer(0, try_pop);
  std::vector<Plan> plans{
      {.prefill = room, .moves = {producer(0, push)}},
      {.prefill = room - 1, .moves = each(Move::producer, offer.producers, try_push)},
      {.prefill = room, .moves = each(Move::producer, offer.producers, try_push, {take})}};
  for (Plan& plan : plans) plan.refills = room <= largest_usual_room;
  // There a single pop takes the queue from full to empty.
  if (const auto size = single_slot(offer))
    plans.push_back({.size = *size, .prefill = 1, .refills = true, .moves = {producer(0, push)}});
  return scenario_of(offer, plans, "");
}

Scenario exact_capacity(const Offer& offer) {
  if (!offer.chooses_capacity) return {.skipped = "its capacity cannot be chosen"};
  if (offer.push_needs_room) return no_push_when_full;
  // The push after the last must fail or wait, whatever the probes saw.
  Offer strict = offer;
  Size& size = strict.sizes[0];
  const bool is_unbounded = size.room == 0;
  size.room = is_unbounded ? size.asked : std::min(size.room, size.asked);
  size.limit = size.asked;
  if (is_unbounded) strict.try_pushes.clear();
  return scenario_of(strict, {{.prefill = size.room, .moves = {producer(0, push)}}}, "");
}

Scenario late_push(const Offer& offer) {
  if (!offer.close) return {.skipped = "it cannot be closed"};
  Scenario scenario;
  for (const auto& calls : {offer.sure_pushes, offer.try_pushes}) {
    for (const int call : calls) {
      scenario.programs.push_back(to_text(Program{{Op::capacity, offer.sizes[0].asked},
                                                  {Op::rules, rule::refusal},
                                                  {Op::close, *offer.close},
                                                  {Op::try_push, call},
                                                  {Op::judge}}));
    }
  }
  return scenario;
}

std::vector<Plan> closed_beside_a_push(const Offer& offer) {
  const Move by_other{Move::closer, 0, close};
  return {{.prefill = plenty(offer.sizes[0]),
           .moves = each(Move::producer, offer.producers, push, {by_other})},
          {.moves = {producer(0, push), consumer(0, pop), by_other}}};
}

Scenario closing(const Offer& offer) {
  const Move by_main = producer(0, close);
  std::vector<Plan> plans{
      {.prefill = 1, .moves = {by_main}},
      {.prefill = 1, .moves = each(Move::consumer, offer.consumers, pop, {by_main})},
      {.moves = each(Move::consumer, offer.consumers, pop, {by_main})}};
  if (offer.producers > 1)
    std::ranges::copy(closed_beside_a_push(offer), std::back_inserter(plans));
  return scenario_of(offer, plans, "it cannot be closed");
}

Scenario foreign_close(const Offer& offer) {
  if (offer.producers > 1) return {.skipped = "there are several producers"};
  return scenario_of(
      offer, closed_beside_a_push(offer),
      offer.close ? "a push cannot say that it lost to a close" : "it cannot be closed");
}

// Each plan is also tried with calls that wait, for a queue that has no others.
Scenario in_real_time(const Offer& offer, int rules) {
  if (!offer.keeps_order) return {.skipped = "its items have priorities"};
  const Move put = producer(0, try_push);
  const Move take = consumer(0, try_pop);
  std::vector<Plan> plans{
      {.moves = {put, put, take, take}},
      {.moves = {put, producer(1, try_push), take}},
      {.prefill = 1, .moves = {put, producer(1, try_push), take}},
      {.prefill = 1, .moves = {put, take, consumer(1, try_pop)}},
      {.prefill = plenty(offer.sizes[0]), .moves = {put, take, consumer(1, try_pop)}}};
  if (!offer.steals.empty()) std::ranges::copy(stealing_plans(offer), std::back_inserter(plans));
  for (Plan& plan : plans) {
    plan.rules = rules;
    if (write_plan(offer, plan)) continue;
    for (Move& move : plan.moves) move.action = move.action == try_push ? push : pop;
  }
  return scenario_of(offer, plans, "");
}

}  // namespace

Scenario queue_scenario(std::string_view name, const Offer& offer) {
  if (name == "total-order") return in_real_time(offer, rule::total_order);
  if (name == "linearizable") return in_real_time(offer, rule::linearizable);
  static const std::map<std::string_view, Scenario (*)(const Offer&)> writers{
      {"sequential", sequential}, {"publication", publication}, {"handover", handover},
      {"producers", producers},   {"consumers", consumers},     {"crowd", crowd},
      {"stealing", stealing},     {"capacity", capacity},       {"exact-capacity", exact_capacity},
      {"late-push", late_push},   {"close", closing},           {"foreign-close", foreign_close}};
  return writers.at(name)(offer);
}

contract::Grammar queue_grammar(const Offer& offer, const contract::Lapses& lapses) {
  Moves moves;
  for (const Action action : {try_push, push, try_pop}) {
    moves = each(Move::producer, offer.producers, action, moves);
  }
  for (const Action action : {try_pop, pop, try_push}) {
    moves = each(Move::consumer, offer.consumers, action, moves);
  }
  moves.push_back(producer(0, close));
  if (!lapses.contains("foreign-close")) moves.push_back({Move::closer, 0, close});

  std::vector<Plan> setups{{}, {.prefill = plenty(offer.sizes[0])}};
  const int small_setups = static_cast<int>(setups.size());
  for (int variant = 0; variant < offer.variants(); ++variant) {
    for (int size = 0; size < std::ssize(offer.sizes); ++size) {
      const int full = plenty(offer.sizes[size]);
      for (const int prefill : std::set{0, 1, full - 1, full}) {
        for (const int laps : std::set{0, 1, full}) {
          setups.push_back({size, variant, laps, prefill, 0, is_small(offer.sizes[size])});
        }
      }
    }
  }
  const auto write = [=](const contract::Sketch& sketch) {
    Plan plan = setups[sketch.setup];
    for (const int move : sketch.moves) plan.moves.push_back(moves[move]);
    return write_plan(offer, plan);
  };
  return {.setups = static_cast<int>(setups.size()),
          .small_setups = small_setups,
          .calls = std::vector(moves.size(), 1),
          .usual_calls = 3,
          .write = write};
}

}  // namespace lifeguard::queues
