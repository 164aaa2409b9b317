// A read that was once a detour is not tried again. In each of these, that would hide the bug.
#include <assert.h>
#include <lifeguard/checker.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "../case.h"
#include "spawn.h"

static atomic_int word;
static atomic_int noise;

static int load(atomic_int* from) { return atomic_load_explicit(from, memory_order_acquire); }
static void store(atomic_int* to, int value) {
  atomic_store_explicit(to, value, memory_order_release);
}

static int claim(int with) {
  int unclaimed = 0;
  return atomic_compare_exchange_strong_explicit(&word, &unclaimed, with, memory_order_acq_rel,
                                                 memory_order_acquire);
}
static void claim_at_once(void) { claim(1); }
static void expect_to_lose(void) {
  while (load(&word) == 0) assert(!claim(2));
}
CASE(test_before_swap_can_win, "assertion") { run_both(claim_at_once, expect_to_lose); }

static pthread_key_t key;
__attribute__((noinline)) static void choose_awaited(void) {
  pthread_setspecific(key, lifeguard_choose(2) == 0 ? &key : NULL);
}
static void await_by_key(void) {
  choose_awaited();
  store(&noise, 0);
  while (load(&word) != (pthread_getspecific(key) != NULL ? 1 : 2)) continue;
  assert(pthread_getspecific(key) != NULL);
}
static void store_two_then_one(void) {
  store(&word, 2);
  store(&word, 1);
}
CASE(loop_depends_on_a_hook, "assertion") {
  pthread_key_create(&key, NULL);
  spawn(await_by_key);
  join(spawn(store_two_then_one));
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int is_locked;
static int guarded = 1;
__attribute__((noinline)) static void maybe_lock(void) {
  is_locked = lifeguard_choose(2) == 0;
  if (is_locked) pthread_mutex_lock(&mutex);
}
static void spin_and_read(void) {
  maybe_lock();
  store(&noise, 0);
  while (load(&word) == 0) assert(guarded != 7);
  if (is_locked) pthread_mutex_unlock(&mutex);
}
static void release_and_write(void) {
  store(&word, 1);
  pthread_mutex_lock(&mutex);
  guarded = 0;
  pthread_mutex_unlock(&mutex);
}
CASE(loop_runs_with_and_without_a_lock, "data-race") { run_both(spin_and_read, release_and_write); }

static atomic_int* block;
__attribute__((noinline)) static void maybe_free(void) {
  if (lifeguard_choose(2) != 0) free(block);
}
static void spin_on_block(void) {
  maybe_free();
  store(&noise, 0);
  while (load(block) == 0) continue;
}
CASE(loop_reads_a_freed_block, "use-after-free") {
  block = calloc(1, sizeof *block);
  spawn(spin_on_block);
  load(&noise);
}

// A block that is written only before it is published needs no record of its reads. Here a round
// of the loop is the only read, and it does race.
static _Atomic(int*) published;
static void publish(memory_order order) {
  int* made = malloc(sizeof *made);
  *made = 1;
  atomic_store_explicit(&published, made, order);
}
static void spin_and_peek(void) {
  const int* seen = atomic_load_explicit(&published, memory_order_acquire);
  while (seen != NULL && load(&word) == 0) assert(*seen != 7);
  atomic_store_explicit(&noise, 1, memory_order_relaxed);
}
static void publish_in_order(void) {
  publish(memory_order_release);
  store(&word, 1);
}
CASE(round_reads_a_block_written_once, "verified") { run_both(publish_in_order, spin_and_peek); }

static void publish_in_no_order(void) {
  publish(memory_order_relaxed);
  store(&word, 1);
}
CASE(round_races_with_initialising, "data-race") { run_both(publish_in_no_order, spin_and_peek); }

static void publish_and_rewrite(void) {
  publish_in_order();
  if (load(&noise) == 1) *atomic_load(&published) = 2;
}
CASE(round_races_with_a_later_write, "data-race") { run_both(publish_and_rewrite, spin_and_peek); }

static void publish_and_store(void) {
  publish_in_order();
  if (load(&noise) == 1) __atomic_store_n(atomic_load(&published), 2, __ATOMIC_RELAXED);
}
CASE(round_races_with_a_later_store, "data-race") { run_both(publish_and_store, spin_and_peek); }

static void publish_and_free(void) {
  publish_in_order();
  if (load(&noise) == 1) free(atomic_load(&published));
}
CASE(round_races_with_freeing, "data-race") { run_both(publish_and_free, spin_and_peek); }
