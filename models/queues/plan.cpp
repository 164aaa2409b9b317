#include "models/queues/plan.hpp"

#include <algorithm>
#include <map>

namespace lifeguard::queues {
namespace {

constexpr int most_additions = 8;

int pick_from(const std::vector<int>& calls, int variant) { return calls[variant % calls.size()]; }

const std::vector<int>& try_pops(const Offer& offer, bool steals) {
  return steals || (!offer.steals.empty() && offer.try_pops.empty()) ? offer.steals
                                                                     : offer.try_pops;
}

class PlanWriter {
 public:
  PlanWriter(const Offer& offer, const Plan& plan)
      : offer_(offer), plan_(plan), size_(offer.sizes[plan.size]) {}

  std::optional<std::string> write() {
    for (const Move& move : plan_.moves) {
      if (!add(move)) return std::nullopt;
    }
    const bool waits = count(Action::push) + count(Action::pop) > 0;
    // A thread that both pushes and pops could wait for itself.
    if ((is_mixed_ && waits) || (closes() && !may_close())) return std::nullopt;
    if (!closed_by_other_ && !balance()) return "";
    if (offer_.push_needs_room && plan_.prefill + count(Action::push) > size_.room)
      return std::nullopt;
    return text();
  }

 private:
  [[nodiscard]] int pick(const std::vector<int>& calls) const {
    return pick_from(calls, plan_.variant);
  }
  [[nodiscard]] bool is_deque() const { return !offer_.steals.empty(); }
  [[nodiscard]] bool closes() const { return counts_.contains(Action::close); }
  [[nodiscard]] int count(Action action) const {
    return counts_.contains(action) ? counts_.at(action) : 0;
  }

  [[nodiscard]] Step push_step() const { return waiting_push(offer_, plan_.variant); }
  [[nodiscard]] Step pop_step(bool steals) const {
    return waiting_pop(offer_, plan_.variant, steals);
  }

  bool is_allowed(const Move& move) {
    const bool pushes = move.action == Action::try_push || move.action == Action::push;
    if (move.action == Action::close) return offer_.close && !closes();
    if (move.thread >= (move.side == Move::producer ? offer_.producers : offer_.consumers))
      return false;
    if (pushes == (move.side == Move::producer)) return true;
    is_mixed_ = true;
    return is_deque() ? !pushes : offer_.producers > 1 && offer_.consumers > 1;
  }

  bool add(const Move& move) {
    if (!is_allowed(move)) return false;
    ++counts_[move.action];
    const bool steals = is_deque() && move.side == Move::consumer;
    Program& script = scripts_[{move.side, move.thread}];
    switch (move.action) {
      case Action::try_push:
        // An unbounded queue's push is as good as one that tries.
        if (offer_.try_pushes.empty() && size_.room != 0) return false;
        script.push_back(offer_.try_pushes.empty() ? push_step()
                                                   : Step{Op::try_push, pick(offer_.try_pushes)});
        return true;
      case Action::try_pop:
        if (try_pops(offer_, steals).empty()) return false;
        script.push_back({Op::try_pop, pick(try_pops(offer_, steals))});
        return true;
      case Action::close:
        closed_by_other_ = move.side == Move::closer;
        if (closed_by_other_) script.push_back({Op::close, *offer_.close});
        return true;
      default:
        script.push_back(move.action == Action::push ? push_step() : pop_step(steals));
        return true;
    }
  }

  // A retry would never end. A push may race with close only if it can say that it lost.
  [[nodiscard]] bool may_close() const {
    return std::ranges::none_of(scripts_, [this](const auto& entry) {
      const bool races = closed_by_other_ || entry.first != main_thread;
      return std::ranges::any_of(entry.second, [&](Step step) {
        return step.op == Op::retry_push || step.op == Op::retry_pop ||
               (races && is_push(step.op) && !offer_.refuses_late_push);
      });
    });
  }

  // A call that only tries may take the item, or the room, that another waits for.
  bool balance() {
    for (int additions = 0; additions < most_additions; ++additions) {
      const int surplus = plan_.prefill + count(Action::push) - count(Action::pop);
      const bool lacks_item =
          !closes() && count(Action::pop) > 0 && surplus < count(Action::try_pop);
      const bool lacks_room = size_.room != 0 && count(Action::push) > 0 &&
                              surplus + count(Action::try_push) > size_.room;
      if (!lacks_item && !lacks_room) return !closes() || may_close();
      add(lacks_item ? Move{Move::producer, 0, Action::push}
                     : Move{Move::consumer, 0, Action::pop});
    }
    return false;
  }

  std::string text() {
    Program steps{{Op::capacity, size_.asked}};
    const auto repeat = [&steps](int times, const Program& more) {
      while (times-- > 0) steps.insert(steps.end(), more.begin(), more.end());
    };
    repeat(size_.form != 0 ? 1 : 0, {{Op::form, size_.form}});
    // Only calls that move one item keep count of what the queue holds.
    if (size_.room != 0 && plan_.extra.empty())
      repeat(1, {{Op::limit, size_.limit}, {Op::room, size_.room}});
    repeat(plan_.rules != 0 ? 1 : 0, {{Op::rules, plan_.rules}});
    const Step empty = try_pops(offer_, false).empty()
                           ? Step{Op::take_rest, pick(offer_.blocking_pops)}
                           : Step{Op::empty, pick(try_pops(offer_, false))};
    // A deque moves round its ring only as items are stolen.
    repeat(plan_.laps, {push_step(), plan_.empties_each_lap ? empty : pop_step(is_deque())});
    repeat(plan_.prefill, {push_step()});
    repeat(plan_.cycles, {pop_step(is_deque()), push_step()});
    if (plan_.is_abandoned) return to_text(steps) + static_cast<char>(Op::destroy);
    steps.push_back({Op::fork});
    repeat(1, scripts_[main_thread]);
    repeat(1, plan_.extra);
    if (closes() && !closed_by_other_) steps.push_back({Op::close, *offer_.close});
    // Nobody can tell which of the other threads' items a clear has taken.
    const bool is_judged = plan_.others.empty() || !has_step(plan_.extra, Op::clear);
    repeat(1, {{Op::join}});
    if (is_judged) steps.push_back(empty);
    if (plan_.refills && !closes()) {
      repeat(size_.room != 0 ? size_.room : 2, {push_step()});
      steps.push_back(empty);
    }
    steps.push_back({is_judged ? Op::judge : Op::destroy});

    // Which thread has which script makes no difference.
    std::vector<std::string> others;
    for (const auto& [thread, script] : scripts_) {
      if (thread != main_thread) others.push_back(static_cast<char>(Op::thread) + to_text(script));
    }
    for (const Program& script : plan_.others)
      others.push_back(static_cast<char>(Op::thread) + to_text(script));
    std::ranges::sort(others);
    std::string whole = to_text(steps);
    for (const std::string& script : others) whole += script;
    return whole;
  }

  static constexpr std::pair main_thread{Move::producer, 0};

  const Offer& offer_;
  const Plan& plan_;
  Size size_;
  std::map<std::pair<Move::Side, int>, Program> scripts_;
  std::map<Action, int> counts_;
  bool is_mixed_ = false;
  bool closed_by_other_ = false;
};

}  // namespace

int Offer::variants() const {
  return static_cast<int>(std::max({sure_pushes.size(), try_pushes.size(), blocking_pops.size(),
                                    try_pops.size(), steals.size()}));
}

Step waiting_push(const Offer& offer, int variant) {
  return offer.sure_pushes.empty() ? Step{Op::retry_push, pick_from(offer.try_pushes, variant)}
                                   : Step{Op::push, pick_from(offer.sure_pushes, variant)};
}

Step waiting_pop(const Offer& offer, int variant, bool steals) {
  return steals || offer.blocking_pops.empty()
             ? Step{Op::retry_pop, pick_from(try_pops(offer, steals), variant)}
             : Step{Op::pop, pick_from(offer.blocking_pops, variant)};
}

std::optional<std::string> write_plan(const Offer& offer, const Plan& plan) {
  return PlanWriter(offer, plan).write();
}

}  // namespace lifeguard::queues
