// The checked program's memory: its hash, and the way back to any earlier commit.
//
// Changes are found by comparing memory with a mirror, not by trusting the compiler's hooks, which
// miss whatever libc and libstdc++ write. Large, quiet ranges are write-protected instead, and a
// page joins the comparison when it is first written.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "checker/base/digest.hpp"
#include "checker/port/layout.hpp"

namespace lifeguard::checker {

class World {
 public:
  struct Mark {
    std::size_t changes = 0;
    Digest digest;
  };

  World();

  // Follows a range from its present contents on.
  void add(Span span);
  // The same for a range that is seldom written, and never by the kernel.
  void add_quiet(Span span);
  // Follows a range that will grow within `room`, into bytes that count as having been zero.
  int add_growing(Span span, Span room);
  void grow_down(int region, std::uintptr_t begin);
  void grow_up(int region, std::uintptr_t end);
  // The bytes from `end` on must be zero, and have been so at the last commit.
  void set_end(int region, std::uintptr_t end);

  // Unlike a mark's digest, this includes what the ranges held to begin with. It leaves out the
  // stacks, where real calls leave bytes that differ from run to run.
  std::uint64_t hash_contents() const;
  // The bytes that each commit compares, as of the last commit or revert.
  std::size_t size() const { return size_; }
  bool changed_only(std::initializer_list<Span> spans, const Mark& since) const;
  // Calls visit(address, before, after) for each word that the last commit changed.
  void for_each_change(const Mark& previous_commit, auto visit) const {
    for (const Change& change : std::span(changes_).subspan(previous_commit.changes))
      visit(address_of(change.word), change.before, *change.word);
  }
  bool covers(std::uintptr_t address) const;
  // Whether some word outside these bytes has the value.
  bool holds_word(std::uint64_t value, Span except) const;
  // For the fault handler. True if the fault was a first write to a quiet page.
  bool unprotect(std::uintptr_t address);

  // Accepts what has changed since the last commit. Nothing may have, in the other slots.
  Mark commit(int slots_in_use = limits::threads);
  // Discards it.
  void revert();
  // Goes back from the last commit to an earlier one.
  void rewind(const Mark& mark);

 private:
  using Word = std::uint64_t;
  struct Region {
    Word* begin;
    Word* end;
    std::ptrdiff_t to_mirror;

    std::size_t bytes() const { return (end - begin) * sizeof(Word); }
  };
  struct Change {
    Word* word;
    std::ptrdiff_t to_mirror;
    Word before;
  };

  Word* room_for_mirror(Span room);
  Region mirrored(Span span, Span room);
  void commit_words(Word* begin, const Word* end, std::ptrdiff_t to_mirror);

  std::vector<Region> regions_;  // Always has room for every quiet page: a handler appends them.
  std::vector<Region> quiet_;
  std::span<Word> spare_;  // For small mirrors.
  std::size_t quiet_pages_ = 0;
  std::uintptr_t page_bytes_;
  std::vector<Change> changes_;
  Digest digest_;
  std::size_t size_ = 0;
};

}  // namespace lifeguard::checker
