#include "checker/memory/races.hpp"

#include "checker/base/digest.hpp"

namespace lifeguard::checker {

RaceDetector::Finding RaceDetector::access(const Actor& actor, const CellAccess& access) {
  const std::size_t index = Usage::index_of(access.cell);
  const unsigned conflicts = conflicts_of(access.kind);
  const Epoch epoch = actor.epoch();
  const auto ordered = [&](const Record& old) { return actor.now[old.thread] >= old.epoch; };

  for (std::uint32_t at = heads_[index]; at != 0; at = records_[at].next) {
    const Record& old = records_[at];
    if (old.cell != access.cell || (old.bytes & access.bytes) == 0) continue;
    if (old.thread == actor.id) {
      if (old.epoch == epoch && (access.bytes & ~old.bytes) == 0 && old.kind == access.kind &&
          access.event < 0) {
        return Finding::redundant;
      }
    } else if ((conflicts & bit_of(old.kind)) != 0 && !ordered(old)) {
      rival_event_ = old.event;
      return Finding::race;
    }
  }

  // Whatever would race with an ordered access of a weaker kind races with this one too.
  const std::uint32_t rest = without(heads_[index], access.cell, [&](const Record& old) {
    const bool covered = (conflicts_of(old.kind) & ~conflicts) == 0 && ordered(old);
    return covered ? old.bytes & ~access.bytes : old.bytes;
  });
  const Record added{access.cell,  0,          epoch, access.event, std::uint16_t(actor.id),
                     access.bytes, access.kind};
  add_to_sum(added, 1);
  set_head(index, prepend(added, rest));
  return Finding::recorded;
}

void RaceDetector::forget(std::uintptr_t cell) {
  const std::size_t index = Usage::index_of(cell);
  set_head(index, without(heads_[index], cell, [](const Record&) { return 0; }));
}

void RaceDetector::rewind(Mark mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    const Change& change = changes_.back();
    if (change.thread < 0) {
      heads_[change.index] = static_cast<std::uint32_t>(change.before);
    } else {
      timeline_.at(change.thread, change.index).accesses = change.before;
    }
  }
  records_.resize(mark.records);
}

template <class BytesLeft>
std::uint32_t RaceDetector::without(std::uint32_t list, std::uintptr_t cell, BytesLeft bytes_left) {
  if (list == 0) return 0;
  Record first = records_[list];
  const std::uint32_t rest = first.next == 0 ? 0 : without(first.next, cell, bytes_left);
  const int left = first.cell == cell ? bytes_left(first) : first.bytes;
  if (left == first.bytes) return rest == first.next ? list : prepend(first, rest);
  add_to_sum(first, -1);
  if (left == 0) return rest;
  first.bytes = left;
  add_to_sum(first, 1);
  return prepend(first, rest);
}

std::uint32_t RaceDetector::prepend(Record record, std::uint32_t list) {
  record.next = list;
  records_.push_back(record);
  return records_.size() - 1;
}

void RaceDetector::set_head(std::size_t index, std::uint32_t list) {
  changes_.push_back({-1, static_cast<std::uint32_t>(index), heads_[index]});
  heads_[index] = list;
}

void RaceDetector::add_to_sum(const Record& record, int sign) {
  if (!keeps_sums_) return;
  std::uint64_t& sum = timeline_.at(record.thread, record.epoch).accesses;
  changes_.push_back({record.thread, record.epoch, sum});
  // A byte has one live write, so it does not matter whose. It may have many reads.
  const int author = record.kind == AccessKind::write ? 0 : record.thread;
  sum += sign * hash_of(record.cell, author << 16 | record.bytes << 8 | bit_of(record.kind));
}

}  // namespace lifeguard::checker
