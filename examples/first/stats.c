// A race on a statistic, which one may choose to live with, and a ticket that is issued twice.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static int hits;
static atomic_int next_ticket;

static void count_hit(void) { hits++; }

static void* visitor(void* ticket) {
  count_hit();
  *(int*)ticket = next_ticket;
  next_ticket++;
  return NULL;
}

int main(void) {
  pthread_t threads[2];
  int tickets[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, visitor, &tickets[i]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  assert(tickets[0] != tickets[1]);
}
