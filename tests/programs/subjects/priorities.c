// Real-time priorities, on one processor and on several.
#define _GNU_SOURCE
#include <assert.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

enum { low = 10, high = 20 };

static atomic_int finished;

static void finish(void) { finished++; }

static void become_real_time(int level) {
  const struct sched_param priority = {level};
  assert(pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority) == 0);
}

static void stay_on_one_processor(void) {
  cpu_set_t first;
  CPU_ZERO(&first);
  CPU_SET(0, &first);
  assert(sched_setaffinity(0, sizeof first, &first) == 0);
}

static void expect_to_go_on_first(void) {
  const pthread_t thread = spawn(finish);
  assert(finished == 0);
  join(thread);
}

CASE(equal_priorities_may_order, "unsupported: *real-time priorities*") {
  stay_on_one_processor();
  become_real_time(low);
  expect_to_go_on_first();
}

CASE(priority_on_one_processor_is_not_counted_on, "verified") {
  stay_on_one_processor();
  become_real_time(low);
  run_both(finish, finish);
  assert(finished == 2);
}

CASE(priority_alone_orders_nothing, "assertion") {
  become_real_time(low);
  expect_to_go_on_first();
}

CASE(one_processor_alone_orders_nothing, "assertion") {
  stay_on_one_processor();
  expect_to_go_on_first();
}

static pthread_t spawn_at(int level, Body* body) {
  const struct sched_param priority = {level};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
  pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
  pthread_attr_setschedparam(&attributes, &priority);
  pthread_t thread;
  assert(pthread_create(&thread, &attributes, run_body, (void*)body) == 0);
  return thread;
}

static pthread_t share_processor(int own_level, int level, Body* body) {
  stay_on_one_processor();
  become_real_time(own_level);
  return spawn_at(level, body);
}

static void expect_it_to_finish_first(Body* body) {
  const pthread_t thread = share_processor(low, high, body);
  assert(atomic_load_explicit(&finished, memory_order_relaxed) == 1);
  join(thread);
}

static void yield_and_finish(void) {
  sched_yield();
  finish();
}

static void sleep_and_finish(void) {
  usleep(1);
  finish();
}

static void print_and_finish(void) {
  puts("nearly there");
  finish();
}

CASE(higher_priority_runs_first, "verified") { expect_it_to_finish_first(finish); }
CASE(yield_keeps_the_processor, "verified") { expect_it_to_finish_first(yield_and_finish); }
CASE(sleep_gives_up_the_processor, "assertion") { expect_it_to_finish_first(sleep_and_finish); }
CASE(output_may_give_up_the_processor, "assertion") { expect_it_to_finish_first(print_and_finish); }

CASE(higher_priority_on_another_processor_orders_nothing, "assertion") {
  become_real_time(low);
  const pthread_t thread = spawn_at(high, finish);
  assert(finished == 1);
  join(thread);
}

static void spin_until_finished(void) {
  while (finished == 0) sched_yield();
}

CASE(spinning_starves_a_lower_priority, "livelock") {
  const pthread_t thread = share_processor(low, high, spin_until_finished);
  finish();
  join(thread);
}

static atomic_int stage;

static void expect_to_miss_first_stage(void) {
  usleep(1);
  assert(stage != 1);
}

CASE(waking_preempts_at_any_step, "assertion") {
  const pthread_t thread = share_processor(low, high, expect_to_miss_first_stage);
  stage = 1;
  stage = 2;
  join(thread);
}

CASE(raising_own_priority_comes_too_late, "assertion") {
  const pthread_t thread = share_processor(low, high, expect_to_miss_first_stage);
  stage = 1;
  become_real_time(high + 1);
  stage = 2;
  join(thread);
}

CASE(priority_ceiling_keeps_others_out, "verified") {
  const pthread_t thread = share_processor(low, high, expect_to_miss_first_stage);
  become_real_time(high + 1);
  stage = 1;
  stage = 2;
  become_real_time(low);
  join(thread);
}

static int total;

static void sleep_and_add(void) {
  usleep(1);
  total++;
}

CASE(preempted_update_races, "data-race") {
  const pthread_t thread = share_processor(low, high, sleep_and_add);
  total++;
  join(thread);
}
