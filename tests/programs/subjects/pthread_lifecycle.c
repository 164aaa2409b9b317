// Starting and ending POSIX threads, and what each thread owns.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static int value;
static atomic_int finished;

static void do_nothing(void) {}
static void increment(void) { value++; }
static void finish(void) { finished++; }
static void fail(void) { assert(!"reached"); }

CASE(create_and_join_order_accesses, "verified") {
  value = 1;
  join(spawn(increment));
  assert(value == 2);
}

CASE(reads_before_the_join, "data-race") {
  const pthread_t thread = spawn(increment);
  assert(value <= 1);
  join(thread);
}

static void* read_index(void* index) {
  assert(*(int*)index <= 2);
  return NULL;
}

CASE(passes_the_address_of_the_loop_index, "data-race") {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, read_index, &i);
  for (int i = 0; i < 2; i++) join(threads[i]);
}

static void record_cleanup(void* flag) { *(int*)flag = 1; }

static void* exit_early(void* result) {
  pthread_cleanup_push(record_cleanup, &value);
  pthread_exit(result);
  pthread_cleanup_pop(0);
  return NULL;
}

CASE(exit_runs_cleanup_and_gives_a_result, "verified") {
  pthread_t thread;
  void* result = NULL;
  pthread_create(&thread, NULL, exit_early, &value);
  pthread_join(thread, &result);
  assert(result == &value && value == 1);
}

CASE(main_exits_and_the_rest_finish, "verified") {
  spawn(finish);
  pthread_exit(NULL);
}

CASE(main_exits_and_the_rest_fail, "assertion") {
  spawn(fail);
  pthread_exit(NULL);
}

CASE(thread_may_run_before_main_returns, "assertion") { spawn(fail); }

static void wait_for_ever(void) {
  sem_t never;
  sem_init(&never, 0, 0);
  sem_wait(&never);
}

CASE(main_returns_past_a_blocked_thread, "verified") { pthread_detach(spawn(wait_for_ever)); }

CASE(joins_twice, "misuse") {
  const pthread_t thread = spawn(do_nothing);
  join(thread);
  join(thread);
}

static sem_t done;

static void increment_and_post(void) {
  value++;
  sem_post(&done);
}

CASE(attributes, "verified") {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  assert(pthread_attr_setstacksize(&attributes, 1 << 20) == 0);
  assert(pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0);
  sem_init(&done, 0, 0);
  pthread_t thread;
  assert(pthread_create(&thread, &attributes, run_body, (void*)increment_and_post) == 0);
  pthread_attr_destroy(&attributes);
  sem_wait(&done);
  assert(value == 1);
}

static void name_self(void) {
  char name[16] = "";
  assert(pthread_setname_np(pthread_self(), "resizer") == 0);
  assert(pthread_getname_np(pthread_self(), name, sizeof name) == 0);
  assert(strcmp(name, "resizer") == 0);
}

CASE(names, "verified") { run_both(name_self, name_self); }

static pthread_t self_seen;
static long id_seen;

static void record_identity(void) {
  self_seen = pthread_self();
  id_seen = syscall(SYS_gettid);
}

CASE(identities_differ, "verified") {
  const pthread_t thread = spawn(record_identity);
  join(thread);
  assert(pthread_equal(self_seen, thread) && !pthread_equal(self_seen, pthread_self()));
  assert(id_seen != syscall(SYS_gettid));
}

// Two threads with the same code and argument are still not interchangeable.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void record_being_last(void) {
  pthread_mutex_lock(&mutex);
  self_seen = pthread_self();
  pthread_mutex_unlock(&mutex);
}

static void expect_last(int index) {
  const pthread_t threads[] = {spawn(record_being_last), spawn(record_being_last)};
  for (int i = 0; i < 2; i++) join(threads[i]);
  assert(pthread_equal(self_seen, threads[index]));
}

CASE(first_twin_can_be_early, "assertion") { expect_last(0); }
CASE(second_twin_can_be_early, "assertion") { expect_last(1); }

CASE(joining_one_twin_says_nothing_of_the_other, "assertion") {
  const pthread_t first = spawn(finish);
  const pthread_t second = spawn(finish);
  join(second);
  assert(finished == 2);
  join(first);
}

static pthread_key_t key;

static void release_buffer(void* buffer) {
  free(buffer);
  finished++;
}

static void use_key(void) {
  assert(pthread_getspecific(key) == NULL);
  int* buffer = malloc(sizeof *buffer);
  pthread_setspecific(key, buffer);
  sched_yield();
  assert(pthread_getspecific(key) == buffer);
}

CASE(keys, "verified") {
  pthread_key_create(&key, release_buffer);
  run_both(use_key, use_key);
  assert(finished == 2);
  pthread_key_delete(key);
}

static _Thread_local int own = 7;

static void use_own_variables(void) {
  assert(own == 7);
  const int ticket = finished++;
  own = errno = ticket + 1;
  finished++;
  assert(own == ticket + 1 && errno == ticket + 1);
}

CASE(thread_locals_and_errno, "verified") {
  run_both(use_own_variables, use_own_variables);
  join(spawn(use_own_variables));
}

static void use_the_stack(void) {
  int local = 0;
  read_index(&local);
  int* volatile escaped = &local;
  *escaped = 1;
}

static void start_a_child(void) { join(spawn(use_the_stack)); }

CASE(stacks_are_reused_without_a_race, "verified") { run_both(start_a_child, start_a_child); }

CASE(two_hundred_threads_in_turn, "verified") {
  for (int i = 0; i < 200; i++) join(spawn(increment));
  assert(value == 200);
}

static void run_a_crowd(Body* last) {
  pthread_t threads[128];
  for (int i = 0; i < 128; i++) threads[i] = spawn(i == 0 || i == 127 ? last : finish);
  for (int i = 0; i < 128; i++) join(threads[i]);
}

LARGE_CASE(crowd_of_128_threads) { run_a_crowd(finish); }
CASE(race_in_a_crowd, "data-race") { run_a_crowd(increment); }

static pthread_key_t later_key;
static void expect_first_key(void* value) { assert(pthread_getspecific(key) == value); }
static void set_both_keys(void) {
  pthread_setspecific(key, &key);
  pthread_setspecific(later_key, &key);
}
CASE(earlier_key_is_cleared_first, "assertion") {
  pthread_key_create(&key, NULL);
  pthread_key_create(&later_key, expect_first_key);
  join(spawn(set_both_keys));
}

CASE(key_is_used_after_its_deletion, "misuse") {
  pthread_key_create(&key, NULL);
  pthread_key_delete(key);
  use_key();
}

CASE(key_is_deleted_beside_a_user, "@(misuse|data-race|use-after-free)") {
  pthread_key_create(&key, NULL);
  const pthread_t thread = spawn(use_key);
  pthread_key_delete(key);
  join(thread);
}

CASE(cancels_a_joined_thread, "misuse") {
  const pthread_t thread = spawn(do_nothing);
  join(thread);
  pthread_cancel(thread);
}

static void* return_argument(void* argument) { return argument; }

CASE(starts_with_destroyed_attributes, "use-after-free") {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_destroy(&attributes);
  pthread_t thread;
  pthread_create(&thread, &attributes, return_argument, NULL);
}

CASE(destroys_no_attributes, "verified") {
  pthread_mutexattr_t* volatile none = NULL;
  assert(pthread_mutexattr_destroy(none) == 0);
}

static void* fill_200_kilobytes(void* unused) {
  char bytes[200000];
  memset(bytes, 1, sizeof bytes);
  value = (int)strnlen(bytes, 1);
  return unused;
}

static void fill_a_stack_of(size_t bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread;
  pthread_create(&thread, &attributes, fill_200_kilobytes, NULL);
  join(thread);
}

CASE(local_is_a_little_too_large, "stack-overflow") { fill_a_stack_of(196608); }
CASE(local_just_fits, "verified") { fill_a_stack_of(229376); }

static void run_on_own_stack(int frees_before_join) {
  enum { stack_bytes = 1 << 17 };
  void* stack = malloc(stack_bytes);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, stack_bytes);
  pthread_t thread;
  pthread_create(&thread, &attributes, run_body, (void*)finish);
  while (finished == 0) continue;
  if (frees_before_join) free(stack);
  join(thread);
  if (!frees_before_join) free(stack);
}

CASE(stack_is_freed_after_the_join, "verified") { run_on_own_stack(0); }
CASE(stack_is_freed_before_the_join, "@(use-after-free|data-race)") { run_on_own_stack(1); }

static int count_on_processor[2];

static void count_here(void) { count_on_processor[sched_getcpu()]++; }

CASE(threads_may_share_a_processor, "data-race") { run_both(count_here, count_here); }

CASE(misaligned_mutex, "misuse") {
  static _Alignas(pthread_mutex_t) char packed[sizeof(pthread_mutex_t) + 1];
  pthread_mutex_lock((void*)&packed[1]);
}
