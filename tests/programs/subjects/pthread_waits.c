// POSIX condition variables and semaphores, and the passing of time.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool ready;

static void set_ready(void) {
  pthread_mutex_lock(&mutex);
  ready = true;
  pthread_mutex_unlock(&mutex);
}

static void set_and_signal(void) {
  set_ready();
  pthread_cond_signal(&changed);
}

static void set_and_broadcast(void) {
  set_ready();
  pthread_cond_broadcast(&changed);
}

static void signal_and_set(void) {
  pthread_cond_signal(&changed);
  set_ready();
}

static void wait_in_a_loop(void) {
  pthread_mutex_lock(&mutex);
  while (!ready) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void wait_once(void) {
  pthread_mutex_lock(&mutex);
  if (!ready) pthread_cond_wait(&changed, &mutex);
  assert(ready);
  pthread_mutex_unlock(&mutex);
}

CASE(signal_after_the_change, "verified") { run_both(wait_in_a_loop, set_and_signal); }
CASE(signal_before_the_change, "deadlock") { run_both(wait_in_a_loop, signal_and_set); }
CASE(spurious_wake_up, "assertion") { run_both(wait_once, set_and_signal); }
CASE(spurious_wake_up_rescues_nothing, "deadlock") { run_both(wait_in_a_loop, set_ready); }
CASE(waits_without_the_mutex, "misuse") { pthread_cond_wait(&changed, &mutex); }

static void wake_two_waiters(Body* wake) {
  const pthread_t waker = spawn(wake);
  run_both(wait_in_a_loop, wait_in_a_loop);
  join(waker);
}

CASE(broadcast_wakes_both, "verified") { wake_two_waiters(set_and_broadcast); }
CASE(signal_wakes_one, "deadlock") { wake_two_waiters(set_and_signal); }

static atomic_bool stop;

static void wait_for_stop(void) {
  pthread_mutex_lock(&mutex);
  while (!stop) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void stop_without_the_mutex(void) {
  stop = true;
  pthread_cond_broadcast(&changed);
}

static void stop_and_touch_the_mutex(void) {
  stop = true;
  pthread_mutex_lock(&mutex);
  pthread_mutex_unlock(&mutex);
  pthread_cond_broadcast(&changed);
}

CASE(flag_set_outside_the_mutex, "deadlock") { run_both(wait_for_stop, stop_without_the_mutex); }
CASE(flag_set_before_the_mutex, "verified") { run_both(wait_for_stop, stop_and_touch_the_mutex); }

// A buffer of one item, whose producer and consumers share a condition variable.
static int items;
static int (*notify)(pthread_cond_t*);

static void change_items(int from, int to) {
  pthread_mutex_lock(&mutex);
  while (items != from) pthread_cond_wait(&changed, &mutex);
  items = to;
  notify(&changed);
  pthread_mutex_unlock(&mutex);
}

static void consume(void) { change_items(1, 0); }

static void feed_two_consumers(void) {
  const pthread_t consumers[] = {spawn(consume), spawn(consume)};
  for (int i = 0; i < 2; i++) change_items(0, 1);
  for (int i = 0; i < 2; i++) join(consumers[i]);
}

CASE(signal_wakes_the_wrong_side, "deadlock") {
  notify = pthread_cond_signal;
  feed_two_consumers();
}

CASE(broadcast_wakes_both_sides, "verified") {
  notify = pthread_cond_broadcast;
  feed_two_consumers();
}

static struct timespec in_seconds(clockid_t clock, int seconds) {
  struct timespec deadline;
  clock_gettime(clock, &deadline);
  deadline.tv_sec += seconds;
  return deadline;
}

static void expect_no_timeout(void) {
  const struct timespec deadline = soon(CLOCK_REALTIME);
  pthread_mutex_lock(&mutex);
  while (!ready) assert(pthread_cond_timedwait(&changed, &mutex, &deadline) == 0);
  pthread_mutex_unlock(&mutex);
}

static void poll_with_timeouts(void) {
  pthread_mutex_lock(&mutex);
  while (!ready) {
    const struct timespec deadline = in_seconds(CLOCK_REALTIME, 1);
    pthread_cond_timedwait(&changed, &mutex, &deadline);
  }
  pthread_mutex_unlock(&mutex);
}

CASE(timeout_can_come_first, "assertion") { run_both(expect_no_timeout, set_and_signal); }
CASE(timeouts_cover_a_lost_signal, "verified") { run_both(poll_with_timeouts, signal_and_set); }
CASE(timeouts_for_ever, "livelock") { poll_with_timeouts(); }

// Unless it times out, it hands the signal on.
static void give_up_without_looking(void) {
  const struct timespec deadline = soon(CLOCK_REALTIME);
  pthread_mutex_lock(&mutex);
  if (ready || pthread_cond_timedwait(&changed, &mutex, &deadline) == 0)
    pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

static void wait_for_ready(void) {
  pthread_mutex_lock(&mutex);
  while (!ready) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

CASE(timeout_consumes_a_signal, "deadlock") {
  spawn(set_and_signal);
  run_both(give_up_without_looking, wait_for_ready);
}

__attribute__((noinline)) static long microseconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec * 1000000 + now.tv_usec;
}

CASE(two_stamps_may_be_equal, "assertion") {
  const long first = microseconds();
  assert(microseconds() != first);
}

CASE(a_thread_takes_time, "verified") {
  const long start = microseconds();
  join(spawn(set_ready));
  assert(microseconds() > start);
}

// Each reading is for a deadline, and for a stopwatch too.
static void poll_for_three_seconds(void) {
  time_t first = 0;
  pthread_mutex_lock(&mutex);
  while (!ready) {
    const struct timespec deadline = soon(CLOCK_REALTIME);
    if (first == 0) first = deadline.tv_sec;
    assert(deadline.tv_sec - first < 3);
    pthread_cond_timedwait(&changed, &mutex, &deadline);
  }
  pthread_mutex_unlock(&mutex);
}
CASE(deadlines_add_up, "assertion") { run_both(poll_for_three_seconds, set_and_signal); }

static int bell;
static void ring(void) { eventfd_write(bell, 1); }
static void poll_with_a_stopwatch(void) {
  const long start = microseconds();
  while (poll(&(struct pollfd){bell, POLLIN}, 1, 10) == 0) assert(microseconds() - start < 100000);
}
CASE(timeouts_add_up, "assertion") {
  bell = eventfd(0, 0);
  run_both(poll_with_a_stopwatch, ring);
}

static void ring_twice_slowly(void) {
  for (int rings = 0; rings < 2; rings++) {
    sleep(2);
    ring();
  }
}
static void select_twice_in_three_seconds(void) {
  struct timeval patience = {3, 0};
  for (eventfd_t rings = 0, more = 0; rings < 2; rings += more) {
    fd_set bells;
    FD_ZERO(&bells);
    FD_SET(bell, &bells);
    assert(select(bell + 1, &bells, NULL, NULL, &patience) == 1);
    eventfd_read(bell, &more);
  }
}
CASE(select_uses_up_its_timeout, "assertion") {
  bell = eventfd(0, 0);
  run_both(select_twice_in_three_seconds, ring_twice_slowly);
}

CASE(coarse_clock_misses_a_short_sleep, "assertion") {
  const struct timespec start = in_seconds(CLOCK_MONOTONIC_COARSE, 0);
  usleep(100);
  assert(in_seconds(CLOCK_MONOTONIC_COARSE, 0).tv_nsec != start.tv_nsec);
}

CASE(timeout_means_the_deadline_passed, "verified") {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&changed, &attributes);
  const struct timespec deadline = in_seconds(CLOCK_MONOTONIC, 3600);
  pthread_mutex_lock(&mutex);
  while (pthread_cond_timedwait(&changed, &mutex, &deadline) != ETIMEDOUT) {
  }
  pthread_mutex_unlock(&mutex);
  assert(in_seconds(CLOCK_MONOTONIC, 0).tv_sec >= deadline.tv_sec);
}

CASE(sleep_moves_every_clock, "verified") {
  const time_t start = time(NULL);
  const struct timespec monotonic_end = in_seconds(CLOCK_MONOTONIC, 3600);
  sleep(3600);
  struct timeval now;
  gettimeofday(&now, NULL);
  assert(now.tv_sec >= start + 3600);
  assert(in_seconds(CLOCK_MONOTONIC, 0).tv_sec >= monotonic_end.tv_sec);
}

static int message;
static void write_message(void) { message = 1; }

static void sleep_then_read(void) {
  sleep(10);
  assert(message <= 1);
}

CASE(sleep_orders_nothing, "data-race") { run_both(write_message, sleep_then_read); }

static sem_t semaphore;

static void write_then_post(void) {
  message = 1;
  sem_post(&semaphore);
}

static void post_then_write(void) {
  sem_post(&semaphore);
  message = 1;
}

static void take_then_read(void) {
  sem_wait(&semaphore);
  assert(message <= 1);
}

static void increment_with_a_permit(void) {
  sem_wait(&semaphore);
  message++;
  sem_post(&semaphore);
}

static void run_with_permits(unsigned permits, Body* first, Body* second) {
  sem_init(&semaphore, 0, permits);
  run_both(first, second);
  sem_destroy(&semaphore);
}

CASE(semaphore_publishes, "verified") { run_with_permits(0, write_then_post, take_then_read); }
CASE(posts_too_early, "data-race") { run_with_permits(0, post_then_write, take_then_read); }
CASE(one_permit_short, "deadlock") { run_with_permits(1, take_then_read, take_then_read); }

CASE(one_permit_excludes, "verified") {
  run_with_permits(1, increment_with_a_permit, increment_with_a_permit);
}

CASE(two_permits_do_not, "data-race") {
  run_with_permits(2, increment_with_a_permit, increment_with_a_permit);
}

CASE(semaphore_errors, "verified") {
  sem_init(&semaphore, 0, 0);
  assert(sem_trywait(&semaphore) == -1 && errno == EAGAIN);
  const struct timespec deadline = in_seconds(CLOCK_REALTIME, 1);
  assert(sem_timedwait(&semaphore, &deadline) == -1 && errno == ETIMEDOUT);
  sem_post(&semaphore);
  int value = 0;
  assert(sem_getvalue(&semaphore, &value) == 0 && value == 1);
}

static void expect_no_permit(void) {
  int value = 0;
  sem_getvalue(&semaphore, &value);
  assert(value == 0);
}

CASE(semaphore_value_changes, "assertion") {
  run_with_permits(0, expect_no_permit, write_then_post);
}

CASE(named_semaphore_keeps_its_permissions, "verified") {
  const uid_t user = getuid() == 0 ? 65534 : getuid();
  assert(seteuid(user) == 0 && geteuid() == user);
  assert(sem_open("/read_only", O_CREAT, 0444, 1) != SEM_FAILED);
  assert(sem_open("/read_only", 0) == SEM_FAILED && errno == EACCES);
  sem_t* shared = sem_open("/shared", O_CREAT, 0600, 1);
  assert(shared != SEM_FAILED && sem_open("/shared", 0) == shared);
}

CASE(error_checking_mutex_refuses_a_wait, "verified") {
  static pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  assert(pthread_cond_wait(&never, &checking) == EPERM);
}
