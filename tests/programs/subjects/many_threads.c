// Programs that start more threads than there are slots.
#include <assert.h>
#include <semaphore.h>

#include "../case.h"
#include "spawn.h"

static int count;
static _Thread_local int own = 7;

static void count_once(void) {
  assert(own++ == 7);
  ++count;
}

static void start_and_join_in_turn(int threads) {
  for (int i = 0; i < threads; ++i) join(spawn(count_once));
}

LARGE_CASE(each_starts_afresh) {
  start_and_join_in_turn(260);
  assert(count == 260);
}

CASE(race_after_many, "data-race") {
  start_and_join_in_turn(1100);
  run_both(count_once, count_once);
}

static sem_t done;

static void post(void) { sem_post(&done); }

// No slot can be taken again while all are in use, so nothing spoils the proof.
#if defined(__x86_64__)
enum { all_at_once = 300 };
#else
enum { all_at_once = 255 };
#endif
static void check_own(void) { assert(own++ == 7); }

CASE(many_at_once, "verified") {
  pthread_t threads[all_at_once];
  for (int i = 0; i < all_at_once; ++i) threads[i] = spawn(check_own);
  for (int i = 0; i < all_at_once; ++i) join(threads[i]);
}

CASE(failure_after_many_detached, "assertion") {
  sem_init(&done, 0, 0);
  for (int i = 0; i < 1100; ++i) {
    pthread_detach(spawn(post));
    sem_wait(&done);
  }
  assert(sem_trywait(&done) == 0);
}
