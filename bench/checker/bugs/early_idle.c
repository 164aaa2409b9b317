// A worker counts itself busy a moment after it takes a task. Waiting for an idle pool returns
// early only if it looks in that moment, and all the other work is finished.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { tasks = 2 * THREADS };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int queued = tasks;
static atomic_int busy;
static atomic_int finished;

static int take(int count) {
  pthread_mutex_lock(&mutex);
  const int found = queued;
  if (found > 0) queued -= count;
  pthread_mutex_unlock(&mutex);
  return found;
}

static void* worker(void* unused) {
  while (take(1) > 0) {
    busy++;
    finished++;
    busy--;
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, worker, NULL);
  while (take(0) > 0 || busy > 0) {
  }
  assert(finished == tasks);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
