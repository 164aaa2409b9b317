// THREADS threads each set two fields to the same values. One reader fails if it runs after the
// first field's first write and before any write of the second.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int width;
static atomic_int height;

static void* initialise(void* unused) {
  width = 640;
  height = 480;
  return unused;
}

static void* use(void* unused) {
  if (width != 0) assert(height != 0);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    pthread_create(&threads[i], NULL, i == THREADS - 1 ? use : initialise, NULL);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
