/* How tours reach the other functions of a pool in C. Only an adapter that `check` has written for
 * itself defines this. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { lifeguard_most_other_calls = 32 };

/* Only a call that submits uses the task. Returns 0 if the call says no. */
__attribute__((weak)) int lifeguard_pool_other_call(void* pool, int number, void (*run)(void*),
                                                    void* argument);

#ifdef __cplusplus
}
#endif
