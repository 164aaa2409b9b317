#include "checker/search/exhaustive.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace lifeguard::checker {
namespace {

constexpr std::size_t most_snapshot_bytes = std::size_t{128} << 20;
constexpr std::uint64_t longest_execution = 500'000;  // In steps' worth of work.
constexpr std::uint64_t probe_steps = 200'000;

std::uint64_t site_bit(int thread, const Operation& operation) {
  return bloom_bit((operation.site * 64 + operation.kind) * 1021 + thread);
}

}  // namespace

void ExhaustiveSearch::change_plan(Plan plan) {
  if (plan.worker != plan_.worker || plan.shards != plan_.shards) begun_ = false;
  plan_ = plan;
}

ExhaustiveSearch::Progress ExhaustiveSearch::advance(std::uint64_t steps) {
  const std::uint64_t last_step = campaign_.steps + steps;
  if (obstacle_.empty()) begun_&& generation() == generation_ ? resume() : begin();
  while (obstacle_.empty()) {
    if (depth_ == 0 && generation() == generation_) return Progress::complete;
    if (depth_ > 0 && top().untried.empty() && !campaign_.has_found_enough() &&
        !take_next_branch()) {
      continue;
    }
    if (campaign_.is_over() || campaign_.steps >= last_step) {
      if (depth_ > 0)
        path_.assign(system_.schedule().begin(), system_.schedule().begin() + top().steps);
      paused_at_ = campaign_.steps;
      return Progress::unfinished;
    }
    if (should_begin_again()) {
      begin();
      continue;
    }

    Node& node = top();
    if (!std::exchange(at_top_, false)) system_.restore(depth_ - 1);
    node.taken = node.untried.back();
    node.untried.pop_back();
    node.below = {};
    postponed_ = node.postponed;
    for (int earlier = 0; plan_.reduces && earlier < node.taken.candidate; ++earlier) {
      postponed_[node.candidates[earlier].thread] = node.steps;
    }
    const int thread = node.candidates[node.taken.candidate].thread;
    const std::uint64_t site = site_bit(thread, system_.operation(thread));
    if (take({thread, node.taken.option})) {
      descend(thread, site);
    } else {
      node.candidates[node.taken.candidate].must_postpone = true;
      end_execution();
    }
  }
  return Progress::given_up;
}

void ExhaustiveSearch::begin() {
  begun_ = true;
  generation_ = latest_generation_ = generation();
  began_at_ = changed_at_ = last_branch_at_ = campaign_.steps;
  cache_.begin_generation(generation_);
  random_ = Random(plan_.worker);
  campaign_.states = 0;
  if (campaign_.on_new_pass) campaign_.on_new_pass();
  depth_ = 0;
  open_.clear();
  buckets_ = {};
  system_.restart(plan_.reduces ? Fidelity::exhaustive : Fidelity::complete);
  postponed_.assign(1, not_postponed);
  descend(0, 0);
}

void ExhaustiveSearch::resume() {
  last_branch_at_ += campaign_.steps - paused_at_;
  system_.restart(plan_.reduces ? Fidelity::exhaustive : Fidelity::complete);
  for (std::size_t slot = 0; slot < depth_; ++slot) {
    for (std::size_t at = system_.schedule().size(); at < nodes_[slot].steps; ++at) {
      const Move move = path_[at];
      options_.clear();
      if (system_.status() == Status::running && move.thread < system_.threads()) {
        system_.options(move.thread, not_postponed, options_);
      }
      if (std::ranges::count(options_, move.option) == 0) {
        if (generation() != generation_) return begin();
        obstacle_ = "the program is not deterministic: one schedule ran in two different ways";
        return;
      }
      campaign_.step(move);
    }
    system_.save(slot);
  }
  at_top_ = true;
}

// A pass that has gone stale still learns, so it goes on until it has been quiet for a while.
bool ExhaustiveSearch::should_begin_again() {
  const std::uint64_t now = generation();
  if (now == generation_) return false;
  if (std::exchange(latest_generation_, now) != now) changed_at_ = campaign_.steps;
  constexpr std::uint64_t least_quiet = 300;
  return depth_ == 0 || system_.status() == Status::outgrown ||
         campaign_.steps - changed_at_ > least_quiet + (changed_at_ - began_at_) / 4;
}

// Lists more branches of the top node, or leaves it. True if there is a branch to take.
bool ExhaustiveSearch::take_next_branch() {
  Node& node = top();
  if (node.opened > 0 && !node.candidates[node.opened - 1].must_postpone) {
    leave_node();
    return false;
  }
  if (node.opened < std::ssize(node.candidates)) {
    if (!std::exchange(at_top_, true)) system_.restore(depth_ - 1);
    open_candidates(node);
    return true;
  }
  const auto spins = [&](const Candidate& each) { return cache_.is_spin_site(each.site); };
  if (std::ranges::any_of(node.candidates, spins)) {
    system_.restore(depth_ - 1);
    look_for_livelock();
    if (system_.status() != Status::running) campaign_.count_execution();
    // Another worker would take a remembered state to be free of livelock.
    if (!obstacle_.empty() || campaign_.has_found_enough()) return false;
  }
  leave_node();
  return false;
}

// Where a conflict is already plain, the next candidate's branches need not wait for this one's,
// which gives workers an order to disagree on. It also covers the step that this one would disable.
void ExhaustiveSearch::open_candidates(Node& node) {
  for (bool more = true; more && node.opened < std::ssize(node.candidates); ++node.opened) {
    Candidate& candidate = node.candidates[node.opened];
    system_.options(candidate.thread, node.postponed[candidate.thread], options_);
    for (const Option option : options_) node.untried.push_back({node.opened, option});
    for (int later = node.opened + 1; later < std::ssize(node.candidates); ++later) {
      const Operation& rival = system_.operation(node.candidates[later].thread);
      candidate.must_postpone |= rival.touches.overlaps(candidate.waits_for.objects);
    }
    more = candidate.must_postpone;
  }
  std::ranges::reverse(node.untried);
  for (std::size_t left = node.untried.size(); plan_.worker != 0 && left > 1; --left) {
    std::swap(node.untried[left - 1], node.untried[random_.below(left)]);
  }
}

// False if the step was a detour: the thread may as well wait for something new.
bool ExhaustiveSearch::take(Move move) {
  const std::uintptr_t site = system_.operation(move.thread).site;
  below().add(move.thread, campaign_.step(move));
  postponed_[move.thread] = not_postponed;
  if (std::ssize(postponed_) < system_.threads()) postponed_.push_back(not_postponed);
  const Detour detour =
      above_shards() || (depth_ > 0 && top().divides) ? Detour::none : system_.detour();
  if (detour == Detour::full_circle) cache_.add_spin_site(site);
  return detour == Detour::none;
}

// Every shard must build the same tree above its share, whatever it has learnt about the program.
bool ExhaustiveSearch::above_shards() const {
  constexpr std::size_t extra_levels = 10;
  return plan_.shards > 1 && depth_ < extra_levels + std::bit_width<unsigned>(plan_.shards);
}

// Whether nothing is lost by taking the thread's step before any other.
bool ExhaustiveSearch::is_local(int thread) const {
  const Operation& operation = system_.operation(thread);
  const bool commutes = plan_.reduces ? operation.waits_for.empty() : operation.silent;
  return commutes && postponed_[thread] == not_postponed && !above_shards() &&
         system_.readiness(thread) == Readiness::ready;
}

// Fills awake_ in the order of trying. False if no thread is bound to move.
bool ExhaustiveSearch::list_candidates() {
  system_.movable(ready_, waiting_);
  bool progresses = !ready_.empty();
  awake_.clear();
  const auto add = [&](int thread) {
    if (postponed_[thread] != not_postponed) {
      system_.options(thread, postponed_[thread], options_);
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
  const std::uint32_t lonely = depth_ == 0 ? 0 : top().lonely;
  for (std::uint32_t run = 0;; ++run) {
    if (system_.status() != Status::running) return end_execution();
    int thread = last_thread;
    bool listed = false;
    if (!is_local(thread)) {
      listed = true;
      if (!list_candidates()) system_.conclude();
      if (system_.status() != Status::running) return end_execution();
      if (awake_.empty()) {
        look_for_livelock();
        return end_execution();
      }
      thread = awake_[0];
      const bool optional = system_.readiness(thread) == Readiness::spurious;
      if (optional || (awake_.size() > 1 && !is_local(thread))) return enter_state(true);
    }

    const Operation& operation = system_.operation(thread);
    options_.assign(1, 0);
    if (operation.branches || operation.deviates)
      system_.options(thread, postponed_[thread], options_);
    // A step seen before may be a loop's. The longer it goes on, the less often we look.
    const std::uint64_t site = site_bit(thread, operation);
    if (options_.size() > 1 || ((sites_seen & site) != 0 && run >= lonely / 4)) {
      const bool offers_choice = options_.size() > 1;
      if (!listed) list_candidates();
      return enter_state(offers_choice);
    }
    sites_seen |= site;
    if (!take({thread, options_[0]})) {
      if (system_.detour() == Detour::full_circle) probe_for_livelock();
      return end_execution();
    }
    last_thread = thread;
  }
}

void ExhaustiveSearch::enter_state(bool offers_choice) {
  const Schedule& schedule = system_.schedule();
  const bool above = above_shards();
  Digest key = digest_of(depth_);
  if (!above) {
    const bool at_edge = plan_.shards > 1 && depth_ > 0 && top().divides;
    if (at_edge && XXH3_64bits(schedule.data(), std::span(schedule).size_bytes()) % plan_.shards !=
                       static_cast<unsigned>(plan_.shard)) {
      return finish_branch(no_cycle);
    }
    key = system_.fingerprint(Detail::exact, postponed_);
    key += digest_of(generation_, 0);
    key = StateCache::key_of(key, system_.spurious_left());
    if (const Future* future = plan_.caches ? cache_.find(key) : nullptr) {
      below() |= *future;
      ++campaign_.executions;
      return finish_branch(no_cycle);
    }
    for (std::uint32_t at = bucket_of(key); at != 0; at = open_[at - 1].next_in_bucket) {
      if (open_[at - 1].key != key) continue;
      if (!plan_.reduces) probe_.examine(depth_, probe_steps);
      return end_execution(at - 1);
    }
  }

  const std::size_t bytes =
      (depth_ == 0 ? 0 : top().bytes) + system_.snapshot_bytes() + sizeof(Node);
  if (bytes > most_snapshot_bytes || campaign_.steps - last_branch_at_ > longest_execution) {
    obstacle_ =
        "one execution went on too long without repeating a state: a loop may count its rounds, "
        "watch the clock, or keep changing an atomic while it waits";
    return;
  }
  const std::uint32_t lonely = offers_choice || depth_ == 0 ? 0 : top().lonely + 1;
  ++campaign_.states;
  system_.save(depth_);
  at_top_ = true;
  if (nodes_.size() == depth_) nodes_.emplace_back();
  Node& node = nodes_[depth_++];
  node.steps = schedule.size();
  node.index = node.lowest_reached = open_.size();
  node.lonely = lonely;
  node.bytes = bytes;
  node.divides = above;
  node.postponed = postponed_;
  node.opened = node.branches_done = 0;
  node.untried.clear();
  node.future = {};
  node.candidates.clear();
  for (const int thread : awake_) {
    const Operation& operation = system_.operation(thread);
    const bool optional = system_.readiness(thread) == Readiness::spurious;
    node.candidates.push_back(
        {thread, operation.site, operation.waits_for, optional || above || !plan_.reduces});
  }
  open_.push_back({key, std::exchange(bucket_of(key), open_.size() + 1)});
}

// What a blocked thread wants to do, it might have done had another gone later.
void ExhaustiveSearch::add_blocked_operations(Future& future) const {
  for (int thread = 0; thread < system_.threads(); ++thread) {
    if (system_.readiness(thread) != Readiness::blocked) continue;
    future.add(thread, {system_.operation(thread).touches, {}});
  }
}

void ExhaustiveSearch::end_execution(std::uint32_t reached) {
  add_blocked_operations(below());
  // A failure cuts the others short, so it conflicts with whatever they would have done.
  if (system_.status() != Status::running) below() = Future::anything();
  campaign_.count_execution();
  finish_branch(reached);
}

// Every thread that could move has been postponed. If each was spinning, they may be stuck.
void ExhaustiveSearch::look_for_livelock() {
  system_.movable(ready_, waiting_);
  for (const int thread : waiting_) {
    if (system_.readiness(thread) == Readiness::timeout) ready_.push_back(thread);
  }
  const auto spins = [&](int thread) {
    return cache_.is_spin_site(system_.operation(thread).site);
  };
  if (ready_.empty() || (plan_.shards == 1 && !std::ranges::all_of(ready_, spins))) return;
  probe_for_livelock();
}

void ExhaustiveSearch::probe_for_livelock() {
  if (probe_.examine(depth_, probe_steps) == LivelockProbe::Answer::unknown) {
    obstacle_ = "it could not be decided whether a spinning thread ever stops";
  }
}

void ExhaustiveSearch::leave_node() {
  const Node& node = nodes_[--depth_];
  below() |= node.future;
  if (node.lowest_reached < node.index) return finish_branch(node.lowest_reached);

  const bool remembers = plan_.caches && !node.divides;
  const std::uint32_t future = remembers ? cache_.intern(node.future) : 0;
  for (; open_.size() > node.index; open_.pop_back()) {
    bucket_of(open_.back().key) = open_.back().next_in_bucket;
    if (remembers) cache_.insert(open_.back().key, future);
  }
  finish_branch(no_cycle);
}

void ExhaustiveSearch::finish_branch(std::uint32_t reached) {
  at_top_ = false;
  last_branch_at_ = campaign_.steps;
  if (depth_ == 0) return;
  Node& node = top();
  Candidate& candidate = node.candidates[node.taken.candidate];
  ++node.branches_done;
  node.future |= node.below;
  if (reached != no_cycle) {
    node.lowest_reached = std::min(node.lowest_reached, reached);
    candidate.must_postpone = true;
    if (plan_.reduces) cache_.add_spin_site(candidate.site);
  }
  candidate.must_postpone =
      candidate.must_postpone || node.below.others_cause(candidate.thread, candidate.waits_for);
}

// Knuth's estimate: each finished branch counts as an even share of its node.
double ExhaustiveSearch::fraction_done() const {
  double done = 0;
  double share = 1;
  for (const Node& node : std::span(nodes_).first(depth_)) {
    share /= 1 + node.branches_done + node.untried.size() + node.candidates.size() - node.opened;
    done += share * node.branches_done;
  }
  return done;
}

}  // namespace lifeguard::checker
