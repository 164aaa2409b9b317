#include "checker/search/sampler.hpp"

#include <array>

#include "checker/search/partial_order_sampling.hpp"
#include "checker/search/priority_change.hpp"
#include "checker/search/site_priority.hpp"

namespace lifeguard::checker {

void Sampler::sample(std::uint64_t seed) {
  random_ = Random(seed);
  const auto one_of = [&](std::array<std::uint32_t, 4> odds) { return odds[random_.below(4)]; };
  odds_ = {.timeout = one_of({256, 256, 16, 3}),
           .stale = one_of({0, 0, 8, 2}),
           .spurious = one_of({0, 0, 4, usual_picks_})};
  campaign_.system.restart(Fidelity::sampling);
  if (random_.one_in(5)) {
    SitePriority picker(random_, usual_picks_);
    run(picker);
  } else if (random_.one_in(2)) {
    PartialOrderSampling picker(random_, priorities_);
    run(picker);
  } else {
    PriorityChange picker(random_, priorities_, usual_picks_);
    run(picker);
  }
  most_threads_ = std::max(most_threads_, campaign_.system.threads());
  campaign_.count_execution();
}

template <class Picker>
void Sampler::run(Picker& picker) {
  constexpr std::size_t steps_after_exit = 200;
  constexpr std::size_t first_probe = 1000;
  constexpr int longest_local_run = 32;
  System& system = campaign_.system;
  std::size_t next_probe = std::max(first_probe, 4 * longest_);
  std::size_t last_step = ~std::size_t{0};
  std::size_t steps = 0;
  std::uint32_t picks = 0;
  bool yielded = false;
  while (system.status() == Status::running && !campaign_.is_over()) {
    const int thread = steps < last_step ? pick_thread(picker, yielded) : -1;
    if (thread < 0) {
      system.conclude();
      longest_ = std::max(longest_, steps);
      usual_picks_ = (7 * usual_picks_ + picks + 7) / 8;
      return;
    }
    ++picks;
    yielded = system.operation(thread).yields;
    // Steps that commute with everything follow at once.
    for (int run = 0; run < longest_local_run; ++run, ++steps) {
      campaign_.step({thread, pick_option(thread)});
      const Operation& next = system.operation(thread);
      if (next.object != 0 || next.yields || system.status() != Status::running ||
          system.readiness(thread) != Readiness::ready) {
        break;
      }
    }
    ++steps;
    if (steps >= next_probe && system.status() == Status::running) {
      if (system.may_exit()) last_step = steps;
      probe_.examine(0, next_probe);
      next_probe *= 8;
    } else if (last_step > steps + steps_after_exit && system.may_exit()) {
      last_step = steps + steps_after_exit;
    }
  }
}

template <class Picker>
int Sampler::pick_thread(Picker& picker, bool after_yield) {
  const System& system = campaign_.system;
  system.movable(ready_, waiting_);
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
  if (!operation.branches && !operation.deviates) return 0;
  const Option wanted = (random_.one_in(odds_.stale) ? stale_option : 0) |
                        (random_.one_in(odds_.spurious) ? spurious_option : 0);
  if (system.readiness(thread) == Readiness::spurious) return spurious_option;
  if (wanted == 0 && !operation.branches) return 0;
  system.options(thread, not_postponed, options_);
  std::erase_if(options_, [&](Option option) {
    const Option kind = option & (stale_option | spurious_option);
    return operation.branches ? false : kind == 0 || (kind & ~wanted) != 0;
  });
  return options_.empty() ? 0 : options_[random_.below(options_.size())];
}

}  // namespace lifeguard::checker
