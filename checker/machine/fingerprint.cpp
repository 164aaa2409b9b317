#include "checker/machine/fingerprint.hpp"

#include <numeric>

#include "checker/machine/dependencies.hpp"
#include "checker/machine/memory_models.hpp"
#include "checker/port/address_map.hpp"

namespace lifeguard::checker {
namespace {

// Keeps apart the terms of the sum.
enum Term : std::uint8_t {
  totals,
  held,
  exposed,
  put_off,
  thread_clocks,
  object_clocks,
  time,
  sleeps,
  read_lock,
  barrier,
  territory
};

bool may_give_up(const Execution& execution, const Thread& thread) {
  return thread.request.has(flag::attempt) || execution.model.has(feature::interruptions) ||
         execution.model.has(feature::priorities);
}

bool guesses_at_joins(const Model& model) {
  return model.fidelity == Fidelity::exhaustive && model.reductions.join_runs;
}

void for_each_about_to_be_joined(const Execution& execution, const Thread& joiner, auto visit) {
  const Threads& threads = execution.threads;
  if (!joiner.request.is(step::join) || may_give_up(execution, joiner)) return;
  int target = static_cast<int>(joiner.request.other);
  for (int left = threads.size(); left > 0 && target != Joins::none && target < threads.size();
       --left) {
    visit(threads[target]);
    target = guesses_at_joins(execution.model) ? execution.joins.next_after(target) : Joins::none;
  }
}

// A blocked thread will acquire these clocks before it does anything, so it may count as knowing
// them already. That lets a thread waiting in join() stop keeping everybody's past alive.
Clock clock_when_resumed(const Execution& execution, const Thread& thread) {
  const Request& request = thread.request;
  const Clock clock = thread.actor.now;
  if (may_give_up(execution, thread)) return clock;
  if (request.is(step::join)) {
    Clock joined = clock;
    for_each_about_to_be_joined(execution, thread,
                                [&](const Thread& target) { joined |= target.actor.now; });
    return joined;
  }
  const int lock = request.is(step::lock)   ? thread.dependency.object
                   : request.is(step::park) ? thread.relock
                                            : -1;
  if (lock < 0) return clock;
  const SyncObject& object = execution.objects[lock];
  return clock | (object.owner < 0 ? object.released : execution.threads[object.owner].actor.now);
}

}  // namespace

void list_readers(const Execution& execution, std::vector<Clock>& readers) {
  readers.clear();
  for (const Thread& thread : execution.threads) {
    if (thread.will_act()) readers.push_back(clock_when_resumed(execution, thread));
  }
}

Digest digest_thread(const Execution& execution, const Thread& thread, int name) {
  const Request& request = thread.request;
  const std::uint64_t identity =
      (thread.id() - thread.handle_of) << 20 | name << 8 | static_cast<int>(thread.phase) << 1;
  const auto relative = [&](Value value) {
    const auto word = static_cast<std::uint64_t>(value);
    return thread.twin.is_twin ? Symmetry::relative(thread, word) : word;
  };
  if (thread.phase == Phase::joined) return digest_of(identity, thread.joined_by);
  if (thread.phase == Phase::finished) return digest_of(identity, thread.detached, request.operand);

  const ThreadClock& reads = thread.clock;
  const std::uint64_t shape = std::uint64_t{request.flags} << 32 | request.size << 24 |
                              static_cast<int>(request.order) << 8 |
                              static_cast<int>(request.failure_order);
  const std::uint64_t marks = std::uint64_t(thread.error_number) << 32 | reads.repeats << 8 |
                              int{reads.has_leapt} << 3 | int{reads.unexplained} << 2 |
                              int{thread.detached} << 1 | int{thread.queue >= 0};
  Digest digest =
      digest_of(identity | address_of(request.handler) << 32, shape, marks,
                relative(address_of(thread.stack_pointer)), relative(request.address),
                relative(request.other), relative(request.operand), relative(request.expected));
  if ((request.operand | request.expected) >> 64 != 0 ||
      (request.deadline | reads.site | reads.recheck | reads.last_tick) != 0) {
    digest += digest_of(identity, request.operand >> 64, request.expected >> 64, request.deadline,
                        reads.site, reads.recheck, reads.last_tick);
  }
  for (const int lock : thread.read_locks) {
    if (lock >= 0) digest += digest_of(read_lock, identity, execution.objects[lock].address);
  }
  const Barriers& barriers = thread.barriers;
  for (const int met : barriers.met) {
    if (met >= 0) digest += digest_of(barrier, identity, execution.objects[met].address);
  }
  if (barriers.awaited >= 0 || barriers.is_serial) {
    digest += digest_of(barrier, identity, barriers.is_serial,
                        barriers.awaited < 0 ? 0 : execution.objects[barriers.awaited].address);
  }
  return digest;
}

Digest Fingerprinter::digest_thread_here(const Thread& thread, Detail detail, int name) const {
  Digest digest = digest_thread(execution_, thread, name);
  if (detail != Detail::exact) return digest;
  if (thread.twin.is_twin) {
    const Span launch = thread.twin.launch;
    digest += digest_of(territory, name, thread.twin.family, thread.twin.by_offsets.low,
                        thread.twin.by_offsets.high,
                        launch.size() != 0 && address_map::is_live(launch.begin));
  }
  if (thread.exposed_hash != 0 && thread.phase != Phase::joined)
    digest += digest_of(exposed, name, thread.exposed_hash);
  if (thread.interrupted.epoch != 0)
    digest += digest_of(exposed, name, thread.interrupted.exposed_hash, 1);
  const int id = thread.id();
  if (id < std::ssize(postponed_) && postponed_[id] != not_postponed &&
      readiness_of(execution_, thread) != Readiness::blocked &&
      (thread.dependency.reads_history || is_still_postponed(execution_, thread, postponed_[id]))) {
    digest += digest_of(put_off, name, postponed_[id] == until_woken);
  }
  return digest;
}

// Any order would be right. One that does not depend on the twins' numbers makes more states equal.
void Fingerprinter::name_twins() {
  const Threads& threads = execution_.threads;
  ranks_.clear();
  for (const Thread& thread : threads) {
    if (!thread.twin.is_twin) continue;
    ranks_.push_back(
        {thread.twin.family, digest_thread_here(thread, Detail::exact, 0).low, 0, thread.id()});
  }
  std::ranges::sort(ranks_);
  const auto tie = [&](const Rank& one, const Rank& other) { return one.looks == other.looks; };
  if (execution_.model.has(feature::clocks) &&
      std::ranges::adjacent_find(ranks_, tie) != ranks_.end()) {
    for (const Rank& rank : ranks_) names_[rank.thread] = 0;
    survey_clocks();
    for (Rank& rank : ranks_) {
      const Thread& twin = threads[rank.thread];
      if (clock_matters_[rank.thread]) rank.knowledge = describe_clocks(twin, twin.actor.now);
    }
    std::ranges::sort(ranks_);
  }
  for (auto rank = ranks_.begin(); rank != ranks_.end();) {
    const std::uint64_t family = rank->family;
    for (const Thread& thread : threads) {
      if (thread.twin.is_twin && thread.twin.family == family) names_[rank++->thread] = thread.id();
    }
  }
}

Digest Fingerprinter::digest(Detail detail, std::span<const Postponement> postponed) {
  const Model& model = execution_.model;
  const Conclusion& conclusion = execution_.conclusion;
  Digest digest = digest_of(totals, conclusion.state.may_exit, conclusion.outcome_hash(),
                            execution_.time.state.horizon, execution_.time.state.has_leapt);
  postponed_ = postponed;
  if (detail == Detail::exact && model.has(feature::clocks)) list_clocks_that_matter();
  names_.resize(execution_.threads.size());
  std::iota(names_.begin(), names_.end(), 0);
  if (detail == Detail::exact && execution_.symmetry.has_twins()) {
    name_twins();
    digest -= execution_.symmetry.digest_territories();
  }
  for (const Thread& thread : execution_.threads)
    digest += digest_thread_here(thread, detail, names_[thread.id()]);
  for (const SyncObject& object : execution_.objects.state) {
    if (object.holds != 0 || object.owner >= 0 || object.waiting_writers != 0) {
      digest += digest_of(held, object.address, object.owner < 0 ? -1 : names_[object.owner],
                          object.holds << 8 | object.waiting_writers);
    }
  }
  if (model.has(feature::address_reuse) && execution_.spurious_left > 0)
    digest += execution_.heap.digest_reusable();
  if (model.has(feature::absolute_time) || model.has(feature::distant_deadlines))
    digest += digest_time(detail);
  if (detail == Detail::exact && has_store_buffers(execution_))
    digest += digest_store_order(execution_);
  if (detail == Detail::exact && model.has(feature::clocks)) digest += digest_clocks();
  return digest;
}

// While the clock stands still, what counts is which sleeps there have been, not how many.
Digest Fingerprinter::digest_time(Detail detail) const {
  // Timers keep the time that they have left, so they alone do not keep a loop from repeating.
  const bool absolute = execution_.model.has(feature::absolute_time) &&
                        (detail == Detail::exact || execution_.time.has_been_read());
  const bool counts_rounds = detail == Detail::exact;
  Digest digest = digest_of(sleeps, counts_rounds ? execution_.time.state.starvation : 0);
  for (const Thread& thread : execution_.threads) {
    if (thread.phase == Phase::joined && absolute) continue;
    const bool is_due =
        thread.request.has(flag::timed) && readiness_of(execution_, thread) == Readiness::timeout;
    digest +=
        digest_of(sleeps, thread.id(), thread.clock.sleeps, is_due,
                  absolute ? thread.actor.time.clock : 0, counts_rounds ? thread.clock.used_up : 0);
  }
  if (!absolute) return digest;
  for (const SyncObject& object : execution_.objects.state) {
    if (object.time.clock != 0) digest += digest_of(time, object.address, object.time.clock);
  }
  for (const Location& location : execution_.atomics.state.locations) {
    if (location.newest < 0) continue;
    const Store& newest = execution_.atomics.state.stores[location.newest];
    if (newest.time.clock != 0) digest += digest_of(time, location.address, newest.time.clock, 0);
  }
  return digest;
}

// An ended thread's does not if nobody will join it, or its joiner counts as knowing it already.
void Fingerprinter::list_clocks_that_matter() {
  const bool guesses = guesses_at_joins(execution_.model);
  clock_matters_.clear();
  for (const Thread& thread : execution_.threads) {
    const bool may_be_joined =
        !thread.is_gone() && (!guesses || execution_.joins.is_ever_awaited(thread.id()));
    clock_matters_.push_back(thread.will_act() || may_be_joined);
  }
  for (const Thread& joiner : execution_.threads) {
    if (!joiner.will_act()) continue;
    for_each_about_to_be_joined(execution_, joiner, [&](const Thread& target) {
      clock_matters_[target.id()] = target.will_act();
    });
  }
}

Digest Fingerprinter::survey_clocks() {
  const Threads& threads = execution_.threads;
  Atomics& atomics = execution_.atomics;
  list_readers(execution_, readers_);
  awaited_.clear();
  for (int id = 0; id < std::min<int>(threads.size(), postponed_.size()); ++id) {
    const Thread& thread = threads[id];
    if (thread.will_act() && postponed_[id] != not_postponed && thread.dependency.reads_history) {
      awaited_.push_back({names_[id], execution_.objects.of(thread).location, postponed_[id]});
    }
  }
  atomics.rules.fences = execution_.model.has(feature::fences);
  for (int location = 0; location < std::ssize(atomics.state.locations); ++location)
    atomics.prune(location, readers_);
  const Clock latest =
      Clock::build(threads.size(), [&](int id) { return threads[id].actor.epoch(); });
  return knowledge_.survey(latest, readers_, awaited_, names_,
                           execution_.model.has(feature::absolute_time));
}

std::uint64_t Fingerprinter::describe_clocks(const Thread& thread, Clock clock) const {
  std::uint64_t shortcuts = 0;
  for (unsigned visited = thread.shortcuts.visited;
       const auto position : thread.shortcuts.positions) {
    shortcuts += position * (visited % 2 == 0 ? 1 : 3);
    visited /= 2;
  }
  const bool fences = execution_.model.has(feature::fences) && thread.will_act();
  return hash_of(knowledge_.describe(clock),
                 fences ? knowledge_.describe(clock | thread.actor.acquirable) : 0,
                 fences ? knowledge_.describe(thread.actor.fenced) : 0, shortcuts);
}

Digest Fingerprinter::digest_clocks() {
  Digest digest = survey_clocks();
  const Clock* reader = readers_.data();
  for (const Thread& thread : execution_.threads) {
    if (!clock_matters_[thread.id()]) continue;
    digest += digest_of(thread_clocks, names_[thread.id()],
                        describe_clocks(thread, thread.will_act() ? *reader++ : thread.actor.now));
  }
  for (const SyncObject& object : execution_.objects.state) {
    const std::uint64_t meaning = knowledge_.describe(object.released);
    const std::uint64_t by_readers = knowledge_.describe(object.released_by_readers);
    if ((meaning | by_readers) != 0)
      digest += digest_of(object_clocks, object.address, meaning, by_readers);
  }
  return digest;
}

}  // namespace lifeguard::checker
