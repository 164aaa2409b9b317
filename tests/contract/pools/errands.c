/* A pool with priorities, queries and a clear, and with the one fault that FAULT names. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef enum { PRIORITY_LOW, PRIORITY_HIGH } priority;

struct errand {
  void (*run)(void*);
  void* argument;
  struct errand* next;
};

typedef struct errands {
  pthread_mutex_t mutex;
  pthread_cond_t work, done;
  struct errand* first;
  int unfinished, stopping, workers;
  pthread_t* threads;
} errands;

static bool has(const char* fault) { return strcmp(getenv("FAULT"), fault) == 0; }

/* Not static, though its callers hold the mutex. */
bool errands_is_empty(const errands* pool) { return pool->first == NULL; }

static void* serve(void* given) {
  errands* pool = given;
  pthread_mutex_lock(&pool->mutex);
  while (!errands_is_empty(pool) || !pool->stopping) {
    if (errands_is_empty(pool)) {
      pthread_cond_wait(&pool->work, &pool->mutex);
      continue;
    }
    struct errand* errand = pool->first;
    pool->first = errand->next;
    pthread_mutex_unlock(&pool->mutex);
    errand->run(errand->argument);
    free(errand);
    pthread_mutex_lock(&pool->mutex);
    if (--pool->unfinished == 0) pthread_cond_broadcast(&pool->done);
  }
  pthread_mutex_unlock(&pool->mutex);
  return NULL;
}

errands* errands_create(int workers) {
  errands* pool = calloc(1, sizeof *pool);
  pool->threads = calloc(workers, sizeof *pool->threads);
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->work, NULL);
  pthread_cond_init(&pool->done, NULL);
  for (; pool->workers < workers; ++pool->workers) {
    if (pthread_create(&pool->threads[pool->workers], NULL, serve, pool) != 0) abort();
  }
  return pool;
}

static void add(errands* pool, struct errand errand, bool goes_first, bool wakes) {
  pthread_mutex_lock(&pool->mutex);
  struct errand** place = &pool->first;
  while (!goes_first && *place != NULL) place = &(*place)->next;
  errand.next = *place;
  *place = malloc(sizeof errand);
  **place = errand;
  ++pool->unfinished;
  if (wakes) pthread_cond_signal(&pool->work);
  pthread_mutex_unlock(&pool->mutex);
}

void errands_submit(errands* pool, void (*run)(void*), void* argument, priority level) {
  const bool is_high = level == PRIORITY_HIGH;
  add(pool, (struct errand){run, argument}, is_high, !is_high || !has("urgent-wakes-nobody"));
}

int errands_submit_front(errands* pool, void (*run)(void*), void* argument) {
  add(pool, (struct errand){run, argument}, true, !has("front-wakes-nobody"));
  return 0;
}

int errands_pending(errands* pool) {
  if (has("asks-without-the-lock")) return pool->unfinished;
  pthread_mutex_lock(&pool->mutex);
  const int unfinished = pool->unfinished;
  pthread_mutex_unlock(&pool->mutex);
  return unfinished;
}

/* Not thread-safe. */
int errands_count_quickly(const errands* pool) { return pool->unfinished; }

void errands_clear(errands* pool) {
  pthread_mutex_lock(&pool->mutex);
  while (!errands_is_empty(pool)) {
    struct errand* errand = pool->first;
    pool->first = errand->next;
    free(errand);
    --pool->unfinished;
  }
  if (!has("clear-wakes-nobody")) pthread_cond_broadcast(&pool->done);
  pthread_mutex_unlock(&pool->mutex);
}

void errands_wait(errands* pool) {
  pthread_mutex_lock(&pool->mutex);
  while (pool->unfinished != 0) pthread_cond_wait(&pool->done, &pool->mutex);
  pthread_mutex_unlock(&pool->mutex);
}

bool errands_wait_timeout(errands* pool, int ms) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += ms / 1000 + 1;
  pthread_mutex_lock(&pool->mutex);
  int status = 0;
  while (pool->unfinished != 0 && status == 0)
    status = pthread_cond_timedwait(&pool->done, &pool->mutex, &deadline);
  const bool is_done = pool->unfinished == 0 || has("timeout-is-success");
  pthread_mutex_unlock(&pool->mutex);
  return is_done;
}

void errands_destroy(errands* pool) {
  pthread_mutex_lock(&pool->mutex);
  pool->stopping = 1;
  pthread_cond_broadcast(&pool->work);
  pthread_mutex_unlock(&pool->mutex);
  for (int i = 0; i < pool->workers; ++i) pthread_join(pool->threads[i], NULL);
  free(pool->threads);
  free(pool);
}
