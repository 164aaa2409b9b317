// Comes before libstdc++'s header in a checked program, and makes a future's status seq_cst.
//
// The standard specifies a future's shared state as if it had a mutex. libstdc++'s weaker orders
// add nothing that a program may observe, but would put every user of std::future into the much
// larger search for weak memory.
#pragma once
#pragma GCC system_header

#include <atomic>
#include <chrono>

namespace std {

template <class Word>
struct __lifeguard_status {
  explicit __lifeguard_status(Word initial) : _M_i(initial) {}

  Word load(memory_order) const { return __atomic_load_n(&_M_i, __ATOMIC_SEQ_CST); }
  Word fetch_or(Word bits, memory_order) {
    return __atomic_fetch_or(&_M_i, bits, __ATOMIC_SEQ_CST);
  }
  Word exchange(Word value, memory_order) {
    return __atomic_exchange_n(&_M_i, value, __ATOMIC_SEQ_CST);
  }

  Word _M_i;
};

}  // namespace std

#define atomic __lifeguard_status
#include_next <bits/atomic_futex.h>
#undef atomic
