#include "checker/memory/races.hpp"

#include "checker/base/digest.hpp"

namespace lifeguard::checker {

inline bool RaceDetector::follows(const Actor& actor, const CellAccess& access, const Record& old) {
  return old.thread == actor.id ? old.epoch != access.interrupted
                                : actor.now[old.thread] >= old.epoch;
}

inline RaceDetector::Finding RaceDetector::compare(const Actor& actor, const CellAccess& access,
                                                   const Record& old) const {
  if (old.cell != access.cell || (old.bytes & access.bytes) == 0) return Finding::recorded;
  if (old.thread == actor.id && old.epoch == actor.epoch()) {
    const bool repeats =
        old.kind == access.kind && (access.bytes & ~old.bytes) == 0 && access.event < 0;
    return repeats ? Finding::redundant : Finding::recorded;
  }
  const bool conflicts = (conflicts_of(access.kind) & bit_of(old.kind)) != 0;
  return conflicts && !follows(actor, access, old) ? Finding::race : Finding::recorded;
}

RaceDetector::Finding RaceDetector::check(const Actor& actor, const CellAccess& access) {
  for (std::uint32_t at = heads_[Usage::index_of(access.cell)]; at != 0; at = records_[at].next) {
    if (const Finding finding = compare(actor, access, records_[at]);
        finding != Finding::recorded) {
      rival_event_ = records_[at].event;
      rival_thread_ = records_[at].thread;
      rival_bytes_ = records_[at].bytes & access.bytes;
      return finding;
    }
  }
  return Finding::recorded;
}

RaceDetector::Finding RaceDetector::access(const Actor& actor, const CellAccess& access) {
  if (const Finding finding = check(actor, access); finding != Finding::recorded) return finding;
  const std::size_t index = Usage::index_of(access.cell);
  // Whatever would race with an ordered access of a weaker kind races with this one too.
  const unsigned conflicts = conflicts_of(access.kind);
  const std::uint32_t added = used_++;
  records_[added] = {access.cell,
                     heads_[index],
                     actor.epoch(),
                     access.event,
                     static_cast<std::uint16_t>(actor.id),
                     access.bytes,
                     access.kind};
  add_to_sum(records_[added], 1);
  trim(records_[added].next, access.cell, [&](const Record& old) {
    const bool covered = (conflicts_of(old.kind) & ~conflicts) == 0 && follows(actor, access, old);
    return covered ? old.bytes & ~access.bytes : old.bytes;
  });
  own_head(index) = added;
  return Finding::recorded;
}

void RaceDetector::forget(std::uintptr_t cell) {
  trim(own_head(Usage::index_of(cell)), cell, [](const Record&) { return 0; });
}

RaceDetector::Mark RaceDetector::mark() {
  frozen_ = used_;
  return {used_, changes_.size()};
}

void RaceDetector::rewind(Mark mark) {
  for (std::size_t index = changes_.size(); index > mark.changes; --index) {
    const Change& change = changes_[index - 1];
    if (change.thread < 0) {
      heads_[change.index] = static_cast<std::uint32_t>(change.before);
    } else {
      timeline_.at(change.thread, change.index / 2).accesses[change.index % 2] = change.before;
    }
  }
  changes_.resize(mark.changes);
  used_ = frozen_ = mark.records;
}

// Cuts each record of the cell down to bytes_left(record). A frozen record is copied first, and so
// is each one on the way to it.
template <class BytesLeft>
inline void RaceDetector::trim(std::uint32_t& list, std::uintptr_t cell, BytesLeft bytes_left) {
  std::uint32_t* link = &list;  // May be changed, and leads to `at`.
  for (std::uint32_t at = list; at != 0; at = records_[at].next) {
    const int left = records_[at].cell == cell ? bytes_left(records_[at]) : records_[at].bytes;
    if (left == records_[at].bytes) continue;
    const auto thaw = [&]() -> Record& {
      if (*link < frozen_) {
        records_[used_] = records_[*link];
        *link = used_++;
      }
      return records_[*link];
    };
    while (*link != at) link = &thaw().next;
    add_to_sum(records_[at], -1);
    if (left == 0) {
      *link = records_[at].next;
    } else {
      Record& rest = thaw();
      rest.bytes = left;
      add_to_sum(rest, 1);
      link = &rest.next;
    }
  }
}

// A head that is not frozen has been saved since the last mark.
inline std::uint32_t& RaceDetector::own_head(std::size_t index) {
  if (heads_[index] < frozen_)
    changes_.push_back({-1, static_cast<std::uint32_t>(index), heads_[index]});
  return heads_[index];
}

inline void RaceDetector::add_to_sum(const Record& record, int sign) {
  if (!keeps_sums_) return;
  const unsigned which = record.kind == AccessKind::write ? 0 : 1;
  std::uint64_t& sum = timeline_.at(record.thread, record.epoch).accesses[which];
  changes_.push_back({record.thread, 2 * record.epoch + which, sum});
  sum += sign * hash_of(record.cell, record.bytes << 8 | bit_of(record.kind));
}

}  // namespace lifeguard::checker
