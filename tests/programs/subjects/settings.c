// What the process and its threads are set up with, changed while others run or as they end.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static int count;
static int ends[2];
static char letter;

static void do_nothing(void) {}

CASE(mutex_has_the_room_of_a_pointer, "out-of-bounds") {
  pthread_mutex_t* mutex = malloc(sizeof(void*));
  pthread_mutex_init(mutex, NULL);
}

CASE(recursive_c11_mutex_is_unlocked_unheld, "misuse") {
  mtx_t mutex;
  mtx_init(&mutex, mtx_plain | mtx_recursive);
  mtx_unlock(&mutex);
}

static void count_one(void) { ++count; }
static void expect_one(void) { assert(count == 1); }

CASE(last_thread_runs_the_exit_handlers, "assertion") {
  atexit(expect_one);
  spawn(do_nothing);
  pthread_exit(NULL);
}

CASE(exit_handlers_come_after_every_thread, "verified") {
  atexit(expect_one);
  spawn(count_one);
  spawn(do_nothing);
  pthread_exit(NULL);
}

static void register_and_count(void) {
  atexit(count_one);
  count_one();
}

CASE(detached_thread_registers_a_handler, "data-race") {
  pthread_detach(spawn(register_and_count));
}

static pthread_key_t key;
static sem_t done;

static void count_destruction(void* unused) {
  (void)unused;
  count_one();
}

static void set_key(void) {
  pthread_setspecific(key, &letter);
  sem_post(&done);
}

CASE(key_is_deleted_before_its_destructor_runs, "assertion") {
  sem_init(&done, 0, 0);
  pthread_key_create(&key, count_destruction);
  const pthread_t thread = spawn(set_key);
  sem_wait(&done);
  pthread_key_delete(key);
  join(thread);
  expect_one();
}

CASE(key_was_never_created, "misuse") { pthread_setspecific(key, &letter); }

static void expect_name(void) {
  char name[16];
  pthread_getname_np(pthread_self(), name, sizeof name);
  assert(strcmp(name, "worker") == 0);
}

CASE(thread_is_named_after_it_starts, "assertion") {
  const pthread_t thread = spawn(expect_name);
  pthread_setname_np(thread, "worker");
  join(thread);
}

CASE(detached_thread_is_cancelled_after_its_end, "misuse") {
  const pthread_t thread = spawn(do_nothing);
  pthread_detach(thread);
  pthread_cancel(thread);
}

static void write_letter(void) { count = (int)write(ends[1], "x", 1); }

CASE(sigpipe_is_ignored_too_late, "crash") {
  pipe(ends);
  close(ends[0]);
  const pthread_t thread = spawn(write_letter);
  signal(SIGPIPE, SIG_IGN);
  join(thread);
}

static void read_letter(void) { assert(read(ends[0], &letter, 1) == 1); }

CASE(pipe_stops_blocking_under_a_reader, "assertion") {
  pipe(ends);
  const pthread_t thread = spawn(read_letter);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  write_letter();
  join(thread);
}

static void count_signal(int signal) { count += signal; }
static void raise_signal(void) { raise(SIGURG); }

CASE(handlers_run_in_two_threads, "data-race") {
  signal(SIGURG, count_signal);
  run_both(raise_signal, raise_signal);
}

static sigjmp_buf timed_out;

static void give_up(int signal) { siglongjmp(timed_out, signal); }

static void read_for_a_second(void) {
  if (sigsetjmp(timed_out, 1) != 0) return;
  alarm(1);
  read_letter();
}

CASE(jump_out_of_a_handler_unblocks_its_signal, "verified") {
  pipe(ends);
  signal(SIGALRM, give_up);
  read_for_a_second();
  read_for_a_second();
}

static void ignore(int signal) { (void)signal; }

CASE(interrupted_sleep_gets_shorter, "verified") {
  signal(SIGALRM, ignore);
  const struct itimerval every_10_ms = {{0, 10000}, {0, 10000}};
  setitimer(ITIMER_REAL, &every_10_ms, NULL);
  struct timespec left = {0, 25000000};
  while (nanosleep(&left, &left) != 0) assert(errno == EINTR);
}

static sem_t* named;

static sem_t* open_named(void) { return sem_open("/settings", O_CREAT, 0600, 0); }

CASE(named_semaphore_is_used_after_its_last_close, "misuse") {
  named = open_named();
  sem_close(named);
  sem_post(named);
}

CASE(named_semaphore_keeps_its_count_while_closed, "verified") {
  named = open_named();
  sem_close(open_named());
  sem_post(named);
  sem_close(named);
  assert(sem_trywait(open_named()) == 0);
}

static atomic_int lines;

static void add_line(void) { lines = lines + 1; }

CASE(every_execution_reads_to_the_end_of_its_input, "assertion") {
  const pthread_t thread = spawn(add_line);
  int expected = 1;
  for (; !feof(stdin); ++expected) {
    getchar();
    add_line();
  }
  join(thread);
  assert(lines == expected);
}

CASE(redirected_output_keeps_its_buffering_and_closes, "verified") {
  setvbuf(stdout, NULL, _IONBF, 0);
  pipe(ends);
  dup2(ends[1], STDOUT_FILENO);
  close(ends[1]);
  putchar('x');
  read_letter();
  fclose(stdout);
  assert(read(ends[0], &letter, 1) == 0);
}

static void count_and_close(void) {
  count_one();
  close(ends[1]);
}

CASE(end_of_a_pipe_follows_every_close, "verified") {
  pipe(ends);
  const int copy = dup(ends[1]);
  const pthread_t thread = spawn(count_and_close);
  close(copy);
  assert(read(ends[0], &letter, 1) == 0);
  expect_one();
  join(thread);
}

CASE(broken_socket_follows_its_close, "verified") {
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  const pthread_t thread = spawn(count_and_close);
  if (send(ends[0], "x", 1, MSG_NOSIGNAL) < 0) expect_one();
  join(thread);
}

static void expect_end(void) { assert(recv(ends[0], &letter, 1, 0) == 0); }

CASE(shutdown_wakes_a_reader_of_datagrams, "verified") {
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  const pthread_t thread = spawn(expect_end);
  shutdown(ends[0], SHUT_RDWR);
  join(thread);
}

static clock_t started;

static void expect_later(void) { assert(clock() >= started); }

CASE(threads_share_the_processes_clock, "verified") {
  clock();
  started = clock();
  join(spawn(expect_later));
}

CASE(time_zone_is_set, "verified") {
  setenv("TZ", "EST5", 1);
  const time_t midnight = 86400;
  assert(localtime(&midnight)->tm_hour == 19);
}

static char path[] = "/usr/bin/program";

static void expect_base_name(void) { assert(strcmp(basename(path), "program") == 0); }

CASE(base_name_only_reads, "verified") { run_both(expect_base_name, expect_base_name); }

CASE(time_zone_is_set_for_its_variables, "verified") {
  setenv("TZ", "EST5", 1);
  tzset();
  assert(timezone == 5L * 3600);
}

CASE(a_few_readings_take_little_processor_time, "verified") {
  for (int reading = 0; reading < 30; ++reading) assert(clock() < CLOCKS_PER_SEC / 100);
}

static void sleep_and_post(void) {
  usleep(100000);
  sem_post(&done);
}

CASE(count_of_a_semaphore_shows_no_post_early, "verified") {
  sem_init(&done, 0, 0);
  const struct timespec due = soon(CLOCK_MONOTONIC);
  const pthread_t thread = spawn(sleep_and_post);
  sem_getvalue(&done, &count);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  assert(count == 0 || now.tv_sec > due.tv_sec ||
         (now.tv_sec == due.tv_sec && now.tv_nsec >= due.tv_nsec));
  join(thread);
}

CASE(spin_lock_is_destroyed_while_held, "misuse") {
  pthread_spinlock_t lock;
  pthread_spin_init(&lock, 0);
  pthread_spin_lock(&lock);
  pthread_spin_destroy(&lock);
}

static pthread_mutex_t robust;
static pthread_cond_t counted = PTHREAD_COND_INITIALIZER;

static void count_and_die(void) {
  pthread_mutex_lock(&robust);
  count_one();
  pthread_cond_signal(&counted);
}

CASE(owner_of_a_robust_mutex_dies_during_a_wait, "verified") {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&robust, &attributes);
  pthread_mutex_lock(&robust);
  const pthread_t thread = spawn(count_and_die);
  int error = 0;
  while (count == 0) error = pthread_cond_wait(&counted, &robust);
  assert(error == EOWNERDEAD);
  join(thread);
}
