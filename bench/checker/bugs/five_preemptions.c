// Fails only if two threads alternate at five exact places, among much contended work.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { rounds = 3, work_between_rounds = 4 };

static atomic_int baton;
static atomic_int noise;

static void* runner(void* side) {
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < work_between_rounds; i++) noise++;
    int expected = 2 * round + (side != NULL);
    atomic_compare_exchange_strong(&baton, &expected, expected + 1);
  }
  assert(side != NULL || baton != 2 * rounds);
  return NULL;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, runner, &other);
  runner(NULL);
  pthread_join(other, NULL);
}
