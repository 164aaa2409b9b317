// Spinning and polling, with no annotation.
#include <assert.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static atomic_bool flag;
static int data;

static void do_nothing(void) {}

static void publish(void) {
  data = 1;
  atomic_store_explicit(&flag, true, memory_order_release);
}

static bool published(void) { return atomic_load_explicit(&flag, memory_order_acquire); }

static void spin(void) {
  while (!published()) {
  }
  assert(data == 1);
}

static void spin_with_yield(void) {
  while (!published()) sched_yield();
  assert(data == 1);
}

static void poll_with_sleep(void) {
  while (!published()) usleep(1000);
  assert(data == 1);
}

static void poll_with_back_off(void) {
  for (unsigned pause = 1; !published(); pause = pause < 64 ? 2 * pause : pause) usleep(pause);
  assert(data == 1);
}

CASE(bare_spin, "verified") { run_both(spin, publish); }
CASE(yielding_spin, "verified") { run_both(spin_with_yield, publish); }
CASE(sleeping_poll, "verified") { run_both(poll_with_sleep, publish); }
CASE(poll_that_backs_off, "verified") { run_both(poll_with_back_off, publish); }
CASE(spin_for_ever, "livelock") { run_both(spin, do_nothing); }
CASE(poll_for_ever, "livelock") { run_both(poll_with_sleep, poll_with_back_off); }

CASE(two_spinners, "verified") {
  const pthread_t publisher = spawn(publish);
  run_both(spin, spin_with_yield);
  join(publisher);
}

static void count_the_spins(void) {
  long spins = 0;
  while (!published()) spins++;
  data += spins > 0;
}

// The count makes every round a new state, so there is no end to the search, and no bug.
LARGE_CASE(spin_that_counts) { run_both(count_the_spins, publish); }

static void give_up_after_fifty_tries(void) {
  for (int tries = 0; !published(); tries++) assert(tries < 50);
}

CASE(bounded_spin_can_run_out, "assertion") { run_both(give_up_after_fifty_tries, publish); }

CASE(long_loop_that_ends, "verified") {
  for (int i = 0; i < 5000; i++) assert(!published());
}

static void poll_until_a_deadline(void) {
  const time_t deadline = time(NULL) + 3;
  while (!published() && time(NULL) < deadline) sleep(1);
}

CASE(poll_that_gives_up, "verified") { run_both(poll_until_a_deadline, do_nothing); }

CASE(busy_wait_on_the_clock, "@(verified|no-bug-found*)") {
  const time_t deadline = time(NULL) + 2;
  while (time(NULL) < deadline) {
  }
}

static atomic_flag taken = ATOMIC_FLAG_INIT;

static void take_spin_lock(void) {
  while (atomic_flag_test_and_set_explicit(&taken, memory_order_acquire)) {
  }
}

static void increment_spin_locked(void) {
  take_spin_lock();
  data++;
  atomic_flag_clear_explicit(&taken, memory_order_release);
}

CASE(spin_lock_for_three, "verified") {
  const pthread_t third = spawn(increment_spin_locked);
  run_both(increment_spin_locked, increment_spin_locked);
  join(third);
  assert(data == 3);
}

CASE(spin_lock_never_released, "livelock") { run_both(take_spin_lock, increment_spin_locked); }

static void increment_with_a_ticket(void) {
  static atomic_uint next;
  static atomic_uint serving;
  const unsigned ticket = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed);
  while (atomic_load_explicit(&serving, memory_order_acquire) != ticket) sched_yield();
  data++;
  atomic_store_explicit(&serving, ticket + 1, memory_order_release);
}

CASE(ticket_lock, "verified") { run_both(increment_with_a_ticket, increment_with_a_ticket); }

static pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void poll_under_the_mutex(void) {
  for (int seen = 0; seen == 0;) {
    pthread_mutex_lock(&mutexes[0]);
    seen = data;
    pthread_mutex_unlock(&mutexes[0]);
  }
}

static void write_under_the_mutex(void) {
  pthread_mutex_lock(&mutexes[0]);
  data = 1;
  pthread_mutex_unlock(&mutexes[0]);
}

static void poll_holding_the_mutex(void) {
  pthread_mutex_lock(&mutexes[0]);
  while (data == 0) usleep(10);
  pthread_mutex_unlock(&mutexes[0]);
}

CASE(poll_that_lets_go, "verified") { run_both(poll_under_the_mutex, write_under_the_mutex); }
CASE(poll_that_holds_on, "livelock") { run_both(poll_holding_the_mutex, write_under_the_mutex); }
CASE(two_pollers_for_ever, "livelock") { run_both(poll_under_the_mutex, poll_under_the_mutex); }

static void lock_both_or_back_off(int first) {
  for (bool done = false; !done;) {
    pthread_mutex_lock(&mutexes[first]);
    done = pthread_mutex_trylock(&mutexes[!first]) == 0;
    if (done) {
      data++;
      pthread_mutex_unlock(&mutexes[!first]);
    }
    pthread_mutex_unlock(&mutexes[first]);
  }
}

static void lock_left_first(void) { lock_both_or_back_off(0); }
static void lock_right_first(void) { lock_both_or_back_off(1); }

// The two can collide any number of times, but can always get out.
CASE(polite_lockers, "verified") { run_both(lock_left_first, lock_right_first); }

static atomic_int beat;

static void beat_until_published(void) {
  while (!flag) beat = !beat;
}

static void set_flag(void) { flag = true; }

CASE(loop_that_writes, "verified") { run_both(beat_until_published, set_flag); }
CASE(loop_that_writes_for_ever, "livelock") { run_both(beat_until_published, do_nothing); }
CASE(main_returns_past_a_spinner, "verified") { pthread_detach(spawn(poll_with_sleep)); }

static void expect_no_flag(void) { assert(!flag); }

static void set_flag_then_spin(void) {
  flag = true;
  while (beat == 0) {
  }
}

CASE(spinner_starves_no_other_thread, "assertion") {
  pthread_detach(spawn(set_flag_then_spin));
  join(spawn(expect_no_flag));
}

static volatile bool volatile_flag;

static void spin_on_volatile(void) {
  while (!volatile_flag) {
  }
}

static void set_volatile(void) { volatile_flag = true; }

static void publish_by_volatile(void) {
  data = 1;
  volatile_flag = true;
}

static void read_after_volatile(void) {
  spin_on_volatile();
  assert(data == 1);
}

CASE(volatile_spin, "verified") { run_both(spin_on_volatile, set_volatile); }
CASE(volatile_spin_for_ever, "livelock") { run_both(spin_on_volatile, do_nothing); }
CASE(volatile_flag_publishes_nothing, "data-race") {
  run_both(read_after_volatile, publish_by_volatile);
}

static volatile int volatile_counter;
static void increment_volatile(void) { volatile_counter++; }

CASE(volatile_is_no_counter, "@(assertion|data-race)") {
  run_both(increment_volatile, increment_volatile);
  assert(volatile_counter == 2);
}

static void poll_a_plain_flag(void) {
  while (data == 0) usleep(10);
}

CASE(main_spins_on_a_plain_flag, "data-race") {
  const pthread_t publisher = spawn(publish);
  while (data == 0) continue;
  join(publisher);
}

CASE(poll_on_a_plain_flag, "data-race") { run_both(poll_a_plain_flag, publish); }

static int* handed_over;

static void use_and_free(void) {
  atomic_store(&flag, true);
  assert(*handed_over == 7);
  free(handed_over);
  atomic_store(&flag, false);
}

// The loop's block is handed out again, so the heap ends below where it once did.
CASE(poll_that_allocates_beside_a_large_heap, "verified") {
  void* large = calloc(1, 1 << 16);
  for (int round = 0; round < 20; ++round) {
    free(malloc(8192));
    data = atomic_load(&flag);
  }
  handed_over = malloc(sizeof *handed_over);
  *handed_over = 7;
  const pthread_t user = spawn(use_and_free);
  atomic_store(&flag, true);
  join(user);
  free(large);
}
