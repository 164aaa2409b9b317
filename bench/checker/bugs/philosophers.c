// Deadlocks only if every one of THREADS philosophers holds a left fork at the same moment.
#include <pthread.h>

static pthread_mutex_t forks[THREADS];

static void* dine(void* place) {
  pthread_mutex_t* left = &forks[(long)place];
  pthread_mutex_t* right = &forks[((long)place + 1) % THREADS];
  pthread_mutex_lock(left);
  pthread_mutex_lock(right);
  pthread_mutex_unlock(right);
  pthread_mutex_unlock(left);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_mutex_init(&forks[i], NULL);
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, dine, (void*)i);
  for (long i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
