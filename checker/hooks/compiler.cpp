// The calls that -fsanitize=thread puts before each memory access and in place of each atomic.
#include <array>
#include <cstring>

#include "checker/hooks/hook.hpp"

// libstdc++ counts the threads inside atomic::wait() here, in the first int of each 128 bytes.
extern "C"
    [[gnu::weak]] char waiter_pools[] asm("_ZZNSt8__detail18__waiter_pool_base6_S_forEPKvE3__w");

namespace lifeguard::checker {
namespace {

Order order_of(int model) {
  using enum Order;
  static constexpr std::array orders{relaxed, acquire, acquire, release,
                                     acq_rel, seq_cst, seq_cst, seq_cst};
  return orders[model & 7];  // Higher bits ask for lock elision.
}

bool is_waiter_count(std::uintptr_t address) {
  constexpr std::size_t pool_bytes = 128;
  const std::uintptr_t offset = address - address_of(waiter_pools);
  return offset < 16 * pool_bytes && offset % pool_bytes == 0;
}

[[gnu::always_inline]] inline Answer atomic(Request request) {
  if (!port.simulating) [[unlikely]]
    return perform_unchecked(request);
  // The standard promises that notify wakes a waiter whatever the orders, so the count of waiters
  // must never be read stale.
  if (request.size == sizeof(int) && is_waiter_count(request.address)) [[unlikely]] {
    if (request.op == Op::load) request.other = static_cast<int>(Combine::add);
    request.op = Op::update;
    request.order = Order::seq_cst;
    request.flags = flag::hidden;
  }
  ask(request);
  return port.answer;
}

template <class T>
[[gnu::always_inline]] inline T simple(Op op, const volatile T* at, int model, std::uintptr_t site,
                                       T operand = 0, Combine combine = Combine::exchange) {
  return static_cast<T>(atomic({.op = op,
                                .size = sizeof(T),
                                .order = order_of(model),
                                .site = site,
                                .address = probed(at),
                                .other = static_cast<std::uintptr_t>(combine),
                                .operand = operand})
                            .value);
}

template <class T>
[[gnu::always_inline]] inline bool compare_exchange(volatile T* at, T* expected, T desired,
                                                    int success, int failure, std::uint16_t flags,
                                                    std::uintptr_t site) {
  const Answer answer = atomic({.op = Op::compare_exchange,
                                .size = sizeof(T),
                                .flags = flags,
                                .order = order_of(success),
                                .failure_order = order_of(failure),
                                .site = site,
                                .address = probed(at),
                                .operand = desired,
                                .expected = *expected});
  if (!answer.succeeded) *expected = static_cast<T>(answer.value);
  return answer.succeeded;
}

[[gnu::always_inline]] inline void volatile_access(Op op, void* at, std::uint8_t size,
                                                   std::uintptr_t site) {
  if (!port.simulating) return;
  ask({.op = op,
       .size = size,
       .flags = flag::in_place,
       .order = Order::seq_cst,
       .site = site,
       .address = probed(at)});
}

}  // namespace

#define LIFEGUARD_ACCESSES(prefix, size)                                            \
  LIFEGUARD_HOOK void prefix##read##size(void* at) { log_access(at, size, false); } \
  LIFEGUARD_HOOK void prefix##write##size(void* at) { log_access(at, size, true); } \
  LIFEGUARD_HOOK void prefix##volatile_read##size(void* at) {                       \
    volatile_access(Op::load, at, size, LIFEGUARD_SITE);                            \
  }                                                                                 \
  LIFEGUARD_HOOK void prefix##volatile_write##size(void* at) {                      \
    volatile_access(Op::store, at, size, LIFEGUARD_SITE);                           \
  }

#define LIFEGUARD_UPDATE(bits, name, combine)                                             \
  LIFEGUARD_HOOK Word##bits __tsan_atomic##bits##_##name(volatile Word##bits* at,         \
                                                         Word##bits operand, int model) { \
    return simple(Op::update, at, model, LIFEGUARD_SITE, operand, Combine::combine);      \
  }

#define LIFEGUARD_COMPARE_EXCHANGE(bits, name, flags)                                        \
  LIFEGUARD_HOOK int __tsan_atomic##bits##_compare_exchange_##name(                          \
      volatile Word##bits* at, Word##bits* expected, Word##bits desired, int success,        \
      int failure) {                                                                         \
    return compare_exchange(at, expected, desired, success, failure, flags, LIFEGUARD_SITE); \
  }

#define LIFEGUARD_SIZE(size, bits)                                                                 \
  LIFEGUARD_ACCESSES(__tsan_, size)                                                                \
  LIFEGUARD_ACCESSES(__tsan_unaligned_, size)                                                      \
  LIFEGUARD_HOOK Word##bits __tsan_atomic##bits##_load(const volatile Word##bits* at, int model) { \
    return simple(Op::load, at, model, LIFEGUARD_SITE);                                            \
  }                                                                                                \
  LIFEGUARD_HOOK void __tsan_atomic##bits##_store(volatile Word##bits* at, Word##bits value,       \
                                                  int model) {                                     \
    simple(Op::store, at, model, LIFEGUARD_SITE, value);                                           \
  }                                                                                                \
  LIFEGUARD_UPDATE(bits, exchange, exchange)                                                       \
  LIFEGUARD_UPDATE(bits, fetch_add, add)                                                           \
  LIFEGUARD_UPDATE(bits, fetch_sub, subtract)                                                      \
  LIFEGUARD_UPDATE(bits, fetch_and, bit_and)                                                       \
  LIFEGUARD_UPDATE(bits, fetch_or, bit_or)                                                         \
  LIFEGUARD_UPDATE(bits, fetch_xor, bit_xor)                                                       \
  LIFEGUARD_UPDATE(bits, fetch_nand, nand)                                                         \
  LIFEGUARD_COMPARE_EXCHANGE(bits, strong, 0)                                                      \
  LIFEGUARD_COMPARE_EXCHANGE(bits, weak, flag::weak)                                               \
  LIFEGUARD_HOOK Word##bits __tsan_atomic##bits##_compare_exchange_val(                            \
      volatile Word##bits* at, Word##bits expected, Word##bits desired, int success,               \
      int failure) {                                                                               \
    compare_exchange(at, &expected, desired, success, failure, 0, LIFEGUARD_SITE);                 \
    return expected;                                                                               \
  }

using Word8 = std::uint8_t;
using Word16 = std::uint16_t;
using Word32 = std::uint32_t;
using Word64 = std::uint64_t;
using Word128 = Value;

// For overlay/clang_weak_cas.h.
LIFEGUARD_HOOK int __lifeguard_weak_cas(void* at, void* expected, const void* desired,
                                        std::size_t size, int success, int failure) {
  Request request{.op = Op::compare_exchange,
                  .size = static_cast<std::uint8_t>(size),
                  .flags = flag::weak,
                  .order = order_of(success),
                  .failure_order = order_of(failure),
                  .site = LIFEGUARD_SITE,
                  .address = probed(at)};
  std::memcpy(&request.operand, desired, size);
  std::memcpy(&request.expected, expected, size);
  const Answer answer = atomic(request);
  if (!answer.succeeded) std::memcpy(expected, &answer.value, size);
  return static_cast<int>(answer.succeeded);
}

LIFEGUARD_SIZE(1, 8)
LIFEGUARD_SIZE(2, 16)
LIFEGUARD_SIZE(4, 32)
LIFEGUARD_SIZE(8, 64)
LIFEGUARD_SIZE(16, 128)

LIFEGUARD_HOOK void __tsan_atomic_thread_fence(int model) {
  if (!port.simulating || order_of(model) == Order::relaxed) return;
  ask({.op = Op::fence, .order = order_of(model), .site = LIFEGUARD_SITE});
}

LIFEGUARD_HOOK void __tsan_read_range(void* at, std::size_t size) { log_read(at, size); }
LIFEGUARD_HOOK void __tsan_write_range(void* at, std::size_t size) { log_write(at, size); }
LIFEGUARD_HOOK void __tsan_vptr_read(void** at) { log_read(at, sizeof *at); }
// Each constructor and destructor stores the pointer, even when it stays the same.
LIFEGUARD_HOOK void __tsan_vptr_update(void** at, void* table) {
  if (*at != table) log_write(at, sizeof *at);
}

LIFEGUARD_HOOK void __tsan_acquire(void* at) { touch(at, Order::acquire, LIFEGUARD_SITE); }
LIFEGUARD_HOOK void __tsan_release(void* at) { touch(at, Order::release, LIFEGUARD_SITE); }

// Annotations of what the checker sees for itself, and hooks that it has no use for.
#define LIFEGUARD_IGNORED(name) \
  LIFEGUARD_HOOK void __tsan_##name() {}
LIFEGUARD_IGNORED(init)
LIFEGUARD_IGNORED(func_entry)
LIFEGUARD_IGNORED(func_exit)
LIFEGUARD_IGNORED(atomic_signal_fence)
LIFEGUARD_IGNORED(ignore_thread_begin)
LIFEGUARD_IGNORED(ignore_thread_end)
LIFEGUARD_IGNORED(mutex_create)
LIFEGUARD_IGNORED(mutex_destroy)
LIFEGUARD_IGNORED(mutex_pre_lock)
LIFEGUARD_IGNORED(mutex_post_lock)
LIFEGUARD_IGNORED(mutex_pre_unlock)
LIFEGUARD_IGNORED(mutex_post_unlock)
LIFEGUARD_IGNORED(mutex_pre_signal)
LIFEGUARD_IGNORED(mutex_post_signal)

}  // namespace lifeguard::checker
