#include "checker/search/exhaustive.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace lifeguard::checker {

void ExhaustiveSearch::change_plan(Plan plan) {
  if (plan.worker != plan_.worker || plan.shards != plan_.shards) begun_ = false;
  plan_ = plan;
}

ExhaustiveSearch::Progress ExhaustiveSearch::advance(std::uint64_t steps) {
  const std::uint64_t steps_before = campaign_.steps;
  if (obstacle_.empty()) begun_&& generation() == generation_ ? resume() : begin();
  // Getting back to a deep state must not use up the turn.
  const std::uint64_t last_step =
      campaign_.steps + std::max(steps, 4 * (campaign_.steps - steps_before));
  while (obstacle_.empty()) {
    if (depth_ == 0 && generation() == generation_) return Progress::complete;
    if (depth_ > 0 && top().untried.empty() && !campaign_.has_found_enough() &&
        !list_more_branches()) {
      continue;
    }
    if (campaign_.is_over() || campaign_.steps >= last_step) {
      if (depth_ > 0) remember_path();
      paused_at_ = campaign_.steps;
      return Progress::unfinished;
    }
    if (should_begin_again()) {
      begin();
      continue;
    }

    if (!return_to_top()) continue;
    at_top_ = false;
    Node& node = top();
    node.taken = node.untried.back();
    node.untried.pop_back();
    node.below = {};
    postponed_ = node.postponed;
    awaited_ = node.awaited;
    for (int earlier = 0; plan_.reduces && earlier < node.taken.candidate; ++earlier) {
      const Candidate& sleeper = node.candidates[earlier];
      postponed_[sleeper.thread] = sleeper.has_run ? until_woken : node.steps;
      awaited_[sleeper.thread] = sleeper.has_run ? sleeper.waits_for.objects.writes : 0;
    }
    node.deadline_came ? take_deadline(0) : take_branch(node);
  }
  return Progress::given_up;
}

void ExhaustiveSearch::restart_system() {
  system_.restart(plan_.only_interleaves ? Fidelity::interleavings
                  : plan_.reduces        ? Fidelity::exhaustive
                                         : Fidelity::complete);
}

void ExhaustiveSearch::begin() {
  begun_ = true;
  generation_ = latest_generation_ = generation();
  began_at_ = changed_at_ = last_branch_at_ = campaign_.steps;
  cache_.begin_generation(generation_);
  random_ = Random(plan_.worker);
  states_ = new_in_a_row_ = own_steps_ = 0;
  has_backtracked_ = false;
  forecaster_ = {};
  if (campaign_.on_new_pass) campaign_.on_new_pass();
  depth_ = saved_ = 0;
  open_.clear();
  buckets_ = {};
  restart_system();
  postponed_.assign(system_.threads(), not_postponed);
  awaited_.assign(system_.threads(), 0);
  descend(0, 0);
}

void ExhaustiveSearch::resume() {
  last_branch_at_ += campaign_.steps - paused_at_;
  restart_system();
  saved_ = 0;
  replay_unsaved_nodes();
}

void ExhaustiveSearch::remember_path() {
  path_.assign(system_.schedule().begin(), system_.schedule().begin() + top().steps);
}

bool ExhaustiveSearch::return_to_top() {
  if (at_top_) return true;
  if (saved_ < depth_) remember_path();
  system_.restore(saved_ - 1);
  return replay_unsaved_nodes();
}

bool ExhaustiveSearch::replay_unsaved_nodes() {
  for (; saved_ < depth_; ++saved_) {
    for (std::size_t at = system_.schedule().size(); at < nodes_[saved_].steps; ++at) {
      const Move move = path_[at];
      options_.clear();
      if (system_.status() == Status::running && move.thread < system_.threads()) {
        system_.options(move.thread, not_postponed, options_);
      }
      if (std::ranges::count(options_, move.option) == 0 && !system_.takes_distant_deadline(move)) {
        if (generation() != generation_) {
          begin();
        } else {
          obstacle_ = "the program is not deterministic: one schedule ran in two different ways";
        }
        return false;
      }
      campaign_.step(move);
    }
    system_.save(saved_);
  }
  return at_top_ = true;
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
bool ExhaustiveSearch::list_more_branches() {
  Node& node = top();
  if (node.run.start >= 0 || node.deadline_came ||
      (node.opened > 0 && !node.candidates[node.opened - 1].backtracks)) {
    leave_node();
    return false;
  }
  if (node.opened < std::ssize(node.candidates)) {
    if (!return_to_top()) return false;
    open_candidates(node);
    return !node.untried.empty();
  }
  const auto spins = [&](const Candidate& each) { return cache_.is_spin_site(each.site); };
  if (std::ranges::any_of(node.candidates, spins)) {
    at_top_ = false;
    if (!return_to_top()) return false;
    node.deadline_came = at_top_ = look_for_livelock();
    if (node.deadline_came) {
      node.untried.emplace_back();
      return true;
    }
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
    list_options(candidate.thread, node.postponed[candidate.thread]);
    for (const Option option : options_) node.untried.push_back({node.opened, option});
    for (int later = node.opened + 1; later < std::ssize(node.candidates); ++later) {
      const Operation& rival = system_.operation(node.candidates[later].thread);
      candidate.backtracks |= rival.touches.overlaps(candidate.waits_for.objects);
    }
    // A stale read can forbid what others would do, so its subtree cannot stand for the rest.
    candidate.backtracks |= options_.empty() || options_[0] != 0;
    // What a run waits for is known only once it has been taken in every way.
    more = candidate.backtracks && !system_.operation(candidate.thread).can_wait;
  }
  node.of_last_opened = {};
  std::ranges::reverse(node.untried);
  for (std::size_t left = node.untried.size(); plan_.worker != 0 && left > 1; --left) {
    std::swap(node.untried[left - 1], node.untried[random_.below(left)]);
  }
}

void ExhaustiveSearch::leave_node() {
  const Node& node = nodes_[--depth_];
  saved_ = std::min(saved_, depth_);
  below() |= node.footprint;
  if (node.is_first_choice) forecaster_.note_finished(own_steps_);
  if (node.lowest_reached < node.index) return finish_branch(node.lowest_reached);

  const bool remembers = plan_.caches && open_.size() > node.index;
  const std::uint32_t footprint = remembers ? cache_.intern(node.footprint) : 0;
  for (; open_.size() > node.index; open_.pop_back()) {
    bucket_of(open_.back().key) = open_.back().next_in_bucket;
    if (remembers) cache_.insert(open_.back().key, footprint);
  }
  finish_branch(no_cycle);
}

void ExhaustiveSearch::finish_branch(std::uint32_t reached) {
  at_top_ = false;
  has_backtracked_ = true;
  last_branch_at_ = campaign_.steps;
  if (depth_ == 0) return;
  Node& node = top();
  Candidate& candidate = node.candidates[node.taken.candidate];
  node.footprint |= node.below;
  if (reached != no_cycle) {
    node.lowest_reached = std::min(node.lowest_reached, reached);
    candidate.backtracks = true;
    if (plan_.reduces) cache_.add_spin_site(candidate.site);
  }
  if (candidate.backtracks || node.run.start >= 0) return;
  node.of_last_opened |= node.below;
  candidate.backtracks = node.of_last_opened.others_cause(candidate.thread, candidate.waits_for);
}

}  // namespace lifeguard::checker
