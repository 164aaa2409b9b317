// Words of which only some bits have been written. See checker/pass/bits.cpp.
//
// An entry may outlive its word. That costs only time, as the driver confirms each use with other
// junk.
#include <algorithm>
#include <iterator>
#include <map>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

struct PartlyWritten {
  std::uint64_t junk;
  std::uint64_t unwritten;
};
LIFEGUARD_STATE std::map<const void*, PartlyWritten>* partly_written = nullptr;

}  // namespace

LIFEGUARD_HOOK void __lifeguard_bits_set(const void* at, std::uint64_t old, std::uint64_t set,
                                         std::uint64_t whole) {
  constexpr std::uint64_t either_kind = destroyed_bit * 0x0101010101010101;
  if (!port.simulating) return;
  // The word may have begun a new life. Nothing tells that of the bits in which the kinds differ.
  if (((old ^ __lifeguard_junk) & whole & ~either_kind) == 0)
    made_on_demand(partly_written).try_emplace(at, old, whole).first->second.unwritten |=
        whole & ~either_kind;
  if (partly_written == nullptr) return;
  const auto word = partly_written->find(at);
  if (word == partly_written->end()) return;
  word->second.unwritten &= ~set;
  if (word->second.unwritten == 0) partly_written->erase(word);
}

LIFEGUARD_HOOK void __lifeguard_bits_used(const void* at, std::uint64_t value, std::uint64_t used) {
  if (partly_written == nullptr) return;
  const auto matches = [&](const auto& word) {
    const auto [junk, unwritten] = word.second;
    return (used & unwritten) != 0 && ((value ^ junk) & unwritten) == 0;
  };
  // A word with no entry may be a copy of one that has.
  constexpr int most_tried = 16;
  const auto word = partly_written->find(at);
  if (word != partly_written->end()
          ? matches(*word)
          : std::any_of(
                partly_written->begin(),
                std::ranges::next(partly_written->begin(), most_tried, partly_written->end()),
                matches))
    ask(service::junk_used, {.site = LIFEGUARD_SITE});
}

}  // namespace lifeguard::checker
