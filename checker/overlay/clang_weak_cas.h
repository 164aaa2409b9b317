/* clang turns every compare-and-swap into one hook that cannot fail spuriously. This header, which
 * comes first in each of its units, sends the weak ones to a hook of their own. */
#pragma once
#pragma GCC system_header

#ifdef __cplusplus
extern "C"
#endif
    int
    __lifeguard_weak_cas(const volatile void* at, void* expected, const void* desired,
                         __SIZE_TYPE__ size, int success, int failure);

/* Other sizes go to libatomic, which takes a lock. */
#define __lifeguard_has_hook(at) (sizeof *(at) <= 16 && (sizeof *(at) & (sizeof *(at)-1)) == 0)

#define __lifeguard_weak_cas_by_value(at, expected, desired, success, failure)               \
  __extension__({                                                                            \
    __typeof__(*(expected)) __desired = (desired);                                           \
    __lifeguard_weak_cas(at, expected, &__desired, sizeof __desired, success, failure) != 0; \
  })

#define __atomic_compare_exchange(at, expected, desired, weak, success, failure)          \
  ((weak) && __lifeguard_has_hook(at)                                                     \
       ? __lifeguard_weak_cas(at, expected, desired, sizeof *(at), success, failure) != 0 \
       : __atomic_compare_exchange(at, expected, desired, 0, success, failure))

#define __atomic_compare_exchange_n(at, expected, desired, weak, success, failure) \
  ((weak) ? __lifeguard_weak_cas_by_value(at, expected, desired, success, failure) \
          : __atomic_compare_exchange_n(at, expected, desired, 0, success, failure))

#define __c11_atomic_compare_exchange_weak(at, expected, desired, success, failure) \
  (__lifeguard_has_hook(expected)                                                   \
       ? __lifeguard_weak_cas_by_value(at, expected, desired, success, failure)     \
       : __c11_atomic_compare_exchange_strong(at, expected, desired, success, failure))
