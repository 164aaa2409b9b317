#include "checker/machine/heap.hpp"

#include <fmt/core.h>

#include <cstring>

namespace lifeguard::checker {

std::uintptr_t Heap::allocate(Thread& thread, const Request& request) {
  constexpr std::size_t absurd = std::size_t{1} << 40;
  if (request.operand >= absurd || request.other >= absurd) return 0;
  const auto bytes = static_cast<std::size_t>(request.operand);
  const std::size_t alignment = std::max(request.other, granule);
  // If the block is an array, it has at least two elements.
  const std::size_t room = whole_granules(bytes) + gap_after(bytes == 0 ? 0 : (bytes - 1) / 2);
  const std::size_t most_needed = room + alignment - granule;
  constexpr std::size_t smallest_shelf = 8192;
  const bool descends = parts_.model.has(feature::descending_heap) && most_needed <= megabyte;
  const std::size_t new_shelf =
      most_needed <= thread.shelf.size() ? 0 : std::max(smallest_shelf, 4 * most_needed);
  const std::size_t growth = descends ? new_shelf : most_needed;
  state.bytes_taken += growth;
  if (state.bytes_taken > limits::heap_bytes - megabyte) {
    parts_.conclusion.refuse(
        fmt::format("one execution allocates more than the limit of {} MB of memory",
                    limits::heap_bytes / megabyte),
        Obstacle::limit);
    return 0;
  }
  std::uintptr_t block = (thread.heap_top + alignment - 1) & -alignment;
  if (descends) {
    if (growth != 0) thread.shelf = {thread.heap_top, thread.heap_top += growth};
    block = thread.shelf.end = (thread.shelf.end - room) & -alignment;
  } else {
    thread.heap_top = block + room;
  }
  ++thread.polling.blocks_kept;
  Slot& slot = parts_.slots[thread.id()];
  slot.highest = std::max(slot.highest, thread.heap_top);
  hand_out(thread, {block, block + bytes}, request);
  return block;
}

void Heap::hand_out(Thread& thread, Span block, const Request& request) {
  address_map::add(block);
  *address_map::entry(block.begin) |= address_map::block_start;
  if (!request.has(flag::zeroed)) {
    // Every execution would copy and hash all the junk of a huge block.
    constexpr std::size_t most_junk = 64 * megabyte;
    if (block.size() > most_junk) {
      parts_.conclusion.spoil_proof(
          "uninitialised reads are not looked for past the first 64 MB of a block");
    }
    std::memset(pointer_to<void>(block.begin), static_cast<std::uint8_t>(__lifeguard_junk),
                std::min(block.size(), most_junk));
  }
  const int event = parts_.tracer.show_bytes(thread, Action::allocate, block);
  // Only a relaxed atomic can pass on a block's address without ordering its allocation.
  if (parts_.model.has(feature::history) && block.size() != 0 && !request.has(flag::unwatched)) {
    parts_.accesses.access(thread, block, AccessKind::write, event);
  }
}

void Heap::deallocate(Thread& thread, std::uintptr_t block) {
  const bool valid = layout::in_heap(block) && layout::owner(block) < parts_.slots.size() &&
                     address_map::starts_block(block);
  const Span bytes{block, block + (valid ? address_map::size_of(block) : 0)};
  const int event = parts_.tracer.show_bytes(thread, Action::free, bytes);
  if (!valid) {
    const Bounds::Grave* grave = parts_.bounds.grave_at(block);
    if (grave != nullptr && grave->bytes.begin == block) {
      parts_.conclusion.fail({FailureKind::double_free}, "", event, grave->event);
    }
    parts_.conclusion.fail({FailureKind::crash}, "a pointer that was never allocated is freed",
                           event);
    return;
  }
  bury(thread, bytes, event);
  Polling& polling = thread.polling;
  if (Span{polling.heap_top, thread.heap_top}.contains(block) || polling.shelf.contains(block))
    --polling.blocks_kept;
}

void Heap::bury(Thread& thread, Span bytes, int event) {
  parts_.accesses.end_life(thread, bytes, event);
  if (!parts_.conclusion.is_running()) return;
  std::memset(pointer_to<void>(bytes.begin), 0, bytes.size());
  address_map::remove(bytes);
  parts_.bounds.graves.push_back({.bytes = bytes, .event = event, .freed_by = thread.id()});
}

void Heap::unmap(Thread& thread, Span pages) {
  if (layout::owner(pages.begin) >= parts_.slots.size()) return;
  pages.end = std::min(pages.end, parts_.slots[layout::owner(pages.begin)].highest);
  const std::uint8_t rest = *address_map::entry(pages.end);
  for (std::uintptr_t at = pages.begin; at < pages.end; at += granule) {
    if (!address_map::is_live(at)) continue;
    const Span bytes{at, std::min(at + address_map::size_of(at), pages.end)};
    bury(thread, bytes, parts_.tracer.show_bytes(thread, Action::free, bytes));
    if (!parts_.conclusion.is_running()) return;
  }
  if (rest != 0) *address_map::entry(pages.end) = rest | address_map::block_start;
}

void Heap::move_end(Thread& thread, std::uintptr_t block, std::uintptr_t from, std::uintptr_t to) {
  // A replaced operator new may have given the vector only a part of a block.
  if (!layout::in_heap(block) || !address_map::starts_block(block) || address_map::is_live(from))
    return;
  if (to < from && !parts_.threads.alone()) {
    parts_.accesses.access(thread, {to, from}, AccessKind::write,
                           parts_.tracer.show_bytes(thread, Action::write, {to, from}));
  }
  const std::uintptr_t first = std::min(from, to) & -granule;
  address_map::remove({first, std::max(from, to)});
  address_map::add({first, to});
  *address_map::entry(block) |= address_map::block_start;
}

void Heap::note_comparison(std::uintptr_t address) {
  if (parts_.model.has(feature::address_reuse) || layout::owner(address) >= parts_.slots.size() ||
      address_map::is_live(address) || address_map::is_live(address - 1) ||
      parts_.bounds.grave_at(address) == nullptr) {
    return;
  }
  if (!port.booted) {
    parts_.conclusion.spoil_proof(
        "the program compares the address of a freed block before its first thread starts, "
        "and malloc was never made to hand that address out again");
  }
  parts_.model.require(feature::address_reuse | feature::clocks);
}

bool Heap::is_vacant(Span block) const {
  const int owner = layout::owner(block.begin);
  if (!layout::in_heap(block.begin) || block.end >= parts_.threads[owner].heap_top) return false;
  const std::uint8_t* first = address_map::entry(block.begin - granule);
  const std::uint8_t* last = address_map::entry(block.end + granule - 1) + 1;
  return layout::in_heap(block.begin) &&
         std::all_of(first, last, [](std::uint8_t entry) { return entry == 0; });
}

std::vector<Span> Heap::reusable(const Request& request) const {
  std::vector<Span> blocks;
  for (const Bounds::Grave& grave : parts_.bounds.graves) {
    const Span block = grave.bytes;
    if (whole_granules(block.size()) == (request.operand + granule - 1) / granule * granule &&
        block.begin % std::max(request.other, granule) == 0 && is_vacant(block) &&
        std::ranges::count(blocks, block.begin, &Span::begin) == 0) {
      blocks.push_back(block);
    }
  }
  std::ranges::sort(blocks, {}, &Span::begin);
  return blocks;
}

// Freeing a block happens before it is allocated again.
void Heap::reuse(Thread& thread, std::uintptr_t block) {
  parts_.objects[parts_.objects.at(block | phantom_bits)].hand_to(thread);
  ++thread.polling.blocks_kept;
  hand_out(thread, {block, block + static_cast<std::size_t>(thread.request.operand)},
           thread.request);
}

// A polling loop frees one block many times, which must count once.
Digest Heap::digest_reusable() const {
  std::vector<std::pair<std::uintptr_t, std::uintptr_t>> blocks;
  for (const Bounds::Grave& grave : parts_.bounds.graves) {
    if (is_vacant(grave.bytes)) blocks.emplace_back(grave.bytes.begin, grave.bytes.end);
  }
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  Digest digest;
  for (const auto& [begin, end] : blocks) digest += digest_of(freed_blocks, begin, end);
  return digest;
}

// With fresh addresses in every round, a polling loop that allocates would never repeat a state.
// Its first rounds keep theirs, so that a pointer carried from one round to the next is caught.
void Heap::note_poll(Thread& thread) {
  constexpr int fresh_rounds = 3;
  constexpr int longest_round = 8;
  Polling& polling = thread.polling;
  if (polling.site != thread.request.site && polling.other_sites++ < longest_round) return;
  const bool repeats = polling.site == thread.request.site && polling.blocks_kept == 0;
  const int rounds = repeats ? std::min(polling.rounds + 1, fresh_rounds) : 0;
  if (rounds == fresh_rounds) {
    thread.heap_top = polling.heap_top;
    thread.shelf = polling.shelf;
  }
  polling = {
      thread.request.site, thread.heap_top, thread.shelf, 0, static_cast<std::int16_t>(rounds), 0};
}

}  // namespace lifeguard::checker
