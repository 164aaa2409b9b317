// A correct pool that can refuse, pause and be resized. ../defects.hpp plants defects in copies of
// it.
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { most_workers = 16, capacity = 2 };

typedef struct node {
  void (*run)(void*);
  void* argument;
  struct node* next;
} node;

typedef struct {
  pthread_mutex_t mutex;
  pthread_cond_t has_job, drained;
  node *first, *last, *spare;
  int queued, open, waiters;
  int started, live, wanted;
  bool paused, closing;
  pthread_t workers[most_workers];
} pool;

static void* serve(void* argument) {
  pool* self = argument;
  pthread_mutex_lock(&self->mutex);
  for (;;) {
    while (!self->closing && (self->paused || self->first == NULL)) {
      pthread_cond_wait(&self->has_job, &self->mutex);
    }
    if (self->live > self->wanted || self->first == NULL) break;
    node* job = self->first;
    self->first = job->next;
    self->queued--;
    pthread_mutex_unlock(&self->mutex);
    job->run(job->argument);
    pthread_mutex_lock(&self->mutex);
    job->next = self->spare;
    self->spare = job;
    if (--self->open == 0 && self->waiters > 0) pthread_cond_broadcast(&self->drained);
  }
  self->live--;
  pthread_cond_signal(&self->has_job);
  pthread_mutex_unlock(&self->mutex);
  return NULL;
}

void pool_resize(pool* self, int threads) {
  pthread_mutex_lock(&self->mutex);
  self->wanted = threads;
  for (; self->live < threads; self->live++) {
    pthread_create(&self->workers[self->started++], NULL, serve, self);
  }
  pthread_mutex_unlock(&self->mutex);
}

pool* pool_create(int threads) {
  pool* self = calloc(1, sizeof *self);
  pthread_mutex_init(&self->mutex, NULL);
  pthread_cond_init(&self->has_job, NULL);
  pthread_cond_init(&self->drained, NULL);
  pool_resize(self, threads);
  return self;
}

static bool admit(pool* self) {
  if (self->queued == capacity || self->closing) return false;
  self->open++;
  return true;
}

bool pool_try_submit(pool* self, void (*run)(void*), void* argument) {
  pthread_mutex_lock(&self->mutex);
  const bool admitted = admit(self);
  if (admitted) {
    node* job = self->spare;
    if (job != NULL) {
      self->spare = job->next;
    } else {
      job = calloc(1, sizeof *job);
    }
    job->next = NULL;
    job->run = run;
    job->argument = argument;
    *(self->first == NULL ? &self->first : &self->last->next) = job;
    self->last = job;
    self->queued++;
    pthread_cond_signal(&self->has_job);
  }
  pthread_mutex_unlock(&self->mutex);
  return admitted;
}

void pool_wait(pool* self) {
  pthread_mutex_lock(&self->mutex);
  self->waiters++;
  while (self->open != 0) pthread_cond_wait(&self->drained, &self->mutex);
  self->waiters--;
  pthread_mutex_unlock(&self->mutex);
}

void pool_pause(pool* self) {
  pthread_mutex_lock(&self->mutex);
  self->paused = true;
  pthread_mutex_unlock(&self->mutex);
}

void pool_resume(pool* self) {
  pthread_mutex_lock(&self->mutex);
  self->paused = false;
  pthread_cond_broadcast(&self->has_job);
  pthread_mutex_unlock(&self->mutex);
}

void pool_destroy(pool* self) {
  pthread_mutex_lock(&self->mutex);
  self->closing = true;
  pthread_cond_broadcast(&self->has_job);
  pthread_mutex_unlock(&self->mutex);
  for (int i = 0; i < self->started; i++) pthread_join(self->workers[i], NULL);
  while (self->spare != NULL) {
    node* next = self->spare->next;
    free(self->spare);
    self->spare = next;
  }
  free(self);
}
