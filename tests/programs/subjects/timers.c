// timerfd, alarm, and the clock's phase.
#include <assert.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static int timer_of(long first_milliseconds, long later_milliseconds) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const struct itimerspec setting = {
      {later_milliseconds / 1000, later_milliseconds % 1000 * 1000000},
      {first_milliseconds / 1000, first_milliseconds % 1000 * 1000000}};
  timerfd_settime(timer, 0, &setting, NULL);
  return timer;
}

static uint64_t expirations(int timer) {
  uint64_t count = 0;
  assert(read(timer, &count, sizeof count) == sizeof count);
  return count;
}

static void tick_for_ever(void) {
  for (const int timer = timer_of(10, 10);;) expirations(timer);
}

CASE(hangs_beside_a_periodic_timer, "livelock") {
  sem_t never_posted;
  sem_init(&never_posted, 0, 0);
  spawn(tick_for_ever);
  sem_wait(&never_posted);
}

CASE(slow_timer_ends_a_fast_loop, "verified") {
  struct pollfd timers[] = {{timer_of(10, 10), POLLIN, 0}, {timer_of(5005, 0), POLLIN, 0}};
  uint64_t ticks = 0;
  while (poll(timers, 2, -1) > 0 && timers[1].revents == 0) ticks += expirations(timers[0].fd);
  assert(ticks >= 500 && ticks <= 502);
}

CASE(late_reader_finds_two_ticks, "assertion") { assert(expirations(timer_of(10, 10)) == 1); }

CASE(slow_timer_is_read_in_time, "verified") { assert(expirations(timer_of(2000, 2000)) == 1); }

CASE(short_waits_add_up_to_a_timer, "verified") {
  struct pollfd timer = {timer_of(30000, 0), POLLIN, 0};
  while (poll(&timer, 1, 10) == 0) continue;
}

CASE(timer_runs_during_a_sleep, "verified") {
  const int timer = timer_of(2000, 2000);
  sleep(7);
  assert(expirations(timer) == 3);
  struct itimerspec left;
  timerfd_gettime(timer, &left);
  assert(left.it_value.tv_sec == 1);
}

static time_t stamps[2];

static void stamp_first(void) { stamps[0] = time(NULL); }

CASE(two_readings_in_one_second, "assertion") {
  join(spawn(stamp_first));
  stamps[1] = time(NULL);
  assert(stamps[0] != stamps[1]);
}

static volatile sig_atomic_t rang;

static void note_alarm(int signal_number) { rang = signal_number; }

CASE(alarm_cuts_a_longer_sleep_short, "verified") {
  signal(SIGALRM, note_alarm);
  alarm(1);
  assert(sleep(3) != 0 && rang);
}

CASE(ignored_alarm_leaves_a_sleep_alone, "verified") {
  signal(SIGALRM, SIG_IGN);
  alarm(1);
  assert(sleep(3) == 0);
}

static void ring_on_processor_time(int which, int signal_number) {
  const struct itimerval setting = {.it_value = {.tv_usec = 1000}};
  signal(signal_number, note_alarm);
  assert(setitimer(which, &setting, NULL) == 0);
}

CASE(processor_timer_ends_a_busy_loop, "verified") {
  ring_on_processor_time(ITIMER_VIRTUAL, SIGVTALRM);
  while (!rang) continue;
  assert(rang == SIGVTALRM);
}

CASE(processor_timer_stands_still_in_an_idle_program, "deadlock") {
  sigset_t profiling;
  sigemptyset(&profiling);
  sigaddset(&profiling, SIGPROF);
  sigprocmask(SIG_BLOCK, &profiling, NULL);
  ring_on_processor_time(ITIMER_PROF, SIGPROF);
  sigwaitinfo(&profiling, NULL);
}
