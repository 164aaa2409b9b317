// Two schedules that differ only in something easy to overlook. Each bug is in just one of them,
// and each comes in both directions, so a search that merges the two misses one.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static atomic_int flag;
static atomic_int noise;

static void set_flag(void) { flag = 1; }

// Afterwards shared memory is the same, whatever the caller saw.
static void rejoin(pthread_t setter) {
  join(setter);
  flag = 0;
  run_both(set_flag, set_flag);
}

static void keep_in_a_register(int forbidden) {
  const pthread_t setter = spawn(set_flag);
  const int seen = flag;
  rejoin(setter);
  assert(seen != forbidden);
}

static void keep_in_a_double(int forbidden) {
  const pthread_t setter = spawn(set_flag);
  const long double seen = flag * 0.5L;
  rejoin(setter);
  assert(seen != forbidden * 0.5L);
}

static void keep_in_errno(int forbidden) {
  const pthread_t setter = spawn(set_flag);
  errno = flag;
  rejoin(setter);
  assert(errno != forbidden);
}

static void keep_in_a_key(int forbidden) {
  pthread_key_t key;
  pthread_key_create(&key, NULL);
  const pthread_t setter = spawn(set_flag);
  pthread_setspecific(key, (void*)(long)flag);
  rejoin(setter);
  assert((long)pthread_getspecific(key) != forbidden);
}

static void keep_in_a_sized_array(int forbidden) {
  char text[forbidden + 5000];
  const pthread_t setter = spawn(set_flag);
  memset(text, flag, sizeof text);
  rejoin(setter);
  assert(memchr(text, forbidden, sizeof text) == NULL);
}

static void keep_in_the_generator(int forbidden) {
  srand(forbidden + 1);
  const int first = rand();
  const pthread_t setter = spawn(set_flag);
  srand(flag + 1);
  rejoin(setter);
  assert(rand() != first);
}

static void keep_in_the_clock(int forbidden) {
  const time_t start = time(NULL);
  const pthread_t setter = spawn(set_flag);
  sleep(flag * 1000);
  rejoin(setter);
  assert((time(NULL) - start >= 1000) != forbidden);
}

static void* return_the_flag(void* unused) { return flag ? &flag : unused; }

static void keep_in_a_result(int forbidden) {
  pthread_t reader;
  pthread_create(&reader, NULL, return_the_flag, NULL);
  rejoin(spawn(set_flag));
  void* result = NULL;
  pthread_join(reader, &result);
  assert((result != NULL) != forbidden);
}

CASE(register_0, "assertion") { keep_in_a_register(0); }
CASE(register_1, "assertion") { keep_in_a_register(1); }
CASE(double_0, "assertion") { keep_in_a_double(0); }
CASE(double_1, "assertion") { keep_in_a_double(1); }
CASE(errno_0, "assertion") { keep_in_errno(0); }
CASE(errno_1, "assertion") { keep_in_errno(1); }
CASE(key_0, "assertion") { keep_in_a_key(0); }
CASE(key_1, "assertion") { keep_in_a_key(1); }
CASE(sized_array_0, "assertion") { keep_in_a_sized_array(0); }
CASE(sized_array_1, "assertion") { keep_in_a_sized_array(1); }
CASE(generator_0, "assertion") { keep_in_the_generator(0); }
CASE(generator_1, "assertion") { keep_in_the_generator(1); }
CASE(clock_0, "assertion") { keep_in_the_clock(0); }
CASE(clock_1, "assertion") { keep_in_the_clock(1); }
CASE(result_0, "assertion") { keep_in_a_result(0); }
CASE(result_1, "assertion") { keep_in_a_result(1); }

int* block;

static void free_if_flag_is(int forbidden) {
  block = calloc(1, sizeof *block);
  const pthread_t setter = spawn(set_flag);
  if (flag == forbidden) free(block);
  rejoin(setter);
  noise = *block;
}

CASE(freed_0, "use-after-free") { free_if_flag_is(0); }
CASE(freed_1, "use-after-free") { free_if_flag_is(1); }

// The write changes nothing, and many steps lie between it and the access that it races with.
int plain;
static int write_when;

static void write_then_go_on(void) {
  if (flag == write_when) plain = 0;
  static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
  for (int i = 0; i < 3; i++) {
    pthread_mutex_lock(&own);
    pthread_mutex_unlock(&own);
  }
}

static void go_on_then_read(void) {
  flag = 1;
  for (int i = 0; i < 3; i++) noise++;
  assert(plain == 0);
}

CASE(silent_write_0, "data-race") { run_both(write_then_go_on, go_on_then_read); }

CASE(silent_write_1, "data-race") {
  write_when = 1;
  run_both(write_then_go_on, go_on_then_read);
}

// Halves of one word, used at two sizes.
static union {
  unsigned long long whole;
  unsigned halves[2];
} word;

static void add_to_the_low_half(void) { __atomic_fetch_add(&word.halves[0], 1, __ATOMIC_SEQ_CST); }

static void expect_whole_word_to_be(unsigned long long expected) {
  const pthread_t adder = spawn(add_to_the_low_half);
  const unsigned long long seen = __atomic_load_n(&word.whole, __ATOMIC_SEQ_CST);
  join(adder);
  assert(seen == expected);
}

static void add_to_the_high_half(void) { __atomic_fetch_add(&word.halves[1], 1, __ATOMIC_SEQ_CST); }

CASE(mixed_sizes_0, "@(assertion|unsupported: *size*)") { expect_whole_word_to_be(0); }
CASE(mixed_sizes_1, "@(assertion|unsupported: *size*)") { expect_whole_word_to_be(1); }

CASE(mixed_sizes_at_an_offset, "@(assertion|unsupported: *size*)") {
  const pthread_t adder = spawn(add_to_the_high_half);
  assert(__atomic_load_n(&word.whole, __ATOMIC_SEQ_CST) == 0);
  join(adder);
}

// Two threads change the same memory in code that the compiler does not instrument.
__attribute__((no_sanitize("thread"))) static void set_unseen(int value) { plain = value; }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void set_unseen_under_the_mutex(void) {
  pthread_mutex_lock(&mutex);
  set_unseen(1);
  pthread_mutex_unlock(&mutex);
}

CASE(uninstrumented_write, "assertion") {
  const pthread_t setter = spawn(set_unseen_under_the_mutex);
  pthread_mutex_lock(&mutex);
  assert(plain == 0);
  pthread_mutex_unlock(&mutex);
  join(setter);
}

static void set_time_zone(void) { setenv("TZ", "UTC", 1); }
static void convert_to_local_time(void) {
  const time_t start = 0;
  struct tm parts;
  localtime_r(&start, &parts);
}

CASE(time_zone_is_set_beside_its_use, "data-race") {
  run_both(set_time_zone, convert_to_local_time);
}

static int local_hour(void) {
  const time_t start = 0;
  struct tm parts;
  return localtime_r(&start, &parts)->tm_hour;
}

CASE(time_zone_changes_only_with_tzset, "verified") {
  setenv("TZ", "JST-9", 1);
  assert(local_hour() == 9);
  setenv("TZ", "UTC0", 1);
  assert(local_hour() == 9);
  tzset();
  assert(local_hour() == 0);
}

static int is_published;
static int published;

static void publish_with_an_acquire(void) {
  published = 1;
  __sync_lock_test_and_set(&is_published, 1);
}

static void use_if_published(void) {
  if (__atomic_load_n(&is_published, __ATOMIC_ACQUIRE) != 0) assert(published == 1);
}

CASE(test_and_set_releases_nothing, "data-race") {
  run_both(publish_with_an_acquire, use_if_published);
}
