#include "checker/machine/world.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "checker/base/pages.hpp"
#include "checker/port/layout.hpp"

namespace lifeguard::checker {

World::World() : page_bytes_(getpagesize()) {}

World::Word* World::room_for_mirror(Span room) {
  const std::size_t words = (room.size() + 63) / 64 * 64 / sizeof(Word);
  // Each thread has a few small ones, and a page for each would cost more than the thread does.
  constexpr std::size_t words_in_a_page = 4096 / sizeof(Word);
  if (constexpr std::size_t shared = 64 * words_in_a_page; words <= words_in_a_page) {
    if (spare_.size() < words) spare_ = {reserve_pages<Word>(shared), shared};
    return std::exchange(spare_, spare_.subspan(words)).data();
  }
  // Half a page along, so that a word and its mirror do not compete for a cache set.
  return reserve_pages<Word>(words + 2 * words_in_a_page) + words_in_a_page / 2 +
         room.begin % 4096 / sizeof(Word);
}

World::Region World::mirrored(Span span, Span room) {
  const std::uintptr_t origin = room.begin & ~std::uintptr_t{63};
  Word* mirror = room_for_mirror({origin, room.end});
  return {pointer_to<Word>(span.begin & ~7UL), pointer_to<Word>((span.end + 7) & ~7UL),
          mirror - pointer_to<Word>(origin)};
}

void World::add(Span span) {
  if (span.begin < span.end) add_growing(span, span);
}

void World::add_quiet(Span span) {
  const Span pages{(span.begin + page_bytes_ - 1) & -page_bytes_, span.end & -page_bytes_};
  if (pages.begin >= pages.end) return add(span);
  add({span.begin, pages.begin});
  add({pages.end, span.end});
  quiet_.push_back(mirrored(pages, pages));
  quiet_pages_ += (pages.end - pages.begin) / page_bytes_;
  regions_.reserve(regions_.size() + quiet_pages_);
  mprotect(pointer_to<void>(pages.begin), pages.end - pages.begin, PROT_READ);
}

int World::add_growing(Span span, Span room) {
  const Region region = mirrored(span, room);
  std::copy(region.begin, region.end, region.begin + region.to_mirror);
  regions_.push_back(region);
  regions_.reserve(regions_.size() + quiet_pages_);
  return static_cast<int>(regions_.size()) - 1;
}

void World::grow_down(int region, std::uintptr_t begin) {
  regions_[region].begin = std::min(regions_[region].begin, pointer_to<Word>(begin & ~7UL));
}

void World::grow_up(int region, std::uintptr_t end) {
  regions_[region].end = std::max(regions_[region].end, pointer_to<Word>((end + 7) & ~7UL));
}

void World::set_end(int region, std::uintptr_t end) {
  regions_[region].end = std::max(regions_[region].begin, pointer_to<Word>((end + 7) & ~7UL));
}

std::uint64_t World::hash_contents() const {
  std::uint64_t hash = 0;
  for (const Region& region : regions_) {
    const std::uintptr_t begin = address_of(region.begin);
    if (layout::in_slots(begin) && layout::in_stack(begin - 1, layout::owner(begin))) continue;
    hash += XXH3_64bits(region.begin, region.bytes());
  }
  return hash;
}

bool World::changed_only(std::initializer_list<Span> spans, const Mark& since) const {
  return std::ranges::all_of(std::span(changes_).subspan(since.changes), [&](const Change& change) {
    return std::ranges::any_of(spans,
                               [&](Span span) { return span.contains(address_of(change.word)); });
  });
}

bool World::covers(std::uintptr_t address) const {
  const auto holds = [&](const Region& region) {
    return address >= address_of(region.begin) && address < address_of(region.end);
  };
  return std::ranges::any_of(regions_, holds) || std::ranges::any_of(quiet_, holds);
}

bool World::holds_word(std::uint64_t value, Span except) const {
  const auto holds = [&](const Region& region) {
    return !except.contains(address_of(region.begin)) &&
           std::find(region.begin, region.end, value) != region.end;
  };
  return std::ranges::any_of(regions_, holds) || std::ranges::any_of(quiet_, holds);
}

bool World::unprotect(std::uintptr_t address) {
  Word* page = pointer_to<Word>(address & -page_bytes_);
  for (const Region& range : quiet_) {
    if (page < range.begin || page >= range.end) continue;
    const Region woken{page, page + page_bytes_ / sizeof(Word), range.to_mirror};
    // A second fault on one page is not about writing: the program jumped there.
    if (regions_.back().begin == page) return false;
    std::copy(woken.begin, woken.end, woken.begin + woken.to_mirror);
    regions_.push_back(woken);
    return mprotect(page, page_bytes_, PROT_READ | PROT_WRITE) == 0;
  }
  return false;
}

World::Mark World::commit(int slots_in_use) {
  constexpr int block_words = 8;
  using Pair = Word __attribute__((vector_size(16), aligned(8), may_alias));
  size_ = 0;
  for (const Region& region : regions_) {
    Word* word = region.begin;
    if (layout::in_slots(address_of(word)) && layout::owner(address_of(word)) >= slots_in_use)
      continue;
    size_ += region.bytes();
    if (word == region.end || std::memcmp(word, word + region.to_mirror, region.bytes()) == 0)
      continue;
    for (; word + block_words <= region.end; word += block_words) {
      const auto* now = reinterpret_cast<const Pair*>(word);
      const auto* before = reinterpret_cast<const Pair*>(word + region.to_mirror);
      const Pair differs =
          (now[0] ^ before[0]) | (now[1] ^ before[1]) | (now[2] ^ before[2]) | (now[3] ^ before[3]);
      if ((differs[0] | differs[1]) != 0) commit_words(word, word + block_words, region.to_mirror);
    }
    commit_words(word, region.end, region.to_mirror);
  }
  return {changes_.size(), digest_};
}

inline void World::commit_words(Word* begin, const Word* end, std::ptrdiff_t to_mirror) {
  for (Word* word = begin; word < end; ++word) {
    const Word before = word[to_mirror];
    if (*word == before) continue;
    changes_.push_back({word, to_mirror, before});
    if (before != 0) digest_ -= digest_of(address_of(word), before);
    if (*word != 0) digest_ += digest_of(address_of(word), *word);
    word[to_mirror] = *word;
  }
}

void World::revert() {
  size_ = 0;
  for (const Region& region : regions_) {
    size_ += region.bytes();
    if (region.begin != region.end)
      std::memcpy(region.begin, region.begin + region.to_mirror, region.bytes());
  }
}

void World::rewind(const Mark& mark) {
  for (std::size_t index = changes_.size(); index > mark.changes; --index) {
    const Change& change = changes_[index - 1];
    *change.word = change.word[change.to_mirror] = change.before;
  }
  changes_.resize(mark.changes);
  digest_ = mark.digest;
}

}  // namespace lifeguard::checker
