// THREADS threads each take TURNS turns under one mutex. The outcome is the order of the turns, so
// a complete search has a known number of outcomes. The order BAD_ORDER, if given, is a bug.
#include <assert.h>
#include <lifeguard/checker.h>
#include <pthread.h>
#include <string.h>

#ifndef BAD_ORDER
#define BAD_ORDER ""
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char order[THREADS * TURNS + 1];
static int turns_taken;

static void* take_turns(void* letter) {
  for (int turn = 0; turn < TURNS; turn++) {
    pthread_mutex_lock(&mutex);
    order[turns_taken++] = *(const char*)letter;
    pthread_mutex_unlock(&mutex);
  }
  return NULL;
}

int main(void) {
  static char letters[] = "abcdefgh";
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, take_turns, &letters[i]);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert(strcmp(order, BAD_ORDER) != 0);
  lifeguard_outcome(order);
}
