/* The functions through which `lifeguard check` uses a pool written in C.
 * `lifeguard init` writes a file that defines them. */
#pragma once

#include <limits.h>

#define LIFEGUARD_NO_STATUS LONG_MIN

#ifdef __cplusplus
extern "C" {
#endif

/* Returns a running pool. A pool that lives in global variables returns NULL. */
void* lifeguard_pool_create(int workers, int capacity);

/* Arranges for run(argument) to be called. Returns the pool's own status, or
 * LIFEGUARD_NO_STATUS. Whatever an idle pool returns is taken to mean "accepted". */
long lifeguard_pool_submit(void* pool, void (*run)(void*), void* argument);

/* Lifeguard defines this. Submit it in place of `run` if the pool passes a task something else
 * first, as fork-join pools pass themselves. */
void* lifeguard_run_second(void* ignored, void* argument);

/* Optional. Returns when every accepted task has finished; the pool stays usable. */
__attribute__((weak)) void lifeguard_pool_wait(void* pool);

/* Optional. Ends the pool without freeing it, while other threads may still submit. */
__attribute__((weak)) void lifeguard_pool_shutdown(void* pool);

/* Runs the accepted tasks, ends the workers and frees the pool. */
void lifeguard_pool_destroy(void* pool);

#ifdef __cplusplus
}
#endif
