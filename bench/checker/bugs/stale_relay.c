// A message passes down a line of THREADS threads, none of which waits for it. One link is relaxed,
// so the last thread can see the message and stale data: but only if all run in order.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int data;
static atomic_int flags[THREADS + 1];

static void* relay(void* place) {
  const long index = (long)place;
  if (!atomic_load_explicit(&flags[index], memory_order_acquire)) return NULL;
  if (index == THREADS - 1) assert(atomic_load_explicit(&data, memory_order_relaxed) == 1);
  if (index == THREADS / 2) {
    atomic_store_explicit(&flags[index + 1], 1, memory_order_relaxed);
  } else {
    atomic_store_explicit(&flags[index + 1], 1, memory_order_release);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, relay, (void*)i);
  atomic_store_explicit(&data, 1, memory_order_relaxed);
  atomic_store_explicit(&flags[0], 1, memory_order_release);
  for (long i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
