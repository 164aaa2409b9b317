#include "pool.h"

#include <pthread.h>
#include <stdlib.h>

struct pool {
  int workers;
};

struct pool* pool_create(int workers) {
  struct pool* pool = calloc(1, sizeof *pool);
  if (pool) pool->workers = workers;
  return pool;
}

int pool_submit(struct pool* pool, void (*function)(void*), void* argument) {
  (void)pool;
  function(argument);
  return 0;
}

void pool_wait(struct pool* pool) { (void)pool; }

void pool_destroy(struct pool* pool) { free(pool); }
