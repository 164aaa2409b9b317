#include "checker/machine/snapshots.hpp"

#include <span>
#include <utility>

#include "checker/machine/dead_values.hpp"
#include "checker/port/image.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::size_t bytes_compared_in_a_step = 16384;

}  // namespace

void Snapshots::tidy_stacks() {
  for (const Thread& thread : execution_.threads) {
    const int id = thread.id();
    if (!execution_.slots[id].ran) continue;
    const std::uintptr_t depth = address_of(thread.stack_pointer);
    execution_.slots.tidy(id, depth - layout::slot(id) <= layout::stack_top ? depth : 0);
  }
}

World::Mark Snapshots::commit() {
  if (!uncommitted_) return committed_;
  // A reader wants to see every variable, and setjmp() keeps values where no analysis looks.
  const bool clears = execution_.model.reductions.dead_values &&
                      execution_.conclusion.is_running() && !execution_.tracer.is_on() &&
                      !image().jumps_between_frames;
  for (const Thread& thread : execution_.threads) {
    const Slot& slot = execution_.slots[thread.id()];
    const std::uintptr_t depth = address_of(thread.stack_pointer);
    if (clears && slot.ran && thread.will_act() && layout::in_stack(depth, thread.id())) {
      clear_dead_values(depth, slot.stack_top);
    }
  }
  tidy_stacks();
  // An access to the slot of a thread that has yet to start ends the execution.
  const int in_use =
      execution_.conclusion.is_running() ? execution_.threads.size() : execution_.slots.size();
  const World::Mark previous = std::exchange(committed_, execution_.world.commit(in_use));
  if (execution_.symmetry.has_twins()) execution_.symmetry.follow_changes(previous);
  effort_ += execution_.world.size() / bytes_compared_in_a_step;
  uncommitted_ = false;
  return committed_;
}

void Snapshots::save(Snapshot& snapshot) {
  snapshot.world = commit();
  snapshot.threads = execution_.threads.state;
  snapshot.objects = execution_.objects.state;
  snapshot.atomics = execution_.atomics.state;
  snapshot.conclusion = execution_.conclusion.state;
  snapshot.time = execution_.time.state;
  snapshot.heap = execution_.heap.state;
  snapshot.races = execution_.accesses.races.mark();
  snapshot.clocks = Clock::pool_used;
  snapshot.steps = execution_.schedule.size();
  snapshot.graves = execution_.bounds.graves.size();
  snapshot.spurious_left = execution_.spurious_left;
}

void Snapshots::restore(const Snapshot& snapshot) {
  if (uncommitted_) {
    tidy_stacks();
    execution_.world.revert();
    effort_ += execution_.world.size() / bytes_compared_in_a_step;
    uncommitted_ = false;
  }
  execution_.world.rewind(committed_ = snapshot.world);
  execution_.threads.state = snapshot.threads;
  execution_.objects.state = snapshot.objects;
  execution_.atomics.state = snapshot.atomics;
  execution_.conclusion.state = snapshot.conclusion;
  execution_.time.state = snapshot.time;
  execution_.heap.state = snapshot.heap;
  execution_.accesses.races.rewind(snapshot.races);
  Clock::pool_used = snapshot.clocks;
  execution_.schedule.resize(snapshot.steps);
  execution_.bounds.graves.resize(snapshot.graves);
  execution_.spurious_left = snapshot.spurious_left;
  execution_.conclusion.reopen();

  const Threads& threads = execution_.threads;
  for (int id = 0; id < execution_.slots.size(); ++id) {
    execution_.slots.set_heap_top(
        id, id < threads.size() ? threads[id].heap_top : first_heap_address(id));
  }
  if (!execution_.model.has(feature::history)) return;
  for (const Thread& thread : threads) {
    if (thread.phase == Phase::live) execution_.timeline.reopen(thread.actor);
  }
}

std::size_t Snapshots::bytes_of_one() const {
  return sizeof(Snapshot) + std::span(execution_.threads.state.all).size_bytes() +
         std::span(execution_.objects.state).size_bytes() +
         std::span(execution_.atomics.state.stores).size_bytes();
}

}  // namespace lifeguard::checker
