// A counter is briefly wrong once in its 200 updates. One of THREADS threads checks it, once.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { updates = 200, faulty_update = 150 };

static atomic_int level;

static void* raise_level(void* unused) {
  for (int i = 0; i < updates; i++) level = i == faulty_update ? -1 : i;
  return unused;
}

static void* check_level(void* unused) {
  assert(level >= 0);
  return unused;
}

static void* watch_level(void* unused) {
  for (int i = 0; i < 3 && level < updates; i++) {
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  pthread_create(&threads[0], NULL, raise_level, NULL);
  pthread_create(&threads[1], NULL, check_level, NULL);
  for (int i = 2; i < THREADS; i++) pthread_create(&threads[i], NULL, watch_level, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
