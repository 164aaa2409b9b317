/* A pool whose wait covers only the tasks from before it began, with the one fault that the
 * environment variable FAULT names. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { most_tasks = 2048, most_threads = 4 };

struct tickets {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  pthread_t threads[most_threads];
  int thread_count, issued, taken, served, closing, forgets_children;
  struct ticket {
    void (*run)(void*);
    void* argument;
    int is_done;
  } * tasks[most_tasks];
};

static __thread int is_worker;

static void* serve(void* given) {
  struct tickets* pool = given;
  is_worker = 1;
  pthread_mutex_lock(&pool->mutex);
  while (pool->taken < pool->issued || !pool->closing) {
    if (pool->taken == pool->issued) {
      pthread_cond_wait(&pool->changed, &pool->mutex);
      continue;
    }
    struct ticket* task = pool->tasks[pool->taken++];
    pthread_mutex_unlock(&pool->mutex);
    task->run(task->argument);
    pthread_mutex_lock(&pool->mutex);
    task->is_done = 1;
    while (pool->served < pool->issued && pool->tasks[pool->served]->is_done) ++pool->served;
    pthread_cond_broadcast(&pool->changed);
  }
  pthread_mutex_unlock(&pool->mutex);
  return NULL;
}

struct tickets* tickets_create(int threads) {
  struct tickets* pool = calloc(1, sizeof *pool);
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->changed, NULL);
  pool->forgets_children = strcmp(getenv("FAULT"), "forgets-children") == 0;
  for (; pool->thread_count < threads; ++pool->thread_count)
    pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool);
  return pool;
}

int tickets_submit(struct tickets* pool, void (*run)(void*), void* argument) {
  pthread_mutex_lock(&pool->mutex);
  const int refuses = pool->closing || pool->issued == most_tasks;
  if (!refuses) {
    struct ticket* task = pool->tasks[pool->issued++] = malloc(sizeof *task);
    *task = (struct ticket){run, argument, is_worker && pool->forgets_children};
    pthread_cond_broadcast(&pool->changed);
  }
  pthread_mutex_unlock(&pool->mutex);
  return refuses;
}

void tickets_wait(struct tickets* pool) {
  pthread_mutex_lock(&pool->mutex);
  const int mark = pool->issued;
  while (pool->served < (pool->forgets_children ? pool->issued : mark))
    pthread_cond_wait(&pool->changed, &pool->mutex);
  pthread_mutex_unlock(&pool->mutex);
}

/* Runs the queued tasks. It may be called from any thread. */
void tickets_shutdown(struct tickets* pool) {
  pthread_mutex_lock(&pool->mutex);
  pool->closing = 1;
  pthread_cond_broadcast(&pool->changed);
  pthread_mutex_unlock(&pool->mutex);
  while (pool->thread_count > 0) pthread_join(pool->threads[--pool->thread_count], NULL);
}

void tickets_destroy(struct tickets* pool) {
  tickets_shutdown(pool);
  while (pool->issued > 0) free(pool->tasks[--pool->issued]);
  free(pool);
}
