// Two threads add one to a total, and one addition can be lost.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int total;

static void* adder(void* unused) {
  const int seen = total;
  total = seen + 1;
  return unused;
}

int main(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, adder, NULL);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  assert(total == 2);
}
