#include "checker/search/sampler.hpp"

#include <array>
#include <bit>
#include <utility>

#include "checker/search/partial_order_sampling.hpp"
#include "checker/search/priority_change.hpp"
#include "checker/search/site_priority.hpp"

namespace lifeguard::checker {

template <class Picker>
class Sampler::Execution final : public Chooser {
 public:
  Execution(Sampler& sampler, Picker& picker)
      : sampler_(sampler),
        picker_(picker),
        system_(sampler.campaign_.system),
        next_probe_(std::max(first_probe, 4 * sampler.longest_)) {}

  Move choose() override {
    ++steps;
    sampler_.campaign_.count_step();
    if (!goes_on_at_once()) {
      local_run_ = 0;
      if (!may_go_on()) return {-1};
      if (std::exchange(waits_for_deadline_, false))
        return {thread_ = system_.first_distant_deadline()};
      thread_ = sampler_.pick_thread(picker_, yielded_);
      has_ended = thread_ < 0;
      if (has_ended) return {-1};
      ++picks;
      yielded_ = system_.operation(thread_).yields;
    }
    return {thread_, sampler_.pick_option(thread_)};
  }

  std::size_t steps = 0;
  std::uint32_t picks = 0;
  bool has_ended = false;

 private:
  static constexpr std::size_t first_probe = 1000;

  // A step that commutes with everything needs no pick.
  bool goes_on_at_once() {
    constexpr int longest_local_run = 32;
    const Operation& next = system_.operation(thread_);
    return next.object == 0 && !next.yields && ++local_run_ < longest_local_run &&
           system_.readiness(thread_) == Readiness::ready;
  }

  bool may_go_on() {
    constexpr std::size_t most_picks_after_exit = 200;
    has_ended = system_.may_exit() && ++picks_after_exit_ > most_picks_after_exit;
    if (steps >= sampler_.most_steps_) return false;
    if (steps >= next_probe_ && !sampler_.cuts_off) {
      waits_for_deadline_ =
          sampler_.probe_.examine(0, next_probe_) == LivelockProbe::Answer::waits_for_deadline;
      next_probe_ = waits_for_deadline_ ? steps + first_probe : 8 * next_probe_;
    }
    return !has_ended && system_.status() == Status::running && !sampler_.campaign_.is_over();
  }

  Sampler& sampler_;
  Picker& picker_;
  System& system_;
  std::size_t next_probe_;
  std::size_t picks_after_exit_ = 0;
  int thread_ = 0;
  int local_run_ = 0;
  bool yielded_ = false;
  bool waits_for_deadline_ = false;
};

void Sampler::sample(std::uint64_t seed) {
  random_ = Random(seed);
  const auto one_of = [&](std::array<std::uint32_t, 4> odds) { return odds[random_.below(4)]; };
  odds_ = {.timeout = one_of({256, 256, 16, 3}),
           .stale = one_of({0, 0, 8, 2}),
           .spurious = one_of({0, 0, 4, usual_picks_})};
  is_prompt_ = campaign_.excused != 0 && random_.one_in(2);
  constexpr std::size_t shortest_prefix = 2000;
  if (cuts_off) most_steps_ = shortest_prefix << std::countr_zero(campaign_.executions + 1);
  campaign_.system.restart(Fidelity::sampling);
  if (random_.one_in(5)) {
    run(SitePriority(random_, usual_picks_));
  } else if (random_.one_in(2)) {
    run(PartialOrderSampling(random_, priorities_));
  } else {
    run(PriorityChange(random_, priorities_, usual_picks_));
  }
  most_threads_ = std::max(most_threads_, campaign_.system.threads());
  campaign_.count_execution();
}

template <class Picker>
void Sampler::run(Picker picker) {
  Execution execution(*this, picker);
  campaign_.system.play(execution);
  if (execution.has_ended || cuts_off) usual_picks_ = (7 * usual_picks_ + execution.picks + 7) / 8;
  if (!execution.has_ended) return;
  campaign_.system.conclude();
  longest_ = std::max(longest_, execution.steps);
}

template <class Picker>
int Sampler::pick_thread(Picker& picker, bool after_yield) {
  const System& system = campaign_.system;
  system.movable(ready_, waiting_);
  if (is_prompt_) {
    // The thread that is furthest behind always remains.
    const auto wastes_time = [&](int thread) { return system.would_waste_time(thread); };
    std::erase_if(ready_, wastes_time);
    std::erase_if(waiting_, wastes_time);
  }
  if (!waiting_.empty()) {
    const int waiter = waiting_[random_.below(waiting_.size())];
    const bool timed = system.readiness(waiter) == Readiness::timeout;
    const std::uint32_t timeout_odds = after_yield ? 3 : odds_.timeout;
    if (!ready_.empty() && random_.one_in(timed ? timeout_odds : odds_.spurious)) return waiter;
  }
  if (!ready_.empty()) return picker.pick(system, ready_);
  std::erase_if(waiting_,
                [&](int thread) { return system.readiness(thread) != Readiness::timeout; });
  return waiting_.empty() ? -1 : waiting_[random_.below(waiting_.size())];
}

Option Sampler::pick_option(int thread) {
  System& system = campaign_.system;
  const Operation& operation = system.operation(thread);
  if (system.readiness(thread) == Readiness::spurious) return spurious_option;
  if (!operation.branches && !operation.deviates) return 0;
  const Option wanted = (random_.one_in(odds_.stale) ? stale_option : 0) |
                        (random_.one_in(odds_.spurious) ? spurious_option : 0);
  if (wanted == 0 && !operation.branches) return 0;
  system.options(thread, not_postponed, options_);
  std::erase_if(options_, [&](Option option) {
    const Option kind = option & (stale_option | spurious_option);
    return operation.branches ? false : kind == 0 || (kind & ~wanted) != 0;
  });
  return options_.empty() ? 0 : options_[random_.below(options_.size())];
}

}  // namespace lifeguard::checker
