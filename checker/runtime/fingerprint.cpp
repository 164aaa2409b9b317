// A state's hash: equal only if every future, races included, is the same.
//
// Without feature::clocks, whatever one thread learns of another comes with happens-before. Two
// accesses then race exactly if some interleaving stops the first thread right after its access
// while the second gets to its own. So the hash needs each thread's latest accesses, and no clocks.
#include <numeric>

#include "checker/runtime/layout.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

// Keeps apart the terms of the sum.
enum Term : std::uint8_t { totals, held, exposed, put_off, thread_clocks, object_clocks, time };

}  // namespace

Digest Machine::fingerprint(Detail detail, std::span<const Postponement> postponed) {
  const Totals& all = state_.totals;
  Digest digest = commit().digest;
  digest += digest_of(totals, all.may_exit, outcomes_[all.outcome].hash);
  const bool timed = has(feature::absolute_time);
  for (const Thread& thread : state_.threads) {
    digest += digest_thread(thread);
    if (thread.phase == Phase::joined) continue;
    if (timed) digest += digest_of(time, thread.id(), thread.actor.time);
    if (detail == Detail::exact && thread.exposed_hash != 0) {
      digest += digest_of(exposed, thread.id(), thread.exposed_hash);
    }
  }
  for (const Object& object : state_.objects) {
    if (object.holds != 0 || object.owner >= 0) {
      digest += digest_of(held, object.address, object.owner, object.holds);
    }
    if (timed && object.time != 0) digest += digest_of(time, object.address, object.time);
  }

  for (int id = 0; id < std::min<int>(threads(), postponed.size()); ++id) {
    const Postponement since = postponed[id];
    const Thread& thread = state_.threads[id];
    if (since == not_postponed || readiness(id) == Readiness::blocked) continue;
    if (reads_history(thread) || still_postponed(thread, since)) {
      digest += digest_of(put_off, id);
    }
  }
  if (detail == Detail::exact && has(feature::clocks)) {
    digest += digest_clocks(postponed);
  } else if (timed) {
    for (const Location& location : atomics_.state.locations) {
      if (location.newest < 0) continue;
      digest += digest_of(time, location.address, atomics_.state.stores[location.newest].time, 0);
    }
  }
  return digest;
}

Digest Machine::digest_thread(const Thread& thread) const {
  const Request& request = thread.request;
  const std::uint64_t identity = thread.id() << 8 | static_cast<int>(thread.phase) << 1;
  if (thread.phase == Phase::joined) return digest_of(identity);
  if (thread.phase == Phase::finished) return digest_of(identity, thread.detached, request.operand);

  const ClockReads& reads = thread.clock_reads;
  const std::uint64_t shape =
      std::uint64_t{request.flags} << 32 | request.size << 24 | static_cast<int>(request.op) << 16 |
      static_cast<int>(request.order) << 8 | static_cast<int>(request.failure_order);
  const std::uint64_t marks = std::uint64_t(thread.error_number) << 32 | reads.repeats << 8 |
                              int{reads.unexplained} << 2 | int{thread.detached} << 1 |
                              int{thread.queue >= 0};
  Digest digest = digest_of(identity, shape, marks, address_of(thread.stack_pointer),
                            request.address, request.other, request.operand, request.expected);
  if ((request.operand | request.expected) >> 64 != 0 ||
      (request.deadline | reads.site | reads.recheck) != 0) {
    digest += digest_of(identity, request.operand >> 64, request.expected >> 64, request.deadline,
                        reads.site, reads.recheck);
  }
  return digest;
}

// A blocked thread will acquire these clocks before it does anything, so it may count as knowing
// them already. That lets a thread waiting in join() stop keeping everybody's past alive.
Clock Machine::clock_when_resumed(const Thread& thread) const {
  const Request& request = thread.request;
  Clock clock = thread.actor.now;
  if (request.op == Op::join) return clock | state_.threads[request.other].actor.now;
  const bool locks = request.op == Op::lock && !request.has(flag::attempt);
  const int lock = locks ? thread.object : request.op == Op::park ? thread.relock : -1;
  if (lock < 0) return clock;
  const Object& object = state_.objects[lock];
  return clock | (object.owner < 0 ? object.released : state_.threads[object.owner].actor.now);
}

Digest Machine::digest_clocks(std::span<const Postponement> postponed) {
  readers_.clear();
  awaited_.clear();
  for (const Thread& thread : state_.threads) {
    if (!thread.will_act()) continue;
    const int id = thread.id();
    readers_.push_back(clock_when_resumed(thread));
    if (id < std::ssize(postponed) && postponed[id] != not_postponed && reads_history(thread)) {
      awaited_.push_back({id, state_.objects[thread.object].location, postponed[id]});
    }
  }
  atomics_.rules.fences = has(feature::fences);
  for (int location = 0; location < std::ssize(atomics_.state.locations); ++location) {
    atomics_.prune(location, readers_);
  }
  const Clock latest =
      Clock::build(threads(), [&](int id) { return state_.threads[id].actor.epoch(); });
  Digest digest = knowledge_.survey(latest, readers_, awaited_, has(feature::absolute_time));

  const Clock* reader = readers_.data();
  for (const Thread& thread : state_.threads) {
    if (thread.phase == Phase::joined) continue;
    const Clock clock = thread.will_act() ? *reader++ : thread.actor.now;
    std::uint64_t by_fences = 0;
    if (has(feature::fences) && thread.will_act()) {
      by_fences = hash_of(knowledge_.describe(clock | thread.actor.acquirable),
                          knowledge_.describe(thread.actor.fenced));
    }
    const auto& shortcuts = thread.shortcuts.positions;

    digest += digest_of(thread_clocks, thread.id(), knowledge_.describe(clock), by_fences,
                        std::accumulate(shortcuts.begin(), shortcuts.end(), std::uint64_t{0}));
  }
  for (const Object& object : state_.objects) {
    const std::uint64_t meaning = knowledge_.describe(object.released);
    const std::uint64_t by_readers = knowledge_.describe(object.released_by_readers);
    if ((meaning | by_readers) != 0) {
      digest += digest_of(object_clocks, object.address, meaning, by_readers);
    }
  }
  return digest;
}

}  // namespace lifeguard::checker
