/* A pool whose ring has a size that its caller cannot choose, with the one fault that FAULT names.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { rows = 3, columns = 4, pages = 200 };

struct job {
  void (*run)(void*);
  void* argument;
};

struct slots {
  pthread_mutex_t mutex;
  pthread_cond_t work, room;
  struct job* ring;
  int size, head, count, stopping, workers, wakes_once, overwrites;
  pthread_t* threads;
};

static void* serve(void* given) {
  struct slots* pool = given;
  pthread_mutex_lock(&pool->mutex);
  while (pool->count > 0 || !pool->stopping) {
    if (pool->count == 0) {
      pthread_cond_wait(&pool->work, &pool->mutex);
      continue;
    }
    const struct job job = pool->ring[pool->head];
    pool->head = (pool->head + 1) % pool->size;
    if (pool->count-- == pool->size || !pool->wakes_once) pthread_cond_signal(&pool->room);
    pthread_mutex_unlock(&pool->mutex);
    job.run(job.argument);
    pthread_mutex_lock(&pool->mutex);
  }
  pthread_mutex_unlock(&pool->mutex);
  return NULL;
}

struct slots* slots_create(int workers) {
  struct slots* pool = calloc(1, sizeof *pool);
  pool->wakes_once = strcmp(getenv("FAULT"), "wakes-only-if-was-full") == 0;
  pool->overwrites = strcmp(getenv("FAULT"), "overwrites-a-long-ring") == 0;
  pool->size = rows * columns * (pool->overwrites ? pages : 1);
  pool->ring = calloc(pool->size, sizeof *pool->ring);
  pool->threads = calloc(workers, sizeof *pool->threads);
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->work, NULL);
  pthread_cond_init(&pool->room, NULL);
  for (; pool->workers < workers; ++pool->workers) {
    if (pthread_create(&pool->threads[pool->workers], NULL, serve, pool) != 0) abort();
  }
  return pool;
}

void slots_submit(struct slots* pool, void (*run)(void*), void* argument) {
  pthread_mutex_lock(&pool->mutex);
  if (pool->count == pool->size && pool->overwrites) --pool->count;
  while (pool->count == pool->size) pthread_cond_wait(&pool->room, &pool->mutex);
  pool->ring[(pool->head + pool->count++) % pool->size] = (struct job){run, argument};
  pthread_cond_signal(&pool->work);
  pthread_mutex_unlock(&pool->mutex);
}

void slots_destroy(struct slots* pool) {
  pthread_mutex_lock(&pool->mutex);
  pool->stopping = 1;
  pthread_cond_broadcast(&pool->work);
  pthread_mutex_unlock(&pool->mutex);
  for (int i = 0; i < pool->workers; ++i) pthread_join(pool->threads[i], NULL);
  free(pool->threads);
  free(pool->ring);
  free(pool);
}
