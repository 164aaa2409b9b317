// Deferred pthread_cancel, with which many C pools stop their workers.
#include <assert.h>
#include <semaphore.h>
#include <stdbool.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static int tasks;

static void cancel_and_join(pthread_t thread) {
  void* result = NULL;
  pthread_cancel(thread);
  pthread_join(thread, &result);
  assert(result == PTHREAD_CANCELED);
}

static void unlock(void* held) { pthread_mutex_unlock(held); }

static void take_a_task(void) {
  pthread_mutex_lock(&mutex);
  pthread_cleanup_push(unlock, &mutex);
  while (tasks == 0) pthread_cond_wait(&changed, &mutex);
  tasks--;
  pthread_cleanup_pop(1);
}

static void wait_without_cleanup(void) {
  pthread_mutex_lock(&mutex);
  for (;;) pthread_cond_wait(&changed, &mutex);
}

static void cancel_two(Body* body) {
  const pthread_t threads[] = {spawn(body), spawn(body)};
  for (int i = 0; i < 2; i++) cancel_and_join(threads[i]);
}

CASE(waiters_unlock_in_a_handler, "verified") { cancel_two(take_a_task); }
CASE(waiter_dies_holding_the_mutex, "deadlock") { cancel_two(wait_without_cleanup); }

CASE(cancelling_wakes_no_other_waiter, "deadlock") {
  const pthread_t cancelled = spawn(wait_without_cleanup);
  const pthread_t other = spawn(take_a_task);
  pthread_cancel(cancelled);
  join(other);
}

static void take_without_cleanup(void) {
  pthread_mutex_lock(&mutex);
  while (tasks == 0) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void signal_and_cancel(pthread_t thread) {
  pthread_mutex_lock(&mutex);
  tasks++;
  pthread_cond_signal(&changed);
  pthread_cancel(thread);
  pthread_mutex_unlock(&mutex);
  join(thread);
}

CASE(signalled_waiter_is_still_cancelled, "deadlock") {
  signal_and_cancel(spawn(take_without_cleanup));
  pthread_mutex_lock(&mutex);
}

CASE(cancelled_waiter_consumes_no_signal, "verified") {
  const pthread_t other = spawn(take_a_task);
  signal_and_cancel(spawn(take_a_task));
  pthread_mutex_lock(&mutex);
  // Either may have taken the task. If neither has, the other must still get it.
  if (tasks == 0) pthread_cancel(other);
  pthread_mutex_unlock(&mutex);
  join(other);
}

static void sleep_for_ever(void) {
  for (;;) sleep(1);
}

static void test_for_ever(void) {
  for (;;) pthread_testcancel();
}

static void yield_for_ever(void) {
  for (;;) sched_yield();
}

CASE(sleep_is_a_cancellation_point, "verified") { cancel_two(sleep_for_ever); }
CASE(testcancel_is_one, "verified") { cancel_and_join(spawn(test_for_ever)); }
CASE(yield_is_not, "livelock") { cancel_and_join(spawn(yield_for_ever)); }

static void count_permits(void) {
  for (;;) {
    sem_wait(&semaphore);
    tasks++;
  }
}

static void post_then_cancel(void) {
  sem_init(&semaphore, 0, 0);
  const pthread_t thread = spawn(count_permits);
  sem_post(&semaphore);
  cancel_and_join(thread);
}

CASE(semaphore_wait_is_one, "verified") { post_then_cancel(); }

CASE(cancelling_drops_work, "assertion") {
  post_then_cancel();
  assert(tasks == 1);
}

CASE(cancelling_may_let_work_finish, "assertion") {
  post_then_cancel();
  assert(tasks == 0);
}

static void finish_before_cancellation(void) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  sleep(1);
  tasks = 1;
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  sleep_for_ever();
}

CASE(disabled_cancellation_waits, "verified") {
  cancel_and_join(spawn(finish_before_cancellation));
  assert(tasks == 1);
}

CASE(cancelling_is_not_joining, "data-race") {
  pthread_cancel(spawn(finish_before_cancellation));
  assert(tasks <= 1);
}

static void allow_asynchronous_cancellation(void) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  yield_for_ever();
}

CASE(asynchronous_cancellation, "verified") {
  cancel_and_join(spawn(allow_asynchronous_cancellation));
}
