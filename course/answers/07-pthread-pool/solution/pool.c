#include "pool.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct task {
  void (*function)(void*);
  void* argument;
  struct task* next;
};

struct pool {
  pthread_mutex_t mutex; /* Guards the next four fields. */
  struct task* oldest;
  struct task* newest;
  int unfinished; /* Queued or running. */
  bool stopping;
  pthread_cond_t work_ready;
  pthread_cond_t idle;
  int started;
  pthread_t workers[];
};

static void* work(void* argument) {
  struct pool* pool = argument;
  pthread_mutex_lock(&pool->mutex);
  for (;;) {
    while (!pool->oldest && !pool->stopping) pthread_cond_wait(&pool->work_ready, &pool->mutex);
    struct task* task = pool->oldest;
    if (!task) break;
    pool->oldest = task->next;

    /* Under the lock, tasks would run one at a time, and none could submit another. */
    pthread_mutex_unlock(&pool->mutex);
    task->function(task->argument);
    free(task);
    pthread_mutex_lock(&pool->mutex);

    if (--pool->unfinished == 0) pthread_cond_broadcast(&pool->idle);
  }
  pthread_mutex_unlock(&pool->mutex);
  return NULL;
}

struct pool* pool_create(int workers) {
  if (workers < 1) return NULL;
  struct pool* pool = calloc(1, sizeof *pool + workers * sizeof(pthread_t));
  if (!pool) return NULL;
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->work_ready, NULL);
  pthread_cond_init(&pool->idle, NULL);
  for (; pool->started < workers; ++pool->started) {
    if (pthread_create(&pool->workers[pool->started], NULL, work, pool) == 0) continue;
    pool_destroy(pool);
    return NULL;
  }
  return pool;
}

int pool_submit(struct pool* pool, void (*function)(void*), void* argument) {
  struct task* task = malloc(sizeof *task);
  if (!task) return -1;
  *task = (struct task){function, argument, NULL};

  pthread_mutex_lock(&pool->mutex);
  *(pool->oldest ? &pool->newest->next : &pool->oldest) = task;
  pool->newest = task;
  ++pool->unfinished;
  pthread_cond_signal(&pool->work_ready);
  pthread_mutex_unlock(&pool->mutex);
  return 0;
}

void pool_wait(struct pool* pool) {
  pthread_mutex_lock(&pool->mutex);
  while (pool->unfinished != 0) pthread_cond_wait(&pool->idle, &pool->mutex);
  pthread_mutex_unlock(&pool->mutex);
}

void pool_destroy(struct pool* pool) {
  pthread_mutex_lock(&pool->mutex);
  pool->stopping = true;
  pthread_cond_broadcast(&pool->work_ready);
  pthread_mutex_unlock(&pool->mutex);

  for (int i = 0; i < pool->started; ++i) pthread_join(pool->workers[i], NULL);
  pthread_cond_destroy(&pool->idle);
  pthread_cond_destroy(&pool->work_ready);
  pthread_mutex_destroy(&pool->mutex);
  free(pool);
}
