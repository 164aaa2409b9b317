// POSIX mutexes, read-write locks, spin locks, barriers and once.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "../case.h"
#include "spawn.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other_mutex = PTHREAD_MUTEX_INITIALIZER;
static int counter;

static void increment(void) { counter++; }

static void increment_locked(void) {
  pthread_mutex_lock(&mutex);
  counter++;
  pthread_mutex_unlock(&mutex);
}

static void increment_in_two_sections(void) {
  pthread_mutex_lock(&mutex);
  const int seen = counter;
  pthread_mutex_unlock(&mutex);
  pthread_mutex_lock(&mutex);
  counter = seen + 1;
  pthread_mutex_unlock(&mutex);
}

static void expect_two(Body* first, Body* second) {
  run_both(first, second);
  assert(counter == 2);
}

CASE(guarded_counter, "verified") { expect_two(increment_locked, increment_locked); }
CASE(unguarded_counter, "data-race") { run_both(increment, increment); }
CASE(one_side_forgets_the_lock, "data-race") { run_both(increment_locked, increment); }
CASE(lost_update, "assertion") { expect_two(increment_in_two_sections, increment_locked); }

static void lock_forwards(void) {
  pthread_mutex_lock(&other_mutex);
  increment_locked();
  pthread_mutex_unlock(&other_mutex);
}

static void lock_backwards(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&other_mutex);
  pthread_mutex_unlock(&other_mutex);
  pthread_mutex_unlock(&mutex);
}

CASE(opposite_lock_orders, "deadlock") { run_both(lock_forwards, lock_backwards); }

CASE(opposite_lock_orders_in_turn, "verified") {
  join(spawn(lock_forwards));
  join(spawn(lock_backwards));
}

static void lock_only(void) { pthread_mutex_lock(&mutex); }
static void unlock_only(void) { pthread_mutex_unlock(&mutex); }

CASE(returns_holding_the_lock, "@(deadlock|misuse)") { run_both(lock_only, increment_locked); }
CASE(unlocks_a_free_mutex, "misuse") { unlock_only(); }

CASE(locks_twice, "@(deadlock|misuse)") {
  lock_only();
  lock_only();
}

CASE(unlocks_for_another_thread, "misuse") {
  lock_only();
  join(spawn(unlock_only));
}

static void make_mutex(int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutex_init(&mutex, &attributes);
  pthread_mutexattr_destroy(&attributes);
}

static void increment_after_inner_unlock(void) {
  lock_only();
  lock_only();
  unlock_only();
  counter++;
  unlock_only();
}

CASE(recursive_mutex, "verified") {
  make_mutex(PTHREAD_MUTEX_RECURSIVE);
  expect_two(increment_after_inner_unlock, increment_after_inner_unlock);
}

CASE(error_checking_mutex, "verified") {
  make_mutex(PTHREAD_MUTEX_ERRORCHECK);
  assert(pthread_mutex_unlock(&mutex) == EPERM);
  assert(pthread_mutex_lock(&mutex) == 0);
  assert(pthread_mutex_lock(&mutex) == EDEADLK);
  assert(pthread_mutex_trylock(&mutex) == EBUSY);
  assert(pthread_mutex_unlock(&mutex) == 0);
}

CASE(mutex_made_again_in_the_same_place, "verified") {
  for (int round = 1; round <= 2; round++) {
    pthread_mutex_init(&mutex, NULL);
    run_both(increment_locked, increment_locked);
    assert(pthread_mutex_destroy(&mutex) == 0);
  }
  assert(counter == 4);
}

CASE(locks_a_destroyed_mutex, "misuse") {
  pthread_mutex_destroy(&mutex);
  join(spawn(increment_locked));
}

static void expect_try_lock_to_succeed(void) {
  assert(pthread_mutex_trylock(&mutex) == 0);
  unlock_only();
}

CASE(try_lock_can_fail, "assertion") { run_both(increment_locked, expect_try_lock_to_succeed); }

static void expect_timed_lock_to_succeed(void) {
  const struct timespec deadline = soon(CLOCK_REALTIME);
  assert(pthread_mutex_timedlock(&mutex, &deadline) == 0);
  unlock_only();
}

CASE(timed_lock_can_time_out, "assertion") {
  run_both(increment_locked, expect_timed_lock_to_succeed);
}

CASE(timed_lock_takes_a_free_mutex, "verified") { expect_timed_lock_to_succeed(); }

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

static void write_table(void) {
  pthread_rwlock_wrlock(&table_lock);
  counter++;
  pthread_rwlock_unlock(&table_lock);
}

static void read_table(void) {
  pthread_rwlock_rdlock(&table_lock);
  assert(counter <= 1);
  pthread_rwlock_unlock(&table_lock);
}

static void write_under_read_lock(void) {
  pthread_rwlock_rdlock(&table_lock);
  counter++;
  pthread_rwlock_unlock(&table_lock);
}

static void expect_try_write_to_succeed(void) {
  assert(pthread_rwlock_trywrlock(&table_lock) == 0);
  pthread_rwlock_unlock(&table_lock);
}

CASE(readers_and_a_writer, "verified") {
  const pthread_t writer = spawn(write_table);
  run_both(read_table, read_table);
  join(writer);
}

CASE(writes_under_a_read_lock, "data-race") { run_both(write_under_read_lock, read_table); }
CASE(reader_blocks_try_write, "assertion") { run_both(read_table, expect_try_write_to_succeed); }

CASE(upgrades_a_read_lock, "@(deadlock|misuse)") {
  pthread_rwlock_rdlock(&table_lock);
  write_table();
}

static pthread_spinlock_t spin_lock;

static void increment_spin_locked(void) {
  pthread_spin_lock(&spin_lock);
  counter++;
  pthread_spin_unlock(&spin_lock);
}

CASE(posix_spin_lock, "verified") {
  pthread_spin_init(&spin_lock, PTHREAD_PROCESS_PRIVATE);
  expect_two(increment_spin_locked, increment_spin_locked);
}

static pthread_barrier_t barrier;

static void take_turns_at_the_barrier(void) {
  for (int round = 1; round <= 2; round++) {
    if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) counter++;
    pthread_barrier_wait(&barrier);
    assert(counter == round);
  }
}

static void meet_then_increment(void) {
  pthread_barrier_wait(&barrier);
  counter++;
}

CASE(barrier_in_rounds, "verified") {
  pthread_barrier_init(&barrier, NULL, 2);
  expect_two(take_turns_at_the_barrier, take_turns_at_the_barrier);
}

CASE(barrier_orders_nothing_after_it, "data-race") {
  pthread_barrier_init(&barrier, NULL, 2);
  run_both(meet_then_increment, meet_then_increment);
}

CASE(barrier_one_short, "deadlock") {
  pthread_barrier_init(&barrier, NULL, 3);
  run_both(meet_then_increment, meet_then_increment);
}

static void initialise_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, increment);
  assert(counter == 1);
}

CASE(once, "verified") { run_both(initialise_once, initialise_once); }

// POSIX lets the last user destroy and free a mutex as soon as it has unlocked it.
static struct Counted {
  pthread_mutex_t mutex;
  int users;
} * counted;

static void release_counted(void) {
  pthread_mutex_lock(&counted->mutex);
  const int left = --counted->users;
  pthread_mutex_unlock(&counted->mutex);
  if (left > 0) return;
  pthread_mutex_destroy(&counted->mutex);
  free(counted);
}

static void share_counted(int users) {
  counted = malloc(sizeof *counted);
  pthread_mutex_init(&counted->mutex, NULL);
  counted->users = users;
  run_both(release_counted, release_counted);
}

CASE(last_user_frees_the_mutex, "verified") { share_counted(2); }
CASE(first_user_frees_the_mutex, "@(use-after-free|misuse|data-race)") { share_counted(1); }

CASE(attributes_are_never_initialised, "uninitialised") {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
}
