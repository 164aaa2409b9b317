// Many threads with few conflicts. A proof must cost little, and still miss none of them.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "../case.h"

enum { crowd = 64 };
static atomic_int slots[crowd];
static int cells[crowd];
static pthread_barrier_t meeting;

static void run_crowd(int count, void* (*body)(void*)) {
  pthread_t threads[crowd];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, body, &cells[i]);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static int number_of(void* cell) { return (int)((int*)cell - cells); }

static void* use_own_slot(void* cell) {
  for (int turn = 0; turn < 3; turn++) assert(slots[number_of(cell)]++ == turn);
  return NULL;
}
CASE(sharing_nothing, "verified") { run_crowd(crowd, use_own_slot); }

static void* peek_once(void* cell) {
  if (number_of(cell) == crowd - 2) assert(slots[crowd - 1] != 2);
  return use_own_slot(cell);
}
CASE(sharing_one_slot, "assertion") { run_crowd(crowd, peek_once); }

// Their arguments differ, but they never look.
static void* take_a_turn(void* cell) {
  (void)cell;
  const int mine = atomic_fetch_add_explicit(&slots[0], 1, memory_order_relaxed);
  while (atomic_load_explicit(&slots[1], memory_order_acquire) != mine) continue;
  atomic_store_explicit(&slots[1], mine + 1, memory_order_release);
  return NULL;
}
// Only on x86-64 does the checker know that, and so that the threads are interchangeable.
#if defined(__x86_64__)
enum { line_length = 12 };
#else
enum { line_length = 4 };
#endif
CASE(waiting_in_line, "verified") { run_crowd(line_length, take_a_turn); }

static void* read_neighbour(void* cell) {
  *(int*)cell = 1;
  pthread_barrier_wait(&meeting);
  assert(cells[(number_of(cell) + 1) % crowd] == 1);
  return NULL;
}
CASE(meeting_at_a_barrier, "verified") {
  pthread_barrier_init(&meeting, NULL, crowd);
  run_crowd(crowd, read_neighbour);
  pthread_barrier_destroy(&meeting);
}

static void* refuse_to_be_serial(void* cell) {
  const int is_serial = pthread_barrier_wait(&meeting) != 0;
  assert(!is_serial || number_of(cell) != 2);
  return NULL;
}
CASE(any_thread_may_be_serial, "assertion") {
  pthread_barrier_init(&meeting, NULL, 5);
  run_crowd(5, refuse_to_be_serial);
}

static void* ask_only_in_one(void* cell) {
  if (number_of(cell) == 2) {
    assert((pthread_barrier_wait(&meeting) != 0) == slots[0]);
  } else {
    pthread_barrier_wait(&meeting);
  }
  return NULL;
}
CASE(the_one_that_asks_may_be_serial, "assertion") {
  pthread_barrier_init(&meeting, NULL, 4);
  run_crowd(4, ask_only_in_one);
}
CASE(the_one_that_asks_need_not_be_serial, "assertion") {
  slots[0] = 1;
  pthread_barrier_init(&meeting, NULL, 4);
  run_crowd(4, ask_only_in_one);
}

static void* add_own_number(void* cell) {
  for (int turn = 0; turn < 3; turn++)
    atomic_fetch_add_explicit(&slots[0], number_of(cell), memory_order_relaxed);
  return NULL;
}
CASE(adding_to_a_statistic, "verified") {
  run_crowd(crowd, add_own_number);
  assert(slots[0] == 3 * crowd * (crowd - 1) / 2);
}

static void* add_or_peek(void* cell) {
  if (number_of(cell) == 0) assert(atomic_load_explicit(&slots[0], memory_order_relaxed) != 5);
  return add_own_number(cell);
}
CASE(peeking_at_a_statistic, "assertion") { run_crowd(4, add_or_peek); }

// Fails only if thread 0 meets thread 2 or 3.
static void* expect_partner(void* cell) {
  slots[number_of(cell)] = 1;
  pthread_barrier_wait(&meeting);
  assert(number_of(cell) != 0 || slots[1] == 1);
  return NULL;
}
CASE(pairs_form_in_any_way, "assertion") {
  pthread_barrier_init(&meeting, NULL, 2);
  run_crowd(4, expect_partner);
}

// A block that only its maker knows of keeps no history. That must end when it is published.
struct Node {
  atomic_int stage;
};
static _Atomic(struct Node*) published;

static void* publish_then_change(void* cell) {
  if (number_of(cell) == 0) {
    struct Node* node = malloc(sizeof *node);
    atomic_store_explicit(&node->stage, 1, memory_order_relaxed);
    atomic_store_explicit(&node->stage, 2, memory_order_relaxed);
    atomic_store_explicit(&published, node, memory_order_release);
    atomic_store_explicit(&node->stage, 3, memory_order_relaxed);
    atomic_store_explicit(&slots[0], 1, memory_order_relaxed);
    return NULL;
  }
  struct Node* node = atomic_load_explicit(&published, memory_order_acquire);
  if (node != NULL && atomic_load_explicit(&slots[0], memory_order_relaxed) == 1)
    assert(atomic_load_explicit(&node->stage, memory_order_relaxed) != slots[1]);
  return NULL;
}
CASE(stores_before_publishing_are_hidden, "verified") {
  slots[1] = 1;
  run_crowd(2, publish_then_change);
}
CASE(stores_after_publishing_may_be_missed, "assertion") {
  slots[1] = 2;
  run_crowd(2, publish_then_change);
}

// So long an execution stops keeping old stores, and must still fail and replay.
static void* count_through_many(void* cell) {
  static atomic_int many[4000];
  for (int turn = 0; turn < 12000; turn++) {
    atomic_fetch_add_explicit(&many[turn % 4000], 1, memory_order_acq_rel);
    atomic_store_explicit(&slots[number_of(cell)], turn, memory_order_relaxed);
  }
  assert(atomic_load(&many[3999]) < 6);
  return NULL;
}
CASE(long_run_over_many_atomics, "assertion") { run_crowd(2, count_through_many); }
