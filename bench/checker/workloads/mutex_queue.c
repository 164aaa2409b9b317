// Main adds ITEMS items to a queue under one mutex while CONSUMERS threads each empty it once.
// Main then takes what is left.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

enum { no_item = -1 };

static pthread_mutex_t mutex;
static int items[ITEMS];
static int added;
static int taken;
static int deliveries[ITEMS];

static void add(int item) {
  pthread_mutex_lock(&mutex);
  items[added++] = item;
  pthread_mutex_unlock(&mutex);
}

static int try_take(void) {
  pthread_mutex_lock(&mutex);
  const int item = taken == added ? no_item : items[taken++];
  pthread_mutex_unlock(&mutex);
  return item;
}

static void* drain(void* unused) {
  for (int item = try_take(); item != no_item; item = try_take()) deliveries[item]++;
  return unused;
}

int main(void) {
  pthread_mutex_init(&mutex, NULL);
  pthread_t consumers[CONSUMERS];
  for (int i = 0; i < CONSUMERS; i++) pthread_create(&consumers[i], NULL, drain, NULL);
  for (int item = 0; item < ITEMS; item++) add(item);
  for (int i = 0; i < CONSUMERS; i++) pthread_join(consumers[i], NULL);
  drain(NULL);
  for (int item = 0; item < ITEMS; item++) assert(deliveries[item] == 1);
  return 0;
}
