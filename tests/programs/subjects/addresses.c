// Where malloc and mmap put things, which a program may not count on.
#include <assert.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static pthread_mutex_t* older;
static pthread_mutex_t* newer;

static pthread_mutex_t* new_mutex(void) {
  pthread_mutex_t* mutex = malloc(sizeof *mutex);
  pthread_mutex_init(mutex, NULL);
  return mutex;
}

static void hold_both(pthread_mutex_t* first, pthread_mutex_t* second) {
  pthread_mutex_lock(first);
  pthread_mutex_lock(second);
  pthread_mutex_unlock(second);
  pthread_mutex_unlock(first);
}

static void lock_by_age(void) { hold_both(older, newer); }
static void lock_by_address(void) {
  older < newer ? hold_both(older, newer) : hold_both(newer, older);
}

CASE(locks_are_ordered_by_age_and_by_address, "deadlock") {
  older = new_mutex();
  newer = new_mutex();
  run_both(lock_by_age, lock_by_address);
}

CASE(locks_are_ordered_by_address, "verified") {
  older = new_mutex();
  newer = new_mutex();
  run_both(lock_by_address, lock_by_address);
}

static atomic_int is_done;

static void poll_and_allocate(void) {
  while (!is_done) {
    free(new_mutex());
    sched_yield();
  }
}
static void lock_and_finish(void) {
  lock_by_address();
  is_done = 1;
}

CASE(polling_loop_allocates_in_either_direction, "verified") {
  older = new_mutex();
  newer = new_mutex();
  run_both(poll_and_allocate, lock_and_finish);
}

static char* three_pages_less_the_second(void) {
  char* pages =
      mmap(NULL, 3L * getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(munmap(pages + getpagesize(), 1) == 0);
  return pages;
}

CASE(unmapped_page_is_used, "use-after-free") { three_pages_less_the_second()[getpagesize()] = 1; }

CASE(rest_of_a_mapping_is_used, "verified") {
  const long page = getpagesize();
  char* pages = three_pages_less_the_second();
  pages[page - 1] = pages[2 * page] = 1;
  assert(munmap(pages + 1, 1) == -1);
  assert(munmap(pages, 3 * page) == 0);
}

CASE(last_page_goes_with_the_whole, "use-after-free") {
  const long page = getpagesize();
  char* pages = three_pages_less_the_second();
  munmap(pages, 3 * page);
  pages[2 * page] = 1;
}

CASE(discarded_page_reads_as_zeros, "verified") {
  char* pages = three_pages_less_the_second();
  pages[0] = 1;
  madvise(pages, getpagesize(), MADV_DONTNEED);
  assert(pages[0] == 0);
}

CASE(protected_page_ends_the_proof, "no-bug-found: *protects some pages*") {
  mprotect(three_pages_less_the_second(), getpagesize(), PROT_NONE);
}
