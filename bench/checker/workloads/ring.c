// Vyukov's bounded ring, with weak orders. Two producers each add OPS items, and two consumers each
// try OPS times to take one. Main then takes what is left.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { capacity = 2 * OPS, no_position = -1 };

static struct Slot {
  atomic_int stamp;
  int item;
} slots[capacity];
static atomic_int tail;
static atomic_int head;
static int deliveries[capacity];

// A slot is ready when its stamp is `ahead` more than the position.
static int reserve(atomic_int* end, int ahead) {
  int position = atomic_load_explicit(end, memory_order_relaxed);
  for (;;) {
    const int stamp = atomic_load_explicit(&slots[position % capacity].stamp, memory_order_acquire);
    if (stamp < position + ahead) return no_position;
    if (stamp > position + ahead) {
      position = atomic_load_explicit(end, memory_order_relaxed);
    } else if (atomic_compare_exchange_strong_explicit(
                   end, &position, position + 1, memory_order_relaxed, memory_order_relaxed)) {
      return position;
    }
  }
}

static void add(int item) {
  const int position = reserve(&tail, 0);
  assert(position != no_position);
  struct Slot* slot = &slots[position % capacity];
  slot->item = item;
  atomic_store_explicit(&slot->stamp, position + 1, memory_order_release);
}

static bool try_deliver(void) {
  const int position = reserve(&head, 1);
  if (position == no_position) return false;
  struct Slot* slot = &slots[position % capacity];
  const int item = slot->item;
  atomic_store_explicit(&slot->stamp, position + capacity, memory_order_release);
  deliveries[item]++;
  return true;
}

static void* producer(void* index) {
  for (int i = 0; i < OPS; i++) add((int)(long)index * OPS + i);
  return NULL;
}

static void* consumer(void* unused) {
  for (int i = 0; i < OPS; i++) try_deliver();
  return unused;
}

int main(void) {
  for (int i = 0; i < capacity; i++) atomic_init(&slots[i].stamp, i);
  pthread_t threads[4];
  for (long i = 0; i < 4; i++) {
    pthread_create(&threads[i], NULL, i < 2 ? producer : consumer, (void*)i);
  }
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  while (try_deliver()) {
  }
  for (int item = 0; item < capacity; item++) assert(deliveries[item] == 1);
  return 0;
}
