// Saving a state, and going back to it.
#include "checker/runtime/dead_values.hpp"
#include "checker/runtime/heap.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::size_t bytes_compared_in_a_step = 16384;

}  // namespace

void Machine::tidy_stacks() {
  for (const Thread& thread : state_.threads) {
    const int id = thread.id();
    if (!slots_[id].ran) continue;
    const std::uintptr_t depth = address_of(thread.stack_pointer);
    slots_.tidy(id, depth - layout::slot(id) <= layout::stack_top ? depth : 0);
  }
}

World::Mark Machine::commit() {
  if (uncommitted_ || !booted_) {
    for (const Thread& thread : state_.threads) {
      const Slot& slot = slots_[thread.id()];
      const std::uintptr_t depth = address_of(thread.stack_pointer);
      if (slot.ran && thread.will_act() && layout::in_stack(depth, thread.id()) &&
          status_ == Status::running && !tracing() && !image().jumps_between_frames) {
        clear_dead_values(depth, slot.stack_top);
      }
    }
    tidy_stacks();
    committed_ = world_.commit();
    extra_effort += world_.size() / bytes_compared_in_a_step;
    uncommitted_ = false;
  }
  return committed_;
}

void Machine::save(std::size_t slot) {
  if (snapshots_.size() <= slot) snapshots_.resize(slot + 1);
  save_to(snapshots_[slot]);
}

void Machine::save_to(Snapshot& snapshot) {
  snapshot.world = commit();
  snapshot.state = state_;
  snapshot.atomics = atomics_.state;
  snapshot.races = races_.mark();
  snapshot.clocks = Clock::pool_used;
  snapshot.steps = schedule_.size();
  snapshot.freed = freed_.size();
}

void Machine::restore(std::size_t slot) { restore_from(snapshots_[slot]); }

void Machine::restore_from(const Snapshot& snapshot) {
  if (uncommitted_) {
    tidy_stacks();
    world_.revert();
    extra_effort += world_.size() / bytes_compared_in_a_step;
    uncommitted_ = false;
  }
  world_.rewind(committed_ = snapshot.world);
  races_.rewind(snapshot.races);
  state_ = snapshot.state;
  atomics_.state = snapshot.atomics;
  Clock::pool_used = snapshot.clocks;
  schedule_.resize(snapshot.steps);
  freed_.resize(snapshot.freed);
  for (int id = 0; id < slots_.size(); ++id) {
    slots_.set_heap_top(id, id < threads() ? state_.threads[id].heap_top : heap::first_address(id));
  }
  status_ = Status::running;
  unfinished_write_.reset();
  in_place_.reset();
  if (!has(feature::history)) return;
  for (const Thread& thread : state_.threads) {
    if (thread.phase == Phase::live) timeline_.reopen(thread.actor);
  }
}

void Machine::restart(Fidelity fidelity) {
  fidelity_ = fidelity;
  if (tracing()) stacks_[0] = root_stack_;
  do {
    features_ = pinned_.value_or(shared_->features.load());
    restore_from(root_);
    races_.keep_sums(has(feature::clocks) && fidelity != Fidelity::sampling);
    prepare(state_.threads[0]);
  } while (status_ == Status::outgrown);
}

std::size_t Machine::snapshot_bytes() const {
  return sizeof(Snapshot) + std::span(state_.threads).size_bytes() +
         std::span(state_.objects).size_bytes() + std::span(atomics_.state.stores).size_bytes();
}

}  // namespace lifeguard::checker
