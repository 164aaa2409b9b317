// A long execution with many atomics stops keeping their old stores.
#include <assert.h>
#include <stdatomic.h>

#include "subjects/spawn.h"

enum { count = 4000 };
static atomic_int values[count];
static atomic_int is_done;

static void store_to_each(void) {
  for (int at = 0; at < count; at++) {
    for (int value = 1; value <= 4; value++)
      atomic_store_explicit(&values[at], value, memory_order_relaxed);
  }
  atomic_store_explicit(&is_done, 1, memory_order_relaxed);
}

static void load_each(void) {
  while (!atomic_load_explicit(&is_done, memory_order_relaxed)) sched_yield();
  for (int at = 0; at < count; at++)
    assert(atomic_load_explicit(&values[at], memory_order_relaxed) <= 4u);
}

int main(void) { run_both(store_to_each, load_each); }
