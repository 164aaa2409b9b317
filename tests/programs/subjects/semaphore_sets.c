// System V semaphores.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <sys/sem.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

union semun {
  int val;
  unsigned short* array;
};

static int set;
static int data;
static int arrived[2];

static int set_value(int number, int value) {
  union semun argument;
  argument.val = value;
  return semctl(set, number, SETVAL, argument);
}

static int on_all(int command, unsigned short* values) {
  return semctl(set, 0, command, (union semun){.array = values});
}

static void make_set(unsigned short first, unsigned short second) {
  set = semget(IPC_PRIVATE, 2, IPC_CREAT | 0600);
  assert(on_all(SETALL, (unsigned short[]){first, second}) == 0);
}

static int holds(int first, int second) {
  unsigned short values[2];
  return on_all(GETALL, values) == 0 && values[0] == first && values[1] == second;
}

static int change(unsigned short number, short by) {
  return semop(set, &(struct sembuf){number, by, 0}, 1);
}

static int both(struct sembuf first, struct sembuf second) {
  return semop(set, (struct sembuf[]){first, second}, 2);
}

static int fails(int result, int error) { return result == -1 && errno == error; }

CASE(operations_go_in_order_or_not_at_all, "verified") {
  make_set(1, 0);
  assert(fails(both((struct sembuf){0, -1, 0}, (struct sembuf){1, -1, IPC_NOWAIT}), EAGAIN));
  assert(fails(both((struct sembuf){1, -1, IPC_NOWAIT}, (struct sembuf){1, 1, 0}), EAGAIN));
  assert(fails(both((struct sembuf){1, 1, 0}, (struct sembuf){1, 0, IPC_NOWAIT}), EAGAIN));
  assert(fails(both((struct sembuf){1, 1, 0}, (struct sembuf){0, 32767, 0}), ERANGE));
  assert(holds(1, 0));
  assert(both((struct sembuf){1, 3, 0}, (struct sembuf){1, -1, 0}) == 0);
  assert(both((struct sembuf){0, -1, 0}, (struct sembuf){0, 0, 0}) == 0);
  assert(holds(0, 2));
  assert(set_value(1, 32767) == 0 && semctl(set, 1, GETVAL) == 32767);
}

CASE(bad_arguments_to_a_set, "verified") {
  static struct sembuf many[501];
  assert(fails(semget(IPC_PRIVATE, 0, 0600), EINVAL));
  assert(fails(semget(IPC_PRIVATE, 32001, 0600), EINVAL));
  make_set(0, 0);
  assert(fails(semop(set, many, 0), EINVAL));
  assert(fails(semop(set, many, 501), E2BIG));
  assert(semop(set, many, 500) == 0);
  assert(fails(semop(-1, many, 1), EINVAL));
  assert(fails(change(2, 1), EFBIG));
  assert(fails(semctl(set, 2, GETVAL), EINVAL));
  assert(fails(set_value(-1, 0), EINVAL));
  assert(fails(set_value(0, -1), ERANGE));
  assert(fails(on_all(SETALL, (unsigned short[]){1, 32768}), ERANGE));
  assert(fails(on_all(GETALL, NULL), EFAULT));
  assert(holds(0, 0));
  assert(semctl(set, 0, IPC_RMID) == 0);
  assert(fails(change(0, 1), EINVAL));
  assert(fails(semctl(set, 0, IPC_RMID), EINVAL));
}

static void add_under(unsigned short number) {
  change(number, -1);
  ++data;
  change(number, 1);
}
static void add_under_first(void) { add_under(0); }
static void add_under_second(void) { add_under(1); }

static void add_after_polling(void) {
  while (semop(set, &(struct sembuf){0, -1, IPC_NOWAIT}, 1) != 0) assert(errno == EAGAIN);
  ++data;
  change(0, 1);
}

CASE(set_as_a_lock, "verified") {
  make_set(1, 1);
  run_both(add_under_first, add_after_polling);
  assert(data == 2);
}

CASE(set_admits_two, "data-race") {
  make_set(2, 0);
  run_both(add_under_first, add_under_first);
}

CASE(wrong_semaphore_of_a_set, "data-race") {
  make_set(1, 1);
  run_both(add_under_first, add_under_second);
}

static void take_in_turn(unsigned short first) {
  change(first, -1);
  change(!first, -1);
  both((struct sembuf){0, 1, 0}, (struct sembuf){1, 1, 0});
}
static void take_forwards(void) { take_in_turn(0); }
static void take_backwards(void) { take_in_turn(1); }

static void take_at_once(void) {
  both((struct sembuf){1, -1, 0}, (struct sembuf){0, -1, 0});
  both((struct sembuf){0, 1, 0}, (struct sembuf){1, 1, 0});
}

CASE(semaphores_taken_in_opposite_orders, "deadlock") {
  make_set(1, 1);
  run_both(take_forwards, take_backwards);
}

CASE(semaphores_taken_at_once, "verified") {
  make_set(1, 1);
  run_both(take_forwards, take_at_once);
}

CASE(nowait_covers_only_its_own_operation, "deadlock") {
  make_set(1, 0);
  both((struct sembuf){0, -1, IPC_NOWAIT}, (struct sembuf){1, -1, 0});
}

static void meet(int self) {
  arrived[self] = 1;
  change(0, -1);
  change(0, 0);
  assert(arrived[!self]);
}
static void meet_first(void) { meet(0); }
static void meet_second(void) { meet(1); }

CASE(waiting_for_zero_as_a_barrier, "verified") {
  make_set(2, 0);
  run_both(meet_first, meet_second);
}

CASE(zero_never_comes, "deadlock") {
  make_set(3, 0);
  run_both(meet_first, meet_second);
}

static void wait_for_zero(void) { change(0, 0); }

// Only because the waiter may come late: with --fair-clock it is verified.
CASE(zero_may_pass_before_the_wait, "deadlock") {
  make_set(1, 0);
  const pthread_t waiter = spawn(wait_for_zero);
  sleep(2);
  change(0, -1);
  change(0, 1);
  join(waiter);
}

static void publish_by_setting(void) {
  data = 1;
  set_value(0, 1);
}
static void read_once_taken(void) { assert(change(0, -1) == 0 && data == 1); }
static void read_if_set(void) { assert(semctl(set, 0, GETVAL) == 0 || data == 1); }

CASE(setting_wakes_a_waiter, "verified") {
  make_set(0, 0);
  run_both(read_once_taken, publish_by_setting);
}

CASE(getting_sees_what_was_published, "verified") {
  make_set(0, 0);
  run_both(read_if_set, publish_by_setting);
}

static void remove_set(void) {
  data = 1;
  semctl(set, 0, IPC_RMID);
}
static void wait_for_removal(void) {
  assert(change(0, -1) == -1 && (errno == EIDRM || errno == EINVAL) && data == 1);
}
static void expect_to_be_waiting(void) { assert(fails(change(0, -1), EIDRM)); }

CASE(removal_wakes_a_waiter, "verified") {
  make_set(0, 0);
  run_both(wait_for_removal, remove_set);
}

CASE(removal_may_come_before_the_wait, "assertion") {
  make_set(0, 0);
  run_both(expect_to_be_waiting, remove_set);
}

static void ignore(int number) { (void)number; }

CASE(semop_is_never_restarted, "assertion") {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
  make_set(0, 0);
  const pthread_t waiter = spawn(read_once_taken);
  pthread_kill(waiter, SIGUSR1);
  publish_by_setting();
  join(waiter);
}

CASE(operation_without_its_flags, "uninitialised") {
  make_set(0, 0);
  struct sembuf operation;
  operation.sem_num = 0;
  operation.sem_op = 1;
  semop(set, &operation, 1);
}

CASE(too_little_room_for_a_set, "out-of-bounds") {
  make_set(0, 0);
  unsigned short values[1];
  on_all(GETALL, values);
}

CASE(set_with_a_key, "unsupported: *semget*") { semget(42, 1, IPC_CREAT | 0600); }

CASE(set_without_permissions, "unsupported: *semget*") { semget(IPC_PRIVATE, 1, IPC_CREAT); }

CASE(operation_with_undo, "unsupported: *SEM_UNDO*") {
  make_set(0, 0);
  semop(set, &(struct sembuf){0, 1, SEM_UNDO}, 1);
}

CASE(counting_waiters_of_a_set, "unsupported: *semctl*") {
  make_set(0, 0);
  semctl(set, 0, GETNCNT);
}

CASE(timed_operation_on_a_set, "unsupported: *semtimedop*") {
  make_set(0, 0);
  semtimedop(set, &(struct sembuf){0, 1, 0}, 1, NULL);
}
