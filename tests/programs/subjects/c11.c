// <threads.h>, <stdatomic.h> and the __sync builtins.
#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <threads.h>
#include <time.h>

#include "../case.h"
#include "spawn.h"

static mtx_t mutex;
static cnd_t changed;
static int counter;

static int count_and_signal(void* unused) {
  (void)unused;
  mtx_lock(&mutex);
  counter++;
  mtx_unlock(&mutex);
  cnd_signal(&changed);
  thrd_exit(42);
}

static void await_the_count(bool in_a_loop) {
  thrd_t thread;
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  assert(thrd_create(&thread, count_and_signal, NULL) == thrd_success);
  mtx_lock(&mutex);
  if (!in_a_loop) cnd_wait(&changed, &mutex);
  while (counter == 0) cnd_wait(&changed, &mutex);
  mtx_unlock(&mutex);
  int result = 0;
  thrd_join(thread, &result);
  assert(result == 42);
  cnd_destroy(&changed);
  mtx_destroy(&mutex);
}

CASE(standard_threads, "verified") { await_the_count(true); }
CASE(standard_threads_lose_a_signal, "deadlock") { await_the_count(false); }

CASE(standard_return_codes, "verified") {
  mtx_init(&mutex, mtx_timed | mtx_recursive);
  cnd_init(&changed);
  assert(mtx_lock(&mutex) == thrd_success && mtx_trylock(&mutex) == thrd_success);
  mtx_unlock(&mutex);
  struct timespec deadline;
  timespec_get(&deadline, TIME_UTC);
  deadline.tv_sec += 100;
  while (cnd_timedwait(&changed, &mutex, &deadline) != thrd_timedout) {
  }
  mtx_unlock(&mutex);
  assert(thrd_sleep(&(struct timespec){.tv_sec = 100}, NULL) == 0);
  thrd_yield();
}

static tss_t storage;
static atomic_int destroyed;

static void count_destruction(void* unused) {
  (void)unused;
  destroyed++;
}

static void create_storage(void) { tss_create(&storage, count_destruction); }

static void use_storage(void) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, create_storage);
  assert(tss_get(storage) == NULL);
  tss_set(storage, &counter);
}

CASE(once_and_specific_storage, "verified") {
  run_both(use_storage, use_storage);
  assert(destroyed == 2);
}

static atomic_int total;

static void add_atomically(void) { total += 1; }
static void load_then_store(void) { total = total + 1; }

static void add_with_weak_cas(void) {
  int seen = atomic_load_explicit(&total, memory_order_relaxed);
  while (!atomic_compare_exchange_weak_explicit(&total, &seen, seen + 1, memory_order_relaxed,
                                                memory_order_relaxed)) {
  }
}

static void expect_total_of_two(Body* body) {
  run_both(body, body);
  assert(total == 2);
}

CASE(atomic_increment, "verified") { expect_total_of_two(add_atomically); }
CASE(increment_in_two_steps, "assertion") { expect_total_of_two(load_then_store); }
CASE(weak_cas_in_a_loop, "verified") { expect_total_of_two(add_with_weak_cas); }

CASE(weak_cas_without_a_loop, "assertion") {
  int expected = 0;
  assert(atomic_compare_exchange_weak(&total, &expected, 1));
}

CASE(strong_cas_without_a_loop, "verified") {
  int expected = 0;
  assert(atomic_compare_exchange_strong(&total, &expected, 1));
}

static struct {
  _Atomic uint8_t byte;
  _Atomic uint8_t next_byte;
  _Atomic int16_t half;
  _Atomic uint32_t word;
  _Atomic uint64_t wide;
  _Atomic double real;
} sizes = {.byte = 255, .next_byte = 3, .word = 0xff, .wide = UINT32_MAX};

static void update_every_size(void) {
  atomic_fetch_add_explicit(&sizes.byte, 1, memory_order_relaxed);
  atomic_fetch_sub_explicit(&sizes.half, 1, memory_order_relaxed);
  atomic_fetch_xor_explicit(&sizes.word, 0x0f, memory_order_relaxed);
  sizes.wide += 1;
  sizes.real += 0.5;
}

CASE(every_size_wraps_as_it_should, "verified") {
  run_both(update_every_size, update_every_size);
  assert(sizes.byte == 1 && sizes.next_byte == 3 && sizes.half == -2 && sizes.word == 0xff);
  assert(sizes.wide == UINT32_MAX + 2ULL && sizes.real == 1.0);
}

static void add_with_sync(void) { __sync_fetch_and_add(&counter, 1); }
static void read_plainly(void) { assert(counter <= 2); }

static void add_under_sync_lock(void) {
  static int locked;
  while (__sync_lock_test_and_set(&locked, 1)) {
  }
  counter++;
  __sync_lock_release(&locked);
}

CASE(sync_counter_read_after_the_join, "verified") {
  counter = 10;
  run_both(add_with_sync, add_with_sync);
  assert(counter == 12);
  counter = 0;
  join(spawn(add_with_sync));
  assert(__sync_bool_compare_and_swap(&counter, 1, 5) && counter == 5);
}

CASE(sync_counter_read_plainly, "data-race") { run_both(add_with_sync, read_plainly); }
CASE(sync_spin_lock, "verified") { run_both(add_under_sync_lock, add_under_sync_lock); }

static atomic_int flags[2];
static atomic_int turn;
static memory_order store_order;

static void peterson(int self) {
  atomic_store_explicit(&flags[self], 1, store_order);
  atomic_store_explicit(&turn, !self, store_order);
  while (flags[!self] && turn != self) {
  }
  counter++;
  atomic_store_explicit(&flags[self], 0, store_order);
}

static void peterson_0(void) { peterson(0); }
static void peterson_1(void) { peterson(1); }

CASE(peterson_seq_cst, "verified") {
  store_order = memory_order_seq_cst;
  run_both(peterson_0, peterson_1);
}

CASE(peterson_release, "data-race") {
  store_order = memory_order_release;
  run_both(peterson_0, peterson_1);
}

static void publish_with_a_signal_fence(void) {
  counter = 1;
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store_explicit(&total, 1, memory_order_relaxed);
}

static void read_if_published(void) {
  if (total) read_plainly();
}

CASE(signal_fence_orders_no_threads, "data-race") {
  run_both(publish_with_a_signal_fence, read_if_published);
}

// The only weak access is on a path that few schedules take.
static void publish_weakly_if_late(void) {
  counter = 1;
  if (turn == 3) {
    atomic_store_explicit(&total, 1, memory_order_relaxed);
  } else {
    total = 1;
  }
}

static void count_then_read(void) {
  for (int i = 1; i <= 5; i++) turn = i;
  read_if_published();
}

CASE(weak_order_on_a_rare_path, "data-race") { run_both(publish_weakly_if_late, count_then_read); }
