// Finds data races by happens-before, byte by byte.
//
// Each cell keeps the accesses that no later one has made redundant, as an immutable list.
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
};

class RaceDetector {
 public:
  enum class Finding { recorded, redundant, race };
  struct Mark {
    std::size_t records = 1;
    std::size_t changes = 0;
  };

  explicit RaceDetector(Timeline& timeline) : timeline_(timeline) {}

  Finding access(const Actor& actor, const CellAccess& access);
  int rival_event() const { return rival_event_; }

  // Drops a freed cell's accesses: any later one is a use after free.
  void forget(std::uintptr_t cell);

  // Whether to keep Moment::accesses. It may change only while no access is recorded.
  void keep_sums(bool wanted) { keeps_sums_ = wanted; }

  Mark mark() const { return {records_.size(), changes_.size()}; }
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

  template <class BytesLeft>
  std::uint32_t without(std::uint32_t list, std::uintptr_t cell, BytesLeft bytes_left);
  std::uint32_t prepend(Record record, std::uint32_t list);
  void set_head(std::size_t index, std::uint32_t list);
  void add_to_sum(const Record& record, int sign);

  Timeline& timeline_;
  std::uint32_t* heads_ = reserve_pages<std::uint32_t>(Usage::cells);
  std::vector<Record> records_{1};  // Record 0 ends each list.
  std::vector<Change> changes_;
  int rival_event_ = -1;
  bool keeps_sums_ = false;
};

}  // namespace lifeguard::checker
