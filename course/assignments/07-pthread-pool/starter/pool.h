#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct pool;

/* Starts this many workers. Returns NULL if it cannot. */
struct pool* pool_create(int workers);

/* Has a worker call function(argument) once, and does not wait for that. Any thread may call it,
 * and so may a task. Returns 0, or -1 if the task was not accepted. */
int pool_submit(struct pool* pool, void (*function)(void*), void* argument);

/* Returns when every accepted task has finished. Several threads may wait at once. */
void pool_wait(struct pool* pool);

/* Runs the tasks that are left, joins the workers and frees the pool. */
void pool_destroy(struct pool* pool);

#ifdef __cplusplus
}
#endif
