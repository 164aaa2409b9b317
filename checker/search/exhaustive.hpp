// Covers every behaviour, depth first, with three reductions. docs/algorithm.md has the argument.
//
// 1. Sleep sets. At each state one thread takes its step in every way it can. The only other case
//    is that it goes later, after a step that it conflicts with; until then it is postponed.
// 2. Dynamic partial-order reduction. That case is skipped unless the footprint of the subtree
//    shows that another thread took such a step. The test needs no knowledge of the path.
// 3. State caching. Therefore a state's result is the same however it is reached, and can be
//    reused.
//
// A state on a cycle has no complete footprint yet, so there the search always backtracks.
// Tarjan's algorithm tells when a cycle's states are done.
#pragma once

#include <optional>

#include "checker/search/forecast.hpp"
#include "checker/search/livelock.hpp"
#include "checker/search/sampler.hpp"
#include "checker/search/state_cache.hpp"

namespace lifeguard::checker {

class ExhaustiveSearch {
 public:
  struct Plan {
    bool reduces = true;
    bool caches = true;
    bool only_interleaves = false;  // Then it finds bugs, and proves nothing.
    int worker = 0;                 // Workers share the cache, and differ in where they go first.
    int shard = 0;
    int shards = 1;
  };
  enum class Progress { unfinished, complete, given_up };

  ExhaustiveSearch(Campaign& campaign, StateCache& cache, LivelockProbe& probe, Plan plan)
      : campaign_(campaign), system_(campaign.system), cache_(cache), probe_(probe), plan_(plan) {}

  // Searches for about this many more steps. Others may use the system between calls.
  Progress advance(std::uint64_t steps);
  void change_plan(Plan plan);
  void start_over() { begun_ = false; }

  const std::string& obstacle() const { return obstacle_; }  // Why it gave up.
  std::uint64_t states() const { return states_; }
  std::uint64_t steps_in_this_pass() const { return own_steps_; }
  std::optional<Forecast> forecast() const { return forecaster_.forecast(own_steps_); }

 private:
  static constexpr std::uint32_t no_cycle = ~0U;

  struct Candidate {
    int thread = 0;
    std::uintptr_t site = 0;
    Effects waits_for;
    bool backtracks = false;
    bool has_run = false;  // Some branch went on from its first step to more reads.
  };
  struct Branch {
    int candidate = 0;
    Option option = 0;
  };
  // One thread's reads in a row, which are taken with no other thread's step in between.
  struct Run {
    int start = -1;  // The node, or -1.
    int length = 0;
    bool is_ordinary = true;  // So were all its options.
  };
  struct Node {
    std::uint32_t steps = 0;
    std::uint32_t index = 0;  // In open_.
    std::uint32_t lowest_reached = 0;
    std::uint32_t forced_nodes = 0;  // How many nodes in a row have offered no choice.
    std::size_t bytes = 0;           // Of all snapshots down to here.
    bool is_above_shards =
        false;  // Other shards search part of it, so its footprint is incomplete.
    std::vector<Postponement> postponed;
    std::vector<std::uint64_t> awaited;
    Run run;  // If it lies inside one. It then has one candidate, and is not cached.
    std::vector<Candidate> candidates;  // Each is tried with the earlier ones postponed.
    bool deadline_came = false;         // Its last branch is a distant deadline.
    int opened = 0;                     // The candidates whose branches have been listed.
    std::vector<Branch> untried;
    Branch taken;
    bool is_first_choice = false;  // A choice in the first execution.
    SubtreeFootprint footprint;
    SubtreeFootprint of_last_opened;
    SubtreeFootprint below;  // Of the branch being searched.
  };
  struct OpenState {
    Digest key;
    std::uint32_t next_in_bucket = 0;
  };

  static std::uint64_t site_bit(int thread, const Operation& operation);
  std::uint64_t generation() const { return system_.generation() + cache_.spin_generation(); }
  void restart_system();
  bool above_shards() const;
  bool cuts_detours() const;
  void begin();
  void resume();
  // Each is false if the search cannot go on from the top node.
  bool return_to_top();
  bool replay_unsaved_nodes();
  void remember_path();
  bool should_begin_again();
  bool list_more_branches();
  void open_candidates(Node& node);
  void take_branch(Node& node);
  bool may_extend(int thread, const Run& run) const;
  void branch_inside(int thread, const Run& run);
  Candidate& starter_of(const Run& run);
  void descend(int last_thread, std::uint64_t sites_seen);
  bool take(Move move);
  bool is_local(int thread) const;
  void list_options(int thread, Postponement since);
  bool list_candidates();
  std::size_t bytes_with_next_node();
  Node& push_node(bool offers_choice);
  bool wants_key() const;
  Digest key_of_state();
  bool has_met(Digest key);
  void enter_state(bool offers_choice);
  void add_blocked_operations(SubtreeFootprint& footprint) const;
  void end_execution(std::uint32_t reached = no_cycle);
  // Each is true if the threads that spin are waiting for a distant deadline.
  bool look_for_livelock();
  bool probe_for_livelock();
  void take_deadline(std::uint64_t sites_seen);
  void leave_node();
  void finish_branch(std::uint32_t reached);
  std::uint32_t& bucket_of(Digest key) { return buckets_[key.low / 2 % buckets_.size()]; }
  Node& top() { return nodes_[depth_ - 1]; }
  SubtreeFootprint& below() { return depth_ == 0 ? whole_ : top().below; }

  Campaign& campaign_;
  System& system_;
  StateCache& cache_;
  LivelockProbe& probe_;
  Plan plan_;
  Random random_;

  std::vector<Node> nodes_;
  std::size_t depth_ = 0;
  std::size_t saved_ = 0;  // The nodes that have a snapshot. They are the first ones.
  bool at_top_ = false;    // The system is in the top node's state.
  SubtreeFootprint whole_;
  std::vector<OpenState> open_;
  std::array<std::uint32_t, 8192> buckets_{};  // One more than an index in open_.
  std::vector<Postponement> postponed_;
  std::vector<std::uint64_t> awaited_;  // For each thread, the writes that end until_woken.
  Schedule path_;
  Effects last_effects_;

  bool begun_ = false;
  std::uint64_t generation_ = 0;
  std::uint64_t latest_generation_ = 0;
  std::uint64_t began_at_ = 0;
  std::uint64_t changed_at_ = 0;
  std::uint64_t last_branch_at_ = 0;  // When a branch last ended.
  std::uint64_t paused_at_ = 0;
  std::uint64_t states_ = 0;
  std::uint64_t new_in_a_row_ = 0;  // States, since one was last met again.
  std::uint64_t own_steps_ = 0;
  bool has_backtracked_ = false;
  Forecaster forecaster_;
  std::string obstacle_;

  std::vector<int> awake_;
  std::vector<int> ready_;
  std::vector<int> waiting_;
  std::vector<Option> options_;
};

}  // namespace lifeguard::checker
