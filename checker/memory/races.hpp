// Finds data races by happens-before, byte by byte.
//
// Each cell keeps the accesses that no later one has made redundant, as a list. The records
// that a snapshot may refer to are frozen.
#pragma once

#include <cstdint>
#include <vector>

#include "checker/memory/timeline.hpp"
#include "checker/memory/usage.hpp"

namespace lifeguard::checker {

struct CellAccess {
  std::uintptr_t cell = 0;  // The address divided by 8.
  std::uint8_t bytes = 0;   // One bit each.
  AccessKind kind = AccessKind::read;
  int event = -1;
  Epoch interrupted = 0;  // For a signal's handler: its own thread's epoch that it is not after.
};

class RaceDetector {
 public:
  enum class Finding { recorded, redundant, race };
  struct Mark {
    std::uint32_t records = 1;
    std::size_t changes = 0;
  };

  explicit RaceDetector(Timeline& timeline) : timeline_(timeline) {}

  Finding access(const Actor& actor, const CellAccess& access);
  // The same, but records nothing: for an access that no later one can race with.
  Finding check(const Actor& actor, const CellAccess& access);
  // Of the last race.
  int rival_event() const { return rival_event_; }
  std::uint8_t rival_bytes() const { return rival_bytes_; }
  int rival_thread() const { return rival_thread_; }

  // Drops a freed cell's accesses: any later one is a use after free.
  void forget(std::uintptr_t cell);

  // Whether to keep Moment::accesses. It may change only while no access is recorded.
  void keep_sums(bool wanted) { keeps_sums_ = wanted; }

  bool is_full() const { return used_ > most_records; }

  Mark mark();
  void rewind(Mark mark);

 private:
  struct Record {
    std::uintptr_t cell;
    std::uint32_t next;
    Epoch epoch;
    int event;
    std::uint16_t thread;
    std::uint8_t bytes;
    AccessKind kind;
  };
  // Undoes a change to a list's head (thread < 0) or to a moment's sum.
  struct Change {
    int thread;
    std::uint32_t index;
    std::uint64_t before;
  };

  static constexpr std::uint32_t most_records = 1U << 26;

  static bool follows(const Actor& actor, const CellAccess& access, const Record& old);
  Finding compare(const Actor& actor, const CellAccess& access, const Record& old) const;
  template <class BytesLeft>
  void trim(std::uint32_t& list, std::uintptr_t cell, BytesLeft bytes_left);
  std::uint32_t& own_head(std::size_t index);
  void add_to_sum(const Record& record, int sign);

  Timeline& timeline_;
  std::uint32_t* heads_ = reserve_pages<std::uint32_t>(Usage::cells);
  Record* records_ = reserve_pages<Record>(most_records + most_records / 4);
  std::uint32_t used_ = 1;  // Record 0 ends each list.
  std::uint32_t frozen_ = 1;
  std::vector<Change> changes_;
  int rival_event_ = -1;
  int rival_thread_ = -1;
  std::uint8_t rival_bytes_ = 0;
  bool keeps_sums_ = false;
};

}  // namespace lifeguard::checker
