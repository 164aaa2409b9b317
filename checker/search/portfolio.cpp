#include "checker/search/portfolio.hpp"

#include <numeric>

#include "checker/search/bounded.hpp"

namespace lifeguard::checker {
namespace {

using Seconds = std::chrono::duration<double>;

// Until they are measured. A sample takes no fingerprints and no snapshots.
constexpr double seconds_per_sampled_step = 0.2e-6;
constexpr double seconds_per_searched_step = 0.7e-6;

// A budget in executions is often small, and a sample finds more with one than the proof does.
constexpr double repeatable_seconds_per_searched_step = 2e-6;
constexpr double seconds_per_execution = 20e-6;

constexpr double first_turn_seconds = 0.001;
constexpr double opening_turn_seconds = 0.016;
constexpr double last_unmeasured_turn_seconds = 0.064;
constexpr double longest_turn_seconds = 0.25;
constexpr double seconds_with_no_budget = 3600;

ExhaustiveSearch::Plan for_interleavings(ExhaustiveSearch::Plan proof) {
  return {.only_interleaves = true, .worker = proof.worker};
}

}  // namespace

Portfolio::Portfolio(Campaign& campaign, const Plan& plan)
    : campaign_(campaign),
      plan_(plan),
      cache_(plan.cache_bytes, plan.will_fork),
      proof_(campaign, cache_, probe_, plan.proof),
      turn_seconds_(first_turn_seconds),
      budget_seconds_(
          std::min(plan.is_repeatable
                       ? seconds_per_execution * static_cast<double>(campaign.executions_left())
                       : Seconds(campaign.time_left()).count(),
                   seconds_with_no_budget)) {
  if (plan.samples && plan.proves && plan.proof.reduces && plan.proof.caches &&
      plan.proof.shard == 0 && !plan.counts_outcomes) {
    cache_of_interleavings_.emplace(plan.cache_bytes / 8, plan.will_fork);
    interleavings_.emplace(campaign, *cache_of_interleavings_, probe_,
                           for_interleavings(plan.proof));
  }
}

void Portfolio::change_plan(ExhaustiveSearch::Plan proof) {
  if (proof.shards != plan_.proof.shards && progress_ == ExhaustiveSearch::Progress::complete)
    progress_ = ExhaustiveSearch::Progress::unfinished;
  plan_.proof = proof;
  proof_.change_plan(proof);
  if (interleavings_) interleavings_->change_plan(for_interleavings(proof));
}

void Portfolio::start_proof_over() {
  proof_.start_over();
  if (interleavings_) interleavings_->start_over();
  progress_ = ExhaustiveSearch::Progress::unfinished;
}

bool Portfolio::is_proving() const {
  return plan_.proves && progress_ == ExhaustiveSearch::Progress::unfinished;
}

bool Portfolio::is_measuring() const {
  return !plan_.is_repeatable && turn_seconds_ > last_unmeasured_turn_seconds;
}

double Portfolio::guess_seconds_per_step(Member member) const {
  if (member == sampling) return seconds_per_sampled_step;
  if (plan_.is_repeatable) return repeatable_seconds_per_searched_step;
  // Each state holds every thread.
  constexpr double few_threads = 7;
  constexpr double dearest = 5;
  return seconds_per_searched_step *
         std::clamp(sampler_.most_threads() / few_threads, 1.0, dearest);
}

std::optional<Portfolio::Outlook> Portfolio::outlook() const {
  const std::optional<Forecast> forecast = proof_.forecast();
  if (!is_proving() || !forecast) return std::nullopt;
  const double spent =
      static_cast<double>(proof_.steps_in_this_pass()) * accounts_[proving].seconds_per_step;
  return Outlook{spent * forecast->times_the_work_so_far,
                 forecast->length_that_fits(budget_seconds_ / spent)};
}

bool Portfolio::is_out_of_reach() const {
  constexpr std::size_t long_execution = 3000;
  // Starting and ending many threads makes an execution long, and a proof hardly harder.
  constexpr std::size_t steps_to_start_and_end = 4;
  const std::optional<Outlook> ahead = outlook();
  if (!ahead)
    return sampler_.longest() > long_execution + steps_to_start_and_end * sampler_.most_threads();
  // An early forecast may be thirty times too high. They get better as the proof goes on.
  constexpr double margin = 100;
  const double left = is_measuring() ? Seconds(campaign_.time_left()).count() : budget_seconds_;
  return ahead->seconds_needed > margin * std::clamp(left, budget_seconds_ / 10, budget_seconds_);
}

std::array<double, Portfolio::member_count> Portfolio::shares() const {
  std::array<double, member_count> shares{8, 0, 8, 84};
  if (!is_proving() || is_out_of_reach()) {
    shares = {60, 3, 17, 20};
  } else if (turn_seconds_ <= (plan_.is_repeatable ? opening_turn_seconds : first_turn_seconds)) {
    shares[sampling] = 16;
  } else if (!plan_.is_repeatable && turn_seconds_ < longest_turn_seconds) {
    // The proof goes last, and may end early in a turn that is as long as all before it.
    shares[proving] *= 2;
  }
  if (!plan_.samples) shares[sampling] = 0;
  if (!plan_.samples || !plan_.proves) shares[bounding] = 0;
  if (!interleavings_ || !campaign_.system.has_weak_memory()) shares[interleaving] = 0;
  if (!is_proving()) shares[proving] = 0;
  return shares;
}

bool Portfolio::take_turn() {
  const std::array shares_now = shares();
  const double all_shares = std::reduce(shares_now.begin(), shares_now.end());
  for (int member = 0; member < member_count && !campaign_.is_over(); ++member) {
    if (shares_now[member] == 0) continue;
    Account& account = accounts_[member];
    if (!is_measuring() || account.seconds_per_step == 0)
      account.seconds_per_step = guess_seconds_per_step(static_cast<Member>(member));
    account.credit += turn_seconds_ * shares_now[member] / all_shares;
    if (account.credit <= 0) continue;
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t steps_before = campaign_.steps;
    const std::uint64_t excused_before = campaign_.excused;
    run(static_cast<Member>(member),
        1 + static_cast<std::uint64_t>(account.credit / account.seconds_per_step));
    samples_past_proof_ |= member == proving && campaign_.excused != excused_before;
    const auto steps = static_cast<double>(campaign_.steps - steps_before + 1);
    if (is_measuring()) {
      const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();
      account.seconds_per_step = (account.seconds_per_step + seconds / steps) / 2;
      account.credit -= seconds;
    } else {
      account.credit -= steps * account.seconds_per_step;
    }
    account.credit = std::min(account.credit, turn_seconds_);
  }
  turn_seconds_ = std::min(2 * turn_seconds_, longest_turn_seconds);
  return all_shares > 0 &&
         (progress_ != ExhaustiveSearch::Progress::complete || samples_past_proof_) &&
         !campaign_.is_over();
}

void Portfolio::run(Member member, std::uint64_t steps) {
  if (member == sampling) {
    for (const std::uint64_t last = campaign_.steps + steps;
         campaign_.steps < last && !campaign_.is_over();) {
      sampler_.sample(hash_of(plan_.seed, plan_.proof.shard + 1, plan_.proof.worker, samples_++));
    }
  } else if (member == bounding) {
    search_bounded(steps);
  } else if (member == proving) {
    progress_ = proof_.advance(steps);
  } else if (interleavings_ &&
             interleavings_->advance(steps) != ExhaustiveSearch::Progress::unfinished) {
    interleavings_.reset();
  }
}

// Starts again on each turn, until a turn is long enough to finish the bound.
void Portfolio::search_bounded(std::uint64_t steps) {
  BoundedSearch search(campaign_, [] { return true; });
  campaign_.system.restart(Fidelity::sampling);
  const auto result = search.run({preemption_bound_, 1}, campaign_.steps + steps);
  if (result == BoundedSearch::Result::none) ++preemption_bound_;
  if (result == BoundedSearch::Result::found) campaign_.count_execution();
}

}  // namespace lifeguard::checker
