#include "models/queues/tours.hpp"

#include <algorithm>

#include "models/queues/programs.hpp"

namespace lifeguard::queues {
namespace {

using contract::Tour;
using Tours = std::vector<Tour>;

constexpr int longest_filled = 100;  // Each of so many items has a value of its own.

void add_variation(const Variation& variation, Tours& tours) {
  const bool is_long = variation.offer.sizes[0].room > 8;
  for (const std::string_view name : {"sequential", "handover", "producers", "capacity"}) {
    if (is_long && name != "sequential" && name != "capacity") continue;
    tours.push_back({.use = variation.use,
                     .call = variation.call,
                     .needs = name,
                     .programs = queue_scenario(name, variation.offer).programs,
                     .samples = name == "sequential" ? 2 : 16});
  }
}

class CallTours {
 public:
  CallTours(const Offer& offer, const OtherCall& call)
      : offer_(offer), role_(call.role), call_(call.number) {
    tour_.use = "with " + call.name + "()";
    tour_.call = call.name;
  }

  Tour write() {
    if (role_ == "push-many" && held_ > 1) push_many();
    if (role_ == "pop-many" && held_ > 1) take_many({Op::pop_many, call_});
    if (role_ == "clear") take_many({Op::clear, call_});
    if (role_ == "size" || role_ == "empty" || role_ == "query") ask();
    return tour_;
  }

  // After a close it may throw, but must not wait.
  [[nodiscard]] Tour closing() const {
    const Step step{Op::pop_many, call_};
    const Step close{Op::close, *offer_.close};
    Tour tour{.use = tour_.use, .call = tour_.call, .needs = "close"};
    tour.conditions = {program(0, 0, {close, step})};
    tour.programs = {program(0, 0, {close}, {{step}})};
    tour.declining_failures = "terminate";
    return tour;
  }

 private:
  // So many items have passed through, and so many more are in the queue.
  [[nodiscard]] std::string program(int laps, int prefill, const Program& own,
                                    const std::vector<Program>& others = {}) const {
    return write_plan(offer_, {.laps = laps, .prefill = prefill, .extra = own, .others = others})
        .value_or("");
  }

  // On one thread, wherever in a short ring its items lie.
  void add_sequential(int prefill, const Program& own) {
    tour_.conditions.push_back(program(0, prefill, own));
    for (int laps = 1; laps <= 3; ++laps) tour_.programs.push_back(program(laps, prefill, own));
  }

  // It must wake a consumer for each item.
  void push_many() {
    const Step step{Op::push_many, call_};
    add_sequential(0, {step});
    const Step pop = waiting_pop(offer_);
    tour_.programs.push_back(offer_.consumers > 1 ? program(0, 0, {step}, {{pop}, {pop}})
                                                  : program(0, 0, {step}, {{pop, pop}}));
  }

  // It must wake a producer for each slot that it frees.
  void take_many(Step step) {
    add_sequential(held_, {step, push_});
    // A lock-free queue is seldom meant to be cleared while it is in use.
    const bool blocks = !offer_.blocking_pops.empty() || (room_ != 0 && push_.op == Op::push);
    const bool may_overlap = step.op != Op::clear || (is_shared_ && blocks);
    if (!may_overlap || room_ > longest_filled || offer_.push_needs_room) return;
    const int producers = std::min({offer_.producers, held_, 2});
    tour_.programs.push_back(
        program(0, room_ != 0 ? room_ : held_, {step}, std::vector(producers, Program{push_})));
  }

  void ask() {
    const Step step{role_ == "query" ? Op::ask : Op::measure, call_};
    // After a lap, so that a count of all pushes is not taken for the size.
    tour_.conditions = {program(1, 0, {step, push_, step})};
    for (int laps = 0; laps <= 3; ++laps) {
      tour_.programs.push_back(program(laps, 0, {step, push_, step}));
      tour_.programs.push_back(
          program(laps, room_ != 0 ? std::min(room_, longest_filled) : 2, {step}));
    }
    // With one thread at an end, what that end knows may be its own.
    const Step asks{Op::ask, call_};
    const Step pop = waiting_pop(offer_);
    if (is_shared_) {
      tour_.programs.push_back(program(0, 0, {push_, asks}, {{asks, pop}}));
    } else if (role_ == "empty") {
      tour_.programs.push_back(program(0, 0, {push_}, {{asks, pop}}));
    }
  }

  const Offer& offer_;
  std::string role_;
  int call_;
  const int room_ = offer_.sizes[0].room;
  const bool is_shared_ = offer_.producers > 1 && offer_.consumers > 1;
  const int held_ = room_ == 1 ? 1 : 2;
  const Step push_ = waiting_push(offer_);
  Tour tour_;
};

}  // namespace

std::vector<Tour> queue_tours(const Offer& offer, const std::vector<Variation>& variations,
                              const std::vector<OtherCall>& calls) {
  Tours tours;
  for (const Variation& variation : variations) add_variation(variation, tours);
  // Only a deque's owner may use most of its functions.
  if (!offer.steals.empty()) return tours;
  for (const OtherCall& call : calls) {
    CallTours writer(offer, call);
    if (call.role == "pop-many" && offer.close) tours.push_back(writer.closing());
    tours.push_back(writer.write());
  }
  return tours;
}

}  // namespace lifeguard::queues
