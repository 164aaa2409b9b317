// Shares the time out among the strategies, in turns of growing length. Sampling finds most bugs
// fast, a search of interleavings alone finds deep ones in lock-free code, and only the proof can
// say that there are none. While the proof is within reach, it gets nearly all the time.
#pragma once

#include <array>
#include <optional>

#include "checker/search/exhaustive.hpp"

namespace lifeguard::checker {

class Portfolio {
 public:
  struct Plan {
    bool samples = true;
    bool proves = true;
    bool counts_outcomes = false;
    // Turns are then measured in steps alone. Otherwise that holds only for the first of them.
    bool is_repeatable = false;
    std::uint64_t seed = 0;
    std::size_t cache_bytes = 0;
    bool will_fork = false;
    ExhaustiveSearch::Plan proof;
  };

  Portfolio(Campaign& campaign, const Plan& plan);

  // False once nothing is left to do.
  bool take_turn();
  void change_plan(ExhaustiveSearch::Plan proof);
  void start_proof_over();

  ExhaustiveSearch::Progress progress() const { return progress_; }
  const ExhaustiveSearch& proof() const { return proof_; }
  bool is_proving() const;
  Sampler& sampler() { return sampler_; }
  std::uint64_t samples() const { return samples_; }

  struct Outlook {
    double seconds_needed;    // By the proof, in all.
    double length_that_fits;  // Of an execution, for a proof within the budget.
  };
  std::optional<Outlook> outlook() const;

 private:
  enum Member : std::uint8_t { sampling, bounding, interleaving, proving, member_count };
  struct Account {
    double seconds_per_step = 0;
    double credit = 0;  // In seconds.
  };

  bool is_measuring() const;
  double guess_seconds_per_step(Member member) const;
  bool is_out_of_reach() const;
  std::array<double, member_count> shares() const;
  void run(Member member, std::uint64_t steps);
  void search_bounded(std::uint64_t steps);

  Campaign& campaign_;
  Plan plan_;
  StateCache cache_;
  std::optional<StateCache> cache_of_interleavings_;
  LivelockProbe probe_{campaign_};
  Sampler sampler_{campaign_};
  ExhaustiveSearch proof_;
  std::optional<ExhaustiveSearch> interleavings_;
  ExhaustiveSearch::Progress progress_ = ExhaustiveSearch::Progress::unfinished;
  bool samples_past_proof_ = false;  // The proof has excused a failure, which may yet be real.
  std::array<Account, member_count> accounts_;
  double turn_seconds_;
  double budget_seconds_;
  std::uint64_t samples_ = 0;
  int preemption_bound_ = 0;
};

}  // namespace lifeguard::checker
