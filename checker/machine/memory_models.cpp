#include "checker/machine/memory_models.hpp"

#include <algorithm>

#include "checker/base/digest.hpp"

namespace lifeguard::checker {
namespace {

bool is_atomic_of_kind(const Request& request, AtomicKind kind) {
  return request.is(step::atomic) && static_cast<AtomicKind>(request.other) == kind;
}

bool is_buffered_store(const Request& request) {
  return is_atomic_of_kind(request, AtomicKind::store) && request.order != Order::seq_cst;
}

// Locks, waits and system calls all run a locked instruction.
bool empties_store_buffer(const Request& request) {
  if (request.is(step::atomic))
    return !is_atomic_of_kind(request, AtomicKind::load) && !is_buffered_store(request);
  if (request.is(step::fence)) return request.order == Order::seq_cst;
  if (request.is(step::touch)) return request.order == Order::acq_rel;
  return std::ranges::none_of(
      std::array{&step::tally, &step::choose, &step::pause, &step::interleave, &step::sleep,
                 &step::read_clock, &step::reuse_block},
      [&](const Handler* handler) { return request.is(*handler); });
}

void strengthen_atomic(Request& request) {
  const bool is_tso = port.rules.memory_model == MemoryModel::tso;
  request.order = is_tso && is_buffered_store(request) ? Order::release : Order::seq_cst;
  request.failure_order = Order::seq_cst;
  if (is_tso && is_atomic_of_kind(request, AtomicKind::weak_swap))
    request.other = static_cast<std::uintptr_t>(AtomicKind::strong_swap);
}

// Any other thread catches up at its next step.
bool may_read_the_past(const Thread& thread) {
  return thread.will_act() && (thread.actor.lags() || is_buffered_store(thread.request));
}

}  // namespace

void apply_memory_model(Execution& execution, Thread& thread) {
  if (thread.request.is(step::atomic)) strengthen_atomic(thread.request);
  // With an empty buffer, a load that reads the past could as well have been taken back then.
  if (!thread.actor.lags()) thread.actor.view = execution.step_number();
  if (empties_store_buffer(thread.request)) thread.actor.buffered = 0;
  if (has_store_buffers(execution) && execution.model.skips_orders)
    execution.conclusion.refuse("the order of all stores matters", Obstacle::store_order);
}

void settle_stores_if_time_moved(Execution& execution, const Thread& sleeper) {
  const auto is_as_far = [&](const Thread& other) {
    return &other != &sleeper && other.actor.time.slept >= sleeper.actor.time.slept;
  };
  if (!port.rules.fair_clock || std::ranges::any_of(execution.threads, is_as_far)) return;
  for (int location = 0; location < std::ssize(execution.atomics.state.locations); ++location)
    execution.atomics.truncate(location, 1);
}

Digest digest_store_order(Execution& execution) {
  std::uint32_t earliest_view = UINT32_MAX;
  for (const Thread& thread : execution.threads) {
    if (may_read_the_past(thread)) earliest_view = std::min(earliest_view, thread.actor.view);
  }

  Atomics::State& state = execution.atomics.state;
  Digest digest;
  static std::vector<std::pair<std::uint32_t, std::uint64_t>> recent;  // Each step, and its store.
  recent.clear();
  for (int location = 0; location < std::ssize(state.locations); ++location) {
    int newer = 0;
    for (int place = state.locations[location].newest;
         place >= 0 && state.stores[place].step > earliest_view; ++newer) {
      const Store& store = state.stores[place];
      place = store.older;
      // A spin on exchange() adds the same value for ever.
      if (store.glued && place >= 0 && state.stores[place].value == store.value) continue;
      recent.emplace_back(store.step, hash_of(state.locations[location].address, store.writer));
    }
    execution.atomics.truncate(location, newer + 1);
  }
  std::ranges::sort(recent);
  for (std::size_t rank = 0; rank < recent.size(); ++rank)
    digest += digest_of(rank, recent[rank].second);

  const auto rank_of = [](std::uint32_t step) {
    return std::ranges::count_if(recent, [&](const auto& store) { return store.first <= step; });
  };
  for (const Thread& thread : execution.threads) {
    if (!may_read_the_past(thread)) continue;
    const Actor& actor = thread.actor;
    digest += digest_of(surroundings, thread.id(), rank_of(actor.view),
                        actor.lags() ? 1 + rank_of(actor.buffered) : 0);
  }
  return digest;
}

}  // namespace lifeguard::checker
