// The exhaustive search on its way down: from one node's branch to the next node, or to an end.
#include <algorithm>
#include <bit>
#include <utility>

#include "checker/search/exhaustive.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::size_t most_snapshot_bytes = std::size_t{128} << 20;
constexpr int few_steps = 200;
constexpr int crowd = 32;                             // Threads.
constexpr std::uint64_t longest_execution = 500'000;  // In steps' worth of work.
constexpr std::uint64_t probe_steps = 200'000;

}  // namespace

std::uint64_t ExhaustiveSearch::site_bit(int thread, const Operation& operation) {
  return bloom_bit((operation.site * 64 + operation.kind) * 1021 + thread);
}

// Time has passed, so the threads that spun through it wake from the sleep set.
void ExhaustiveSearch::take_deadline(std::uint64_t sites_seen) {
  const int waiter = system_.first_distant_deadline();
  const std::uint64_t site = site_bit(waiter, system_.operation(waiter));
  std::ranges::fill(postponed_, not_postponed);
  std::ranges::fill(awaited_, 0);
  take({waiter});
  // A deadline that comes round again must pass through a state, where the cycle is seen.
  if ((sites_seen & site) != 0 && system_.status() == Status::running && list_candidates())
    return enter_state(true);
  descend(waiter, sites_seen | site);
}

// False if the step was a detour: the thread may as well wait for something new.
bool ExhaustiveSearch::take(Move move) {
  const std::uintptr_t site = system_.operation(move.thread).site;
  ++own_steps_;
  last_effects_ = campaign_.step(move);
  below().add(move.thread, last_effects_);
  postponed_[move.thread] = not_postponed;
  postponed_.resize(system_.threads(), not_postponed);
  awaited_.resize(system_.threads());
  for (std::size_t thread = 0; last_effects_.objects.writes != 0 && thread < awaited_.size();
       ++thread) {
    if ((awaited_[thread] & last_effects_.objects.writes) == 0) continue;
    awaited_[thread] = 0;
    postponed_[thread] = not_postponed;
  }
  const Detour detour = cuts_detours() ? system_.detour() : Detour::none;
  if (detour == Detour::full_circle) cache_.add_spin_site(site);
  return detour == Detour::none;
}

// Every shard must build the same tree above its share, whatever it has learnt about the program.
bool ExhaustiveSearch::above_shards() const {
  constexpr std::size_t extra_levels = 10;
  return plan_.shards > 1 && depth_ < extra_levels + std::bit_width<unsigned>(plan_.shards);
}

bool ExhaustiveSearch::cuts_detours() const {
  return !above_shards() && (depth_ == 0 || !nodes_[depth_ - 1].is_above_shards);
}

// Fills options_. A thread with none is as good as blocked until there is something new to read.
void ExhaustiveSearch::list_options(int thread, Postponement since) {
  system_.options(thread, since, options_);
  const std::size_t listed = options_.size();
  if (listed == 0 || !cuts_detours()) return;
  const Operation& operation = system_.operation(thread);
  if (system_.drop_detours(thread, options_) == Detour::full_circle)
    cache_.add_spin_site(operation.site);
  // A swap that is not even tried might have succeeded, had another thread gone later.
  if (options_.size() != listed) below().add(thread, {operation.touches, {}});
}

// Whether nothing is lost by taking the thread's step before any other.
bool ExhaustiveSearch::is_local(int thread) const {
  const Operation& operation = system_.operation(thread);
  const bool commutes = plan_.reduces ? operation.waits_for.empty() : operation.silent;
  const bool is_learnt = operation.follows_accesses || operation.object != 0;
  return commutes && postponed_[thread] == not_postponed && !(is_learnt && above_shards()) &&
         !(operation.object != 0 && cache_.is_spin_site(operation.site)) &&
         system_.readiness(thread) == Readiness::ready;
}

// Fills awake_ in the order of trying. False if no thread is bound to move.
bool ExhaustiveSearch::list_candidates() {
  system_.movable(ready_, waiting_);
  bool progresses = !ready_.empty();
  awake_.clear();
  const auto add = [&](int thread) {
    if (postponed_[thread] != not_postponed || system_.operation(thread).deviates) {
      list_options(thread, postponed_[thread]);
      if (options_.empty()) return;
    }
    awake_.push_back(thread);
  };
  std::ranges::for_each(ready_, add);
  if (const auto local = std::ranges::find_if(awake_, [&](int thread) { return is_local(thread); });
      local != awake_.end()) {
    std::rotate(awake_.begin(), local, local + 1);
  }
  for (const int thread : waiting_) {
    progresses |= system_.readiness(thread) == Readiness::timeout;
    add(thread);
  }
  return progresses;
}

// Runs on through the steps that offer no choice, to the next state worth remembering.
void ExhaustiveSearch::descend(int last_thread, std::uint64_t sites_seen) {
  const std::uint32_t forced_nodes = depth_ == 0 ? 0 : top().forced_nodes;
  for (std::uint32_t run = 0;; ++run) {
    if (system_.status() != Status::running) return end_execution();
    int thread = last_thread;
    bool listed = false;
    if (thread < 0 || !is_local(thread)) {
      listed = true;
      if (!list_candidates()) system_.conclude();
      if (system_.status() != Status::running) return end_execution();
      if (awake_.empty()) {
        return look_for_livelock() ? take_deadline(sites_seen) : end_execution();
      }
      thread = awake_[0];
      const bool optional = system_.readiness(thread) == Readiness::spurious;
      if (optional || (awake_.size() > 1 && !is_local(thread))) return enter_state(true);
    }

    const Operation& operation = system_.operation(thread);
    options_.assign(1, 0);
    if (operation.branches || operation.deviates) list_options(thread, postponed_[thread]);
    if (options_.empty()) {
      last_thread = -1;
      continue;
    }
    const std::uint64_t site = site_bit(thread, operation);
    // A thread that has only a stale way out of its loop may also stay there.
    const bool offers_choice = options_.size() > 1 || options_[0] != 0;
    // A step seen before may be a loop's. We look less often the longer it goes on, and the more
    // threads a look has to hash and save.
    const std::uint32_t spacing = forced_nodes / 4 * (1 + system_.threads() / crowd);
    if (offers_choice || ((sites_seen & site) != 0 && run >= spacing)) {
      if (!listed) list_candidates();
      return enter_state(offers_choice);
    }
    sites_seen |= site;
    const std::uintptr_t place = operation.site;
    const bool passes_others_over = !listed || awake_.size() > 1;
    if (!take({thread, options_[0]})) {
      // A step that may be cut needs a node, from which the other threads get their turn.
      if (passes_others_over) cache_.add_spin_site(place);
      const bool waits = system_.detour() == Detour::full_circle && probe_for_livelock();
      return waits ? take_deadline(sites_seen) : end_execution();
    }
    last_thread = thread;
  }
}

Digest ExhaustiveSearch::key_of_state() {
  Digest key = system_.fingerprint(Detail::exact, postponed_);
  key += digest_of(generation_, 0);
  for (int thread = 0; thread < system_.threads(); ++thread) {
    if (awaited_[thread] == 0) continue;
    key += digest_of(awaited_[thread], system_.operation(thread).site,
                     system_.is_twin(thread) ? -1 : thread);
  }
  return StateCache::key_of(key, system_.spurious_left());
}

// If so, the branch ends here.
bool ExhaustiveSearch::has_met(Digest key) {
  if (const SubtreeFootprint* footprint = plan_.caches ? cache_.find(key) : nullptr) {
    below() |= *footprint;
    // What a twin did from there, any of them may do from here.
    for (int thread = 0; thread < system_.threads(); ++thread) {
      if (system_.is_twin(thread)) below().add_for_all(footprint->of(thread));
    }
    ++campaign_.executions;
    finish_branch(no_cycle);
    return true;
  }
  for (std::uint32_t at = bucket_of(key); at != 0; at = open_[at - 1].next_in_bucket) {
    if (open_[at - 1].key != key) continue;
    if (!plan_.reduces &&
        probe_.examine(depth_, probe_steps) == LivelockProbe::Answer::waits_for_deadline) {
      obstacle_ = "brute force cannot wait for a distant deadline while a thread spins";
    }
    end_execution(at - 1);
    return true;
  }
  return false;
}

// Where states do not recur, most fingerprints are wasted. A cycle or a merge is still seen some
// levels further down, or in the next spell in which every state has one.
bool ExhaustiveSearch::wants_key() const {
  constexpr std::uint64_t spell = 1024;
  const std::uint64_t one_in = 8 * (1 + system_.threads() / crowd);
  return new_in_a_row_ / spell % one_in == 0 || depth_ % one_in == 0 || !plan_.caches;
}

void ExhaustiveSearch::enter_state(bool offers_choice) {
  const Schedule& schedule = system_.schedule();
  const bool above = above_shards();
  const bool at_edge = !above && plan_.shards > 1 && depth_ > 0 && top().is_above_shards;
  if (at_edge && XXH3_64bits(schedule.data(), std::span(schedule).size_bytes()) % plan_.shards !=
                     static_cast<unsigned>(plan_.shard)) {
    return finish_branch(no_cycle);
  }
  const std::optional key = !above && wants_key() ? std::optional(key_of_state()) : std::nullopt;
  const bool is_old = key && has_met(*key);
  new_in_a_row_ = is_old ? 0 : new_in_a_row_ + 1;
  if (is_old) return;

  const std::size_t bytes = bytes_with_next_node();
  const bool may_be_loop = depth_ > few_steps;
  if (bytes > most_snapshot_bytes && !may_be_loop) {
    obstacle_ = "the program's memory is too large: one execution's states need more than 128 MB";
    return;
  }
  if (bytes > most_snapshot_bytes ||
      (may_be_loop && campaign_.steps - last_branch_at_ > longest_execution)) {
    obstacle_ =
        "one execution went on too long without repeating a state: a loop may count its rounds, "
        "watch the clock, or keep changing an atomic while it waits";
    return;
  }
  ++states_;
  Node& node = push_node(offers_choice);
  node.is_above_shards = above;
  for (const int thread : awake_) {
    const Operation& operation = system_.operation(thread);
    const bool optional = system_.readiness(thread) == Readiness::spurious;
    node.candidates.push_back(
        {thread, operation.site, operation.waits_for, optional || above || !plan_.reduces});
  }
  if (key) open_.push_back({*key, std::exchange(bucket_of(*key), open_.size() + 1)});
}

std::size_t ExhaustiveSearch::bytes_with_next_node() {
  return (depth_ == 0 ? 0 : top().bytes) + system_.snapshot_bytes() + sizeof(Node);
}

ExhaustiveSearch::Node& ExhaustiveSearch::push_node(bool offers_choice) {
  const std::uint32_t forced_nodes = offers_choice || depth_ == 0 ? 0 : top().forced_nodes + 1;
  const std::size_t bytes = bytes_with_next_node();
  // A crowd costs more to save than to run again, and most of its nodes are never returned to.
  if (depth_ == 0 || (saved_ == depth_ && system_.threads() < crowd)) system_.save(saved_++);
  at_top_ = true;
  if (nodes_.size() == depth_) nodes_.emplace_back();
  Node& node = nodes_[depth_++];
  node.steps = system_.schedule().size();
  node.index = node.lowest_reached = open_.size();
  node.forced_nodes = forced_nodes;
  node.bytes = bytes;
  node.is_above_shards = false;
  node.run = {};
  node.postponed = postponed_;
  node.awaited = awaited_;
  node.opened = 0;
  node.is_first_choice = offers_choice && !has_backtracked_;
  if (node.is_first_choice) forecaster_.note_choice();
  node.deadline_came = false;
  node.untried.clear();
  node.footprint = {};
  node.candidates.clear();
  return node;
}

// What a blocked thread wants to do, it might have done had another gone later.
void ExhaustiveSearch::add_blocked_operations(SubtreeFootprint& footprint) const {
  for (int thread = 0; thread < system_.threads(); ++thread) {
    if (system_.readiness(thread) != Readiness::blocked) continue;
    footprint.add(thread, {system_.operation(thread).touches, {}});
  }
}

void ExhaustiveSearch::end_execution(std::uint32_t reached) {
  add_blocked_operations(below());
  // A failure cuts the others short, so it conflicts with whatever they would have done.
  if (system_.status() != Status::running) below() = SubtreeFootprint::anything();
  campaign_.count_execution();
  finish_branch(reached);
}

// Every thread that could move has been postponed. If each was spinning, they may be stuck.
bool ExhaustiveSearch::look_for_livelock() {
  system_.movable(ready_, waiting_);
  for (const int thread : waiting_) {
    if (system_.readiness(thread) == Readiness::timeout) ready_.push_back(thread);
  }
  const auto spins = [&](int thread) {
    return cache_.is_spin_site(system_.operation(thread).site);
  };
  if (ready_.empty() || (plan_.shards == 1 && !std::ranges::all_of(ready_, spins))) return false;
  return probe_for_livelock();
}

bool ExhaustiveSearch::probe_for_livelock() {
  const LivelockProbe::Answer answer = probe_.examine(depth_, probe_steps);
  if (answer == LivelockProbe::Answer::unknown)
    obstacle_ = "it could not be decided whether a spinning thread ever stops";
  return answer == LivelockProbe::Answer::waits_for_deadline;
}

}  // namespace lifeguard::checker
