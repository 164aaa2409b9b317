// WORKERS threads take TASKS tasks from a queue under one mutex and one condition variable.
// With -DBUG, closing the queue wakes nobody.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

enum { no_task = -1 };

static pthread_mutex_t mutex;
static pthread_cond_t not_empty;
static int tasks[TASKS];
static int added;
static int taken;
static int closed;
static int runs[TASKS];

static void submit(int task) {
  pthread_mutex_lock(&mutex);
  tasks[added++] = task;
  pthread_mutex_unlock(&mutex);
  pthread_cond_signal(&not_empty);
}

static void close_queue(void) {
  pthread_mutex_lock(&mutex);
  closed = 1;
  pthread_mutex_unlock(&mutex);
#ifndef BUG
  pthread_cond_broadcast(&not_empty);
#endif
}

static int take(void) {
  pthread_mutex_lock(&mutex);
  while (taken == added && !closed) pthread_cond_wait(&not_empty, &mutex);
  const int task = taken == added ? no_task : tasks[taken++];
  pthread_mutex_unlock(&mutex);
  return task;
}

static void* worker(void* unused) {
  for (int task = take(); task != no_task; task = take()) runs[task]++;
  return unused;
}

int main(void) {
  pthread_mutex_init(&mutex, NULL);
  pthread_cond_init(&not_empty, NULL);
  pthread_t workers[WORKERS];
  for (int i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, worker, NULL);
  for (int task = 0; task < TASKS; task++) submit(task);
  close_queue();
  for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
  for (int task = 0; task < TASKS; task++) assert(runs[task] == 1);
  return 0;
}
