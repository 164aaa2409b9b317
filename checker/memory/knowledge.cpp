#include "checker/memory/knowledge.hpp"

#include <unistd.h>

#include <algorithm>

namespace lifeguard::checker {
namespace {

std::uint64_t fold(__uint128_t bits) {
  const auto high = static_cast<std::uint64_t>(bits >> 64);
  return static_cast<std::uint64_t>(bits) ^ (high == 0 ? 0 : hash_of(high));
}

}  // namespace

Digest Knowledge::survey(Clock latest, std::span<const Clock> readers,
                         std::span<const AwaitedStore> awaited, std::span<const int> names,
                         bool with_time) {
  list_stores();
  for (;;) {
    const bool numbered = number_stores();
    sum_lanes(latest, readers, names);
    // With too many stores to tell apart, the state is like no other.
    if (!numbered) return digest_of(++unnumbered_, getpid());

    Digest total;
    std::uint64_t previous = 0;
    bool settled = true;
    for (Entry& entry : entries_) {
      const std::uint64_t meaning = describe_store(entry, awaited, with_time);
      const Location& location = atomics_.state.locations[entry.location];
      if (entry.repeats) {
        entry.repeats = meaning == previous;
        settled &= entry.repeats;
      } else if (location.length > 1) {
        const Store& store = *entry.store;
        total += digest_of(location.address, fold(entry.mask), meaning, store.value,
                           store.value >> 64, store.glued && !entry.oldest);
      } else if (meaning != 0) {
        total += digest_of(location.address, meaning);
      }
      previous = meaning;
    }
    if (settled) return total;
  }
}

// Lists the stores by address, oldest first. A spin on exchange() adds the same value for ever; the
// copies in the middle of such a run count as one, unless they turn out to mean different things.
void Knowledge::list_stores() {
  const Atomics::State& state = atomics_.state;
  entries_.clear();
  locations_.clear();
  for (int index = 0; index < std::ssize(state.locations); ++index) {
    const Location& location = state.locations[index];
    if (location.length > 1) locations_.push_back(index);
    if (location.length == 1) entries_.push_back({&state.stores[location.newest], index, true});
  }
  std::ranges::sort(locations_, {}, [&](int index) { return state.locations[index].address; });
  for (const int index : locations_) {
    const Location& location = state.locations[index];
    std::size_t at = entries_.size() + location.length;
    entries_.resize(at);
    bool newer_is_glued = false;
    for (int place = location.newest; place >= 0; place = state.stores[place].older) {
      const Store& store = state.stores[place];
      const bool oldest = store.older < 0;
      const bool repeats = !oldest && newer_is_glued && store.glued &&
                           store.value == state.stores[store.older].value;
      entries_[--at] = {&store, index, oldest, repeats};
      newer_is_glued = store.glued;
    }
  }
}

bool Knowledge::number_stores() {
  Stores next = 1;
  Stores mask = 0;
  for (Entry& entry : entries_) {
    if (entry.oldest) {
      mask = 0;
    } else if (!entry.repeats) {
      if (next == 0) return false;
      mask |= next;
      next <<= 1;
    }
    entry.mask = mask;
  }
  return true;
}

void Knowledge::sum_lanes(Clock latest, std::span<const Clock> readers,
                          std::span<const int> names) {
  const int threads = latest.size();
  lanes_.resize(threads);
  has_psc_ = std::ranges::any_of(
      entries_, [](const Entry& entry) { return !entry.store->after_fence.empty(); });
  floors_.assign(latest.epochs().begin(), latest.epochs().end());
  for (const Clock reader : readers) {
    floors_.resize(std::min<std::size_t>(floors_.size(), reader.size()));
    std::ranges::transform(floors_, reader.epochs(), floors_.begin(), std::ranges::min);
  }
  floors_.resize(threads);
  std::size_t total = 0;
  for (int thread = 0; thread < threads; ++thread) {
    Lane& lane = lanes_[thread];
    lane.first = floors_[thread];
    if (has_psc_) {
      lane.first = std::max<Epoch>(lane.first, 1) - 1;
      for (const Entry& entry : entries_) {
        lane.first = std::min(lane.first, entry.store->after_fence[thread] - 1);
      }
    }
    lane.offset = total;
    total += latest[thread] - lane.first + 1;
  }

  known_.assign(total, {});
  const auto spread = [&](Frontier frontier, Stores Known::*field, Stores mask) {
    for (int thread = 0; thread < frontier.size(); ++thread) {
      if (frontier[thread] == Frontier::never) continue;
      const_cast<Known&>(known(thread, frontier[thread])).*field |= mask;
    }
  };
  for (const Entry& entry : entries_) {
    if (entry.mask == 0) continue;
    const Store& store = *entry.store;
    spread(store.seen, &Known::seen, entry.mask);
    spread(store.after_access, &Known::after_access, entry.mask);
    spread(store.after_fence, &Known::after_fence, entry.mask);
    if (atomics_.rules.fences) {
      const_cast<Known&>(known(store.writer, store.epoch)).written |= entry.mask;
    }
  }
  known_to_all_ = {};
  telling_lanes_.clear();
  for (int thread = 0; thread < threads; ++thread) {
    const Lane& lane = lanes_[thread];
    const std::uint64_t author = hash_of(names[thread]) | 1;
    Known* step = &known_[lane.offset];
    for (Epoch epoch = lane.first + 1, last = latest[thread]; epoch <= last; ++epoch, ++step) {
      if (epoch > floors_[thread]) {
        const auto& [writes, others] = timeline_.at(thread, epoch).accesses;
        step[1].accesses = step->accesses + writes + author * others;
      }
      step[1].seen |= step->seen;
      step[1].written |= step->written;
      step[1].after_access |= step->after_access;
      step[1].after_fence |= step->after_fence;
    }
    const Known& floor = known(thread, floors_[thread]);
    known_to_all_ += floor;
    if (*step != floor) telling_lanes_.push_back(thread);
  }
  common_ = meaning_of(Clock());
}

const Knowledge::Known& Knowledge::known(int thread, Epoch epoch) const {
  const Lane& lane = lanes_[thread];
  return known_[lane.offset + std::max(epoch, lane.first) - lane.first];
}

std::uint64_t Knowledge::meaning_of(Clock clock) const {
  const int threads = static_cast<int>(lanes_.size());
  const auto epoch_of = [&](int thread) { return std::max(clock[thread], floors_[thread]); };
  Known all = known_to_all_;
  const std::span epochs = clock.epochs();
  for (const int thread : telling_lanes_) {
    if (thread >= std::ssize(epochs)) break;
    if (epochs[thread] > floors_[thread]) all += known(thread, epochs[thread]);
  }
  const std::uint64_t meaning = all.accesses + hash_of(fold(all.seen), fold(all.written));
  if (!has_psc_) return meaning;

  // The three ways in which Atomics::precedents() and order_fence() use a clock.
  Stores strictly = 0;
  Known by_fences;
  for (int thread = 0; thread < threads; ++thread) {
    const Epoch epoch = epoch_of(thread);
    if (epoch == 0) continue;
    strictly |= known(thread, epoch - 1).after_access;
    const Known& fence = known(thread, timeline_.at(thread, epoch).last_fence);
    by_fences.after_access |= fence.after_access;
    by_fences.after_fence |= fence.after_fence;
  }
  std::uint64_t last_writes = 0;
  for (int thread = 0; thread < threads; ++thread) {
    const Stores more = known(thread, epoch_of(thread)).after_access & ~strictly;
    if (more == 0) continue;
    last_writes += hash_of(timeline_.at(thread, epoch_of(thread)).seq_cst_write, fold(more));
  }
  if (!atomics_.rules.fences) return meaning + hash_of(fold(strictly), last_writes, 0);
  return meaning + hash_of(fold(strictly), last_writes, fold(all.after_fence),
                           fold(by_fences.after_access), fold(by_fences.after_fence));
}

std::uint64_t Knowledge::describe_precedents(Clock clock) const {
  Known all;
  for (int thread = 0; thread < clock.size(); ++thread) {
    const Known& lane = known(thread, clock[thread]);
    all.after_access |= lane.after_access;
    all.after_fence |= lane.after_fence;
  }
  return all.after_fence == 0 ? 0 : hash_of(fold(all.after_access), fold(all.after_fence));
}

std::uint64_t Knowledge::describe_store(const Entry& entry, std::span<const AwaitedStore> awaited,
                                        bool with_time) const {
  const Store& store = *entry.store;
  std::uint64_t meaning = describe(store.released);
  if (with_time) meaning += hash_of(store.time.clock);
  if (has_psc_) {
    meaning += 3 * describe_precedents(store.seq_cst_users) +
               5 * describe_precedents(store.writer_fences) +
               7 * describe_precedents(store.reader_fences);
  }
  for (const AwaitedStore& waiter : awaited) {
    if (waiter.location == entry.location && store.step > waiter.since) {
      meaning += hash_of(waiter.name, 1, 1);
    }
  }
  return meaning;
}

}  // namespace lifeguard::checker
