// Programs that crash, run away, or use what the checker does not model.
#define _GNU_SOURCE
#include <assert.h>
#include <err.h>
#include <errno.h>
#include <fenv.h>
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static int target;
static int* _Atomic pointer = &target;
static atomic_int divisor = 1;

static void do_nothing(void) {}
static void clear_pointer(void) { pointer = NULL; }
static void clear_divisor(void) { divisor = 0; }

static void check_then_dereference(void) {
  if (pointer != NULL) *pointer = 1;
}

static void abort_if_cleared(void) {
  if (divisor == 0) abort();
}

static void trap_if_cleared(void) {
  if (divisor == 0) __builtin_trap();
}

static void exit_if_cleared(void) {
  if (divisor == 0) exit(3);
}

CASE(null_dereference, "crash") { run_both(check_then_dereference, clear_pointer); }
CASE(aborts, "abort") { run_both(abort_if_cleared, clear_divisor); }
CASE(traps, "crash") { run_both(trap_if_cleared, clear_divisor); }
CASE(exits_with_a_failure, "exit-status") { run_both(exit_if_cleared, clear_divisor); }
CASE(exits_at_once_with_a_failure, "exit-status") { _exit(1); }

CASE(locks_a_null_mutex, "crash") {
  clear_pointer();
  pthread_mutex_lock((pthread_mutex_t*)pointer);
}

CASE(null_atomic, "crash") {
  clear_pointer();
  atomic_fetch_add((atomic_int*)pointer, 1);
}

CASE(crashes_inside_the_c_library, "crash") {
  clear_pointer();
  target = atoi((const char*)pointer);
}

static void exit_well(void) { exit(0); }
static void fail(void) { assert(!"reached"); }

CASE(exit_ends_every_thread, "verified") {
  join(spawn(exit_well));
  fail();
}

CASE(exit_runs_its_handlers, "assertion") {
  atexit(fail);
  exit_well();
}

static int recurse(long depth) {
  char frame[20000];
  snprintf(frame, sizeof frame, "%ld", depth);
  return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

static void use_six_megabytes(void) { assert(recurse(300) > 0); }
static void use_all_the_stack(void) { assert(recurse(1L << 40) > 0); }

CASE(deep_stack, "verified") { run_both(use_six_megabytes, do_nothing); }
CASE(overflows_a_thread_stack, "stack-overflow") { run_both(use_all_the_stack, do_nothing); }
CASE(overflows_the_main_stack, "stack-overflow") { use_all_the_stack(); }

CASE(empty_endless_loop, "@(livelock|unsupported: *loop*process.c:*)") {
  for (;;) {
  }
}

CASE(endless_loop_of_reads, "unsupported: *endless loop*process.c:*") {
  for (const int* watched = pointer; *watched == 0;) continue;
}

CASE(allocates_without_end, "unsupported: *@(memory|heap|allocat)*") {
  for (;;) pointer = malloc(1 << 20);
}

CASE(prints_without_end, "@(livelock|unsupported: *@(output|loop)*)") {
  for (;;) puts("still here");
}

static void sleep_for_ever(void) {
  for (;;) sleep(1);
}

CASE(starts_threads_without_end, "unsupported: *threads*") {
  for (;;) spawn(sleep_for_ever);
}

CASE(forks, "unsupported: *fork*") {
  if (fork() == 0) _exit(0);
  wait(NULL);
}

static void ignore(int number) { (void)number; }

CASE(installs_a_handler_that_never_runs, "verified") {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGSEGV, ignore);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  run_both(do_nothing, do_nothing);
}

static void fail_to_close(int signal) { close(-signal); }

static void look_at_errno(void) {
  if (strtol("99999999999999999999", NULL, 10) != 0) assert(errno == ERANGE);
}

CASE(handler_changes_errno, "assertion") {
  signal(SIGUSR1, fail_to_close);
  const pthread_t thread = spawn(look_at_errno);
  pthread_kill(thread, SIGUSR1);
  join(thread);
}

CASE(signals_a_thread, "verified") {
  signal(SIGUSR1, ignore);
  pthread_kill(spawn(sleep_for_ever), SIGUSR1);
}

static void signal_and_join(Body* blocks) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
  const pthread_t thread = spawn(blocks);
  pthread_kill(thread, SIGUSR1);
  join(thread);
}

static void pause_once(void) { pause(); }
static void poll_nothing(void) { poll(NULL, 0, -1); }
static void read_an_empty_pipe(void) {
  int ends[2];
  assert(pipe(ends) == 0 && read(ends[0], &(char){0}, 1) < 0);
}
static void wait_for_no_permit(void) {
  sem_t permits;
  sem_init(&permits, 0, 0);
  sem_wait(&permits);
}

CASE(signal_comes_just_before_pause, "deadlock") { signal_and_join(pause_once); }
CASE(signal_comes_just_before_poll, "deadlock") { signal_and_join(poll_nothing); }
CASE(signal_comes_just_before_read, "deadlock") { signal_and_join(read_an_empty_pipe); }
CASE(signal_comes_just_before_sem_wait, "deadlock") { signal_and_join(wait_for_no_permit); }

static void suspend_once(void) {
  sigset_t none;
  sigemptyset(&none);
  sigsuspend(&none);
}

CASE(sigsuspend_leaves_no_gap, "verified") {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  signal_and_join(suspend_once);
}

CASE(waits_for_an_alarm, "verified") {
  signal(SIGALRM, ignore);
  alarm(1);
  pause();
}

static int descriptors[2];

static void write_descriptor(void) {
  const eventfd_t one = 1;
  assert(write(descriptors[1], &one, sizeof one) > 0);
}

static void read_descriptor(void) {
  eventfd_t count = 0;
  assert(read(descriptors[0], &count, sizeof count) > 0);
}

static void poll_descriptor(void) {
  assert(poll(&(struct pollfd){.fd = descriptors[0], .events = POLLIN}, 1, -1) == 1);
}

CASE(wakes_through_a_pipe, "verified") {
  assert(pipe(descriptors) == 0);
  run_both(read_descriptor, write_descriptor);
}

CASE(wakes_through_an_eventfd, "verified") {
  descriptors[0] = descriptors[1] = eventfd(0, 0);
  run_both(poll_descriptor, write_descriptor);
}

CASE(changes_the_rounding_mode, "unsupported: *fesetround*") { fesetround(FE_UPWARD); }

CASE(waits_in_epoll, "deadlock") {
  struct epoll_event event;
  epoll_wait(epoll_create1(0), &event, 1, -1);
}

static void print_lines(void) {
  printf("divisor %d\n", divisor++);
  fprintf(stderr, "%s\n", strerror(1));
  fflush(stdout);
  assert(write(STDOUT_FILENO, "raw\n", 4) == 4);
}

CASE(printing_is_no_race, "verified") { run_both(print_lines, print_lines); }

static void sleep_at_random(void) { usleep(rand() % 1000); }

CASE(seeds_rand_with_the_time, "@(verified|no-bug-found*)") {
  srand(time(NULL) ^ getpid());
  run_both(sleep_at_random, sleep_at_random);
}

CASE(rand_follows_its_seed, "verified") {
  srand(1);
  const int first = rand();
  run_both(clear_divisor, clear_divisor);
  const int second = rand();
  srand(1);
  assert(rand() == first && rand() == second);
}

static int compare_ints(const void* left, const void* right) {
  divisor++;
  return *(const int*)left - *(const int*)right;
}

static void sort_three(void) {
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof *numbers, compare_ints);
  assert(numbers[0] == 1 && numbers[2] == 3);
}

CASE(switches_threads_inside_qsort, "verified") { run_both(sort_three, sort_three); }

static void jump_back(void) {
  jmp_buf place;
  if (setjmp(place) != 0) return;
  divisor++;
  longjmp(place, 1);
}

CASE(long_jumps, "verified") { run_both(jump_back, jump_back); }

// Every execution takes a different path, so none can be repeated and nothing can be proved.
CASE(branches_on_real_randomness, "@(unsupported|no-bug-found): *") {
  unsigned char rounds = 0;
  FILE* source = fopen("/dev/urandom", "r");
  assert(fread(&rounds, 1, 1, source) == 1);
  fclose(source);
  for (int i = 0; i <= rounds % 3; i++) run_both(clear_divisor, clear_pointer);
}

static void give_up_if_cleared(void) {
  if (divisor == 0) errx(1, "the divisor is %d", 0);
}

CASE(exits_through_errx, "exit-status") { run_both(give_up_if_cleared, clear_divisor); }

static void sleep_the_old_ways(void) {
  assert(select(0, NULL, NULL, NULL, &(struct timeval){.tv_sec = 100}) == 0);
  assert(poll(NULL, 0, 100000) == 0);
}

CASE(sleeps_in_select_and_poll, "verified") { run_both(sleep_the_old_ways, do_nothing); }

static void swap_in_assembly(void) {
  int value = 1;
#if defined(__x86_64__)
  __asm__ volatile("xchg %0, %1" : "+r"(value), "+m"(target));
#else
  __asm__ volatile("ldaxr %w0, %1" : "=r"(value) : "Q"(target));
#endif
}

CASE(atomic_in_assembly, "unsupported: *assembly*") {
  run_both(swap_in_assembly, swap_in_assembly);
}

static void use_the_heap(void) {
  void* volatile block = malloc(8);
  free(block);
}

static void stamp_the_time(void) {
  const time_t then = 1000;
  struct tm parts;
  localtime_r(&then, &parts);
}

static void print_a_line(void) { puts("tick"); }

static Body* unsafe_work;

static void work_in_handler(int signal_number) {
  (void)signal_number;
  unsafe_work();
}

static void interrupt_with(Body* work, Body* interrupted) {
  unsafe_work = work;
  signal(SIGUSR1, work_in_handler);
  const pthread_t thread = spawn(interrupted);
  pthread_kill(thread, SIGUSR1);
  join(thread);
}

CASE(handler_allocates_within_malloc, "misuse") { interrupt_with(use_the_heap, use_the_heap); }
CASE(handler_allocates_within_safe_code, "verified") {
  interrupt_with(use_the_heap, clear_pointer);
}
CASE(handler_prints_within_puts, "misuse") { interrupt_with(print_a_line, print_a_line); }
CASE(handler_prints_within_safe_code, "verified") { interrupt_with(print_a_line, clear_pointer); }
CASE(handler_stamps_within_localtime, "misuse") { interrupt_with(stamp_the_time, stamp_the_time); }

CASE(raised_handler_allocates, "verified") {
  unsafe_work = use_the_heap;
  signal(SIGUSR1, work_in_handler);
  use_the_heap();
  raise(SIGUSR1);
}

static long events;
static volatile sig_atomic_t has_signalled;

static void count_event(int signal) { events += signal; }
static void count_own_event(void) { ++events; }

static void signal_during(Body* body, void (*handler)(int)) {
  signal(SIGUSR1, handler);
  const pthread_t thread = spawn(body);
  pthread_kill(thread, SIGUSR1);
  pthread_kill(thread, SIGUSR1);
  join(thread);
}

CASE(handler_shares_a_plain_counter, "misuse") { signal_during(count_own_event, count_event); }
CASE(handler_follows_its_earlier_self, "verified") { signal_during(do_nothing, count_event); }

static void count_with_signals_blocked(void) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  ++events;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

CASE(handler_is_blocked_around_a_counter, "verified") {
  signal_during(count_with_signals_blocked, count_event);
}

static void note_signal(int signal) {
  const int saved = errno;
  char text[32];
  memset(text, 0, sizeof text);
  has_signalled = write(-signal, text, sizeof text) != 0;
  errno = saved;
}

static void use_frames_and_errno(void) {
  char text[256];
  errno = 0;
  snprintf(text, sizeof text, "%d", has_signalled);
  events = strtol(text, NULL, 10);
}

CASE(handler_uses_a_flag_its_frames_and_errno, "verified") {
  signal_during(use_frames_and_errno, note_signal);
}

CASE(raised_signal_interrupts_nothing, "verified") {
  signal(SIGUSR1, count_event);
  const pthread_t thread = spawn(do_nothing);
  ++events;
  raise(SIGUSR1);
  ++events;
  join(thread);
}

static jmp_buf on_error;
static void give_up(void) { longjmp(on_error, 1); }

CASE(jumps_to_another_threads_stack, "misuse") {
  if (setjmp(on_error) != 0) exit(0);
  join(spawn(give_up));
}

static void* handle_on_own_stack(void) {
  const stack_t stack = {.ss_sp = malloc(SIGSTKSZ), .ss_size = SIGSTKSZ};
  sigaltstack(&stack, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_ONSTACK}, NULL);
  raise(SIGUSR1);
  return stack.ss_sp;
}

CASE(signal_stack_is_freed_too_early, "use-after-free") {
  free(handle_on_own_stack());
  raise(SIGUSR1);
}

CASE(signal_stack_is_given_up_first, "verified") {
  void* const block = handle_on_own_stack();
  stack_t old;
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old);
  assert(old.ss_sp == block);
  free(block);
  raise(SIGUSR1);
}
