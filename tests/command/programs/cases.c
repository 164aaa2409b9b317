/* Faulty programs, chosen by the first argument. The tests read how each failure is explained. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run_beside(void* (*first)(void*), void* (*second)(void*), void* argument) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, first, argument);
  pthread_create(&threads[1], NULL, second, argument);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

typedef struct {
  int id;
  enum { idle, busy } state;
} Slot;

typedef struct {
  int count;
  Slot* slots;
} Table;

static void* claim(void* argument) {
  Table* table = argument;
  table->slots[2].state = busy;
  return NULL;
}

static void heap_race(void) {
  Table* table = malloc(sizeof *table);
  table->slots = calloc(4, sizeof(Slot));
  run_beside(claim, claim, table);
}

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;

static void lock_both(pthread_mutex_t* first, pthread_mutex_t* second) {
  pthread_mutex_lock(first);
  pthread_mutex_lock(second);
  pthread_mutex_unlock(second);
  pthread_mutex_unlock(first);
}

static void* plato(void* unused) {
  lock_both(&left, &right);
  return unused;
}

static void* kant(void* unused) {
  lock_both(&right, &left);
  return unused;
}

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_int ready;

static void* waiter(void* unused) {
  pthread_mutex_lock(&left);
  while (!ready) pthread_cond_wait(&changed, &left);
  pthread_mutex_unlock(&left);
  return unused;
}

static void* notifier(void* unused) {
  ready = 1;
  pthread_cond_signal(&changed);
  return unused;
}

static void* silent(void* unused) {
  pthread_mutex_lock(&left);
  ready = 1;
  pthread_mutex_unlock(&left);
  return unused;
}

static void* spinner(void* unused) {
  while (ready != 2) {
  }
  return unused;
}

static void* reader(void* argument) {
  Slot* slot = argument;
  while (!ready) {
  }
  printf("%d\n", slot->id);
  return NULL;
}

static void* releaser(void* slot) {
  free(slot);
  ready = 1;
  return NULL;
}

static atomic_int total;

static void* adder(void* unused) {
  const int seen = total;
  total = seen + 1;
  return unused;
}

static int samples[20000];

static void* sampler(void* unused) {
  pthread_mutex_lock(&left);
  for (int i = 0; i < 20000; i++) samples[i] += i;
  pthread_mutex_unlock(&left);
  return adder(unused);
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  if (!strcmp(name, "heap-race")) heap_race();
  if (!strcmp(name, "lock-order")) run_beside(plato, kant, NULL);
  if (!strcmp(name, "early-notification")) run_beside(waiter, notifier, NULL);
  if (!strcmp(name, "no-notification")) run_beside(waiter, silent, NULL);
  if (!strcmp(name, "livelock")) run_beside(spinner, silent, NULL);
  if (!strcmp(name, "use-after-free")) run_beside(reader, releaser, calloc(1, sizeof(Slot)));
  if (!strcmp(name, "correct")) run_beside(notifier, silent, NULL);
  if (!strcmp(name, "lost-update") || !strcmp(name, "long-trace")) {
    void* (*body)(void*) = name[2] == 's' ? adder : sampler;
    run_beside(body, body, NULL);
    printf("total is %d\n", total);
    assert(total == 2);
  }
  return 0;
}
