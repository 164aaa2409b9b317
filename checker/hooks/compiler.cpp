// The calls that the compiler pass emits. See checker/pass.
#include <bit>
#include <cstring>

#include "checker/hooks/atomics.hpp"
#include "checker/hooks/cpp/positions.hpp"
#include "checker/hooks/hook.hpp"
#include "checker/hooks/os/time.hpp"
#include "checker/hooks/racy_accesses.hpp"
#include "checker/port/address_map.hpp"

// libstdc++ counts the threads inside atomic::wait() here, in the first int of each 128 bytes.
extern "C"
    [[gnu::weak]] char waiter_pools[] asm("_ZZNSt8__detail18__waiter_pool_base6_S_forEPKvE3__w");

namespace lifeguard::checker {
namespace {

bool is_waiter_count(std::uintptr_t address) {
  constexpr std::size_t pool_bytes = 128;
  const std::uintptr_t offset = address - address_of(waiter_pools);
  return offset < 16 * pool_bytes && offset % pool_bytes == 0;
}

[[gnu::always_inline]] inline Request request_for(const void* at, AtomicShape shape, Value operand,
                                                  Value expected, std::uintptr_t site) {
  Request request{.flags = (shape.is_volatile != 0 ? flag::is_volatile : 0) |
                           (shape.ignores_result != 0 ? flag::ignores_result : 0),
                  .size = shape.size,
                  .order = shape.order,
                  .failure_order = shape.failure_order,
                  .site = site,
                  .address = probed(at),
                  .other = static_cast<std::uintptr_t>(shape.kind),
                  .operand = operand,
                  .expected = expected};
  // The standard promises that notify wakes a waiter whatever the orders, so the count of waiters
  // must never be read stale.
  if (port.simulating && shape.size == sizeof(int) && is_waiter_count(request.address))
      [[unlikely]] {
    if (shape.kind == AtomicKind::load)
      request.other = static_cast<std::uintptr_t>(AtomicKind::add);
    request.order = Order::seq_cst;
    request.flags = flag::hidden;
  }
  return request;
}

// Apart, because a frame that has its request in memory also keeps leftovers that no analysis can
// clear, and then equal states look different.
[[gnu::noinline]] Value take_unusual_atomic_step(const void* at, AtomicShape shape, Value operand,
                                                 Value expected, std::uintptr_t site) {
  note_poll(shape.kind != AtomicKind::load, site);
  Request request = request_for(at, shape, operand, expected, site);
  if (!port.simulating) return (port.answer = perform_unchecked(request)).value;
  if (!port.racy_accesses.empty() &&
      treatment_of({request.address, request.address + shape.size}, site) >= Treatment::unwatched) {
    request.flags |= flag::unwatched;
  }
  const Value old = ask(step::atomic, request);
  offer_switch(site);
  return old;
}

}  // namespace

[[gnu::noinline]] void log_number_slowly(const void* at, std::size_t size, std::uintptr_t site) {
  note_numbers(at, size);
  log_slowly(address_of(at), size, LogKind::read, site);
}

[[gnu::always_inline]] inline Value take_atomic_step(const void* at, AtomicShape shape,
                                                     Value operand, Value expected,
                                                     std::uintptr_t site) {
  if (!port.simulating || port.rules.fair_clock || !port.racy_accesses.empty()) [[unlikely]] {
    return take_unusual_atomic_step(at, shape, operand, expected, site);
  }
  return ask(step::atomic, request_for(at, shape, operand, expected, site));
}

Value atomic_access(const void* at, AtomicShape shape, Value operand, Value expected,
                    std::uintptr_t site) {
  return take_atomic_step(at, shape, operand, expected, site);
}

// The access itself is gone if its value is unused, and must still fault.
LIFEGUARD_HOOK void __lifeguard_entry(const void* at, std::uint64_t size_and_kind) {
  probed(at);
  if (port.cursor == port.limit) [[unlikely]] {
    return log_slowly(address_of(at), size_and_kind >> log_kind_bits,
                      static_cast<LogKind>(size_and_kind % (1 << log_kind_bits)), LIFEGUARD_SITE);
  }
  *port.cursor++ = {address_of(at), size_and_kind};
}

LIFEGUARD_HOOK void __lifeguard_number(const void* at, std::uint64_t size_and_kind) {
  const std::uintptr_t word = *pointer_to<const std::uintptr_t>(address_of(at) & -sizeof word);
  if (layout::in_slots(word) || port.cursor == port.limit) [[unlikely]] {
    return log_number_slowly(at, size_and_kind >> log_kind_bits, LIFEGUARD_SITE);
  }
  *port.cursor++ = {address_of(at), size_and_kind};
}

// A destructor may free the block that its object lies in, as when a member is the last owner.
LIFEGUARD_HOOK void __lifeguard_destroyed(void* at, std::size_t size) {
  const std::uintptr_t address = address_of(at);
  if (layout::in_heap(address) && !address_map::is_live(address) &&
      ask(service::has_freed, {.address = address}) != 0) [[unlikely]] {
    std::memset(at, 0, size);
  } else if (port.cursor == port.limit || size > largest_log_entry) [[unlikely]] {
    log_slowly(address, size, LogKind::write, LIFEGUARD_SITE);
  } else {
    *port.cursor++ = {address, size, LogKind::write};
  }
}

LIFEGUARD_HOOK void __lifeguard_log(const void* at, std::size_t size, LogKind kind) {
  log_entry(at, size, kind == LogKind::read_number ? LogKind::read : kind);
  if (kind == LogKind::read_number) note_numbers(at, size);
}

LIFEGUARD_HOOK void __lifeguard_frames(LogKind kind) { log_entry(__builtin_dwarf_cfa(), 1, kind); }

LIFEGUARD_HOOK void __lifeguard_compare(std::uintptr_t address) {
  if (layout::in_heap(address)) log_entry(pointer_to<void>(address), 1, LogKind::compare);
}

LIFEGUARD_HOOK void __lifeguard_as_number(std::uintptr_t address) { note_number(address); }

// Within a thread's own slot, it is the same whichever thread that is.
LIFEGUARD_HOOK void __lifeguard_distance(std::uintptr_t left, std::uintptr_t right) {
  const Span own{layout::slot(port.thread), layout::slot(port.thread + 1)};
  if (own.contains(left) && own.contains(right)) return;
  note_number(left);
  note_number(right);
}

LIFEGUARD_HOOK void __lifeguard_order(std::uintptr_t left, std::uintptr_t right) {
  if (!layout::in_slots(left) || !layout::in_slots(right)) return;
  port.orders_blocks = port.orders_blocks || lie_in_two_blocks(left, right);
  __lifeguard_distance(left, right);
}

LIFEGUARD_HOOK Value __lifeguard_atomic(const void* at, std::uint64_t shape, Value operand,
                                        Value expected) {
  const auto access = std::bit_cast<AtomicShape>(shape);
  // Where the compiler knows of it, as in a packed struct, it calls libatomic instead.
  if ((address_of(at) & (access.size - 1)) != 0 && access.is_volatile == 0 && port.simulating)
      [[unlikely]] {
    fail_thread(FailureKind::misuse, "an atomic variable is not aligned", LIFEGUARD_SITE);
  }
  return take_atomic_step(at, access, operand, expected, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int __lifeguard_swapped() { return port.answer.swapped ? 1 : 0; }

LIFEGUARD_HOOK void __lifeguard_fence(Order order) {
  ask(step::fence, {.order = order, .site = LIFEGUARD_SITE});
}

LIFEGUARD_HOOK void __lifeguard_junk_used(std::uint64_t value, int size) {
  const int unused_bits = 64 - 8 * size;
  const std::uint64_t differences = value ^ __lifeguard_junk >> unused_bits;
  const bool destroyed = differences == (destroyed_bit * 0x0101010101010101UL) >> unused_bits;
  if (differences == 0 || destroyed)
    ask(service::junk_used, {.site = LIFEGUARD_SITE, .other = destroyed});
}

// clang's own checks.
LIFEGUARD_HOOK void __ubsan_handle_out_of_bounds_minimal_abort() {
  fail_thread(FailureKind::out_of_bounds, "an index is outside its array", LIFEGUARD_SITE);
}
LIFEGUARD_HOOK void __lifeguard_index(std::size_t index, std::size_t count) {
  if (index >= count)
    fail_thread(FailureKind::out_of_bounds, "an index is outside its array", LIFEGUARD_SITE);
}
LIFEGUARD_HOOK void __ubsan_handle_divrem_overflow_minimal_abort() {
  fail_thread(FailureKind::crash, "an integer is divided by zero", LIFEGUARD_SITE);
}
LIFEGUARD_HOOK void __ubsan_handle_missing_return_minimal() {
  fail_thread(FailureKind::crash, "a function ends without returning a value", LIFEGUARD_SITE);
}
LIFEGUARD_HOOK void __ubsan_handle_builtin_unreachable_minimal() {
  fail_thread(FailureKind::crash, "the program gets to a place that it marks as unreachable",
              LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_writes_constant(std::size_t size) {
  if (size != 0)
    fail_thread(FailureKind::crash, "a string literal or a constant is written to", LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_refuse(const char* what) { refuse(what); }

LIFEGUARD_HOOK void __lifeguard_seed(std::uint64_t seed) { ask(service::seed, {.operand = seed}); }

LIFEGUARD_HOOK void __lifeguard_text(const char* text, LogKind kind) {
  if (text == nullptr) return;
  if (kind == LogKind::read)
    read_text(text);
  else
    log_write(text, std::strlen(text) + 1);
}

// libstdc++ says where a vector's elements end.
LIFEGUARD_HOOK void __sanitizer_annotate_contiguous_container(const void* block,
                                                              const void* /*block_end*/,
                                                              const void* old_end,
                                                              const void* new_end) {
  // A prebuilt library could grow a vector without a word.
  if (old_end == new_end || image().bounds.prebuilt[0] != '\0') return;
  ask(service::move_end,
      {.address = address_of(block), .other = address_of(old_end), .operand = address_of(new_end)});
}

LIFEGUARD_HOOK void __lifeguard_length(std::size_t size) { check_length(size, LIFEGUARD_SITE); }

LIFEGUARD_HOOK void* __lifeguard_memmove(void* to, const void* from, std::size_t size) {
  log_read(from, size);
  if ((address_of(to) | address_of(from) | size) % sizeof(void*) != 0) note_numbers(from, size);
  std::memmove(to, from, size);
  log_write(to, size);
  return to;
}

LIFEGUARD_HOOK void* __lifeguard_memcpy(char* to, const char* from, std::size_t size) {
  check_length(size);
  if (to != from && to < from + size && from < to + size) {
    fail_thread(FailureKind::misuse, "memcpy is given ranges that overlap", LIFEGUARD_SITE);
  }
  return __lifeguard_memmove(to, from, size);
}

LIFEGUARD_HOOK void* __lifeguard_memset(void* to, int byte, std::size_t size) {
  check_length(size);
  std::memset(to, byte, size);
  log_write(to, size);
  return to;
}

}  // namespace lifeguard::checker
