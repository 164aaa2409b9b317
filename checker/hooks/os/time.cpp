// Clocks, sleeps and yields. The clocks differ only in where they start.
#include "checker/hooks/os/time.hpp"

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::uint64_t start_of_2027 = 1'798'761'600 * one_second;
constexpr std::uint64_t uptime = 100'000 * one_second;

// Processor time counts no sleep: it moves only as it is read.
thread_local std::uint32_t threads_readings = 0;
LIFEGUARD_STATE std::uint32_t processes_readings = 0;

std::uint64_t processor_time(bool of_thread, std::uintptr_t site) {
  if (!of_thread && !port.alone) touch(&processes_readings, Order::relaxed, site);
  constexpr std::uint64_t first_tick = 1'000;
  // It speeds up, so that a loop that watches it ends.
  const std::uint64_t readings = ++(of_thread ? threads_readings : processes_readings);
  return first_tick * readings * readings;
}

// Just before a whole second, adding to tv_nsec without a carry goes wrong. Early in one, two
// readings show the same second.
std::optional<std::uint64_t> start_of(clockid_t clock) {
  const std::uint64_t first_fraction =
      has_feature(feature::early_in_second) ? 1'000'000 : 999'999'000;
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI:
      return start_of_2027 + first_fraction + port.clock_shift;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME:
      return uptime + first_fraction + port.clock_shift;
    default:
      return std::nullopt;
  }
}

bool counts_processor_time(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

// The coarse clocks move with the kernel's tick, which is 4 ms in Debian's.
std::uint64_t resolution_of(clockid_t clock) {
  return clock == CLOCK_REALTIME_COARSE || clock == CLOCK_MONOTONIC_COARSE ? 4'000'000 : 1;
}

std::uint64_t read_clock(clockid_t clock, std::uintptr_t site) {
  const std::uint64_t time =
      *start_of(clock) + static_cast<std::uint64_t>(ask(step::read_clock, {.site = site}));
  return time - time % resolution_of(clock);
}

bool is_valid(const timespec& time) {
  return static_cast<std::uint64_t>(time.tv_nsec) < one_second;
}

std::uint64_t nanoseconds_since(std::uint64_t start, const timespec& time) {
  const __int128_t total = __int128_t{time.tv_sec} * one_second + time.tv_nsec - start;
  return static_cast<std::uint64_t>(std::clamp<__int128_t>(total, 0, never));
}

// Answers an errno value. An interrupted sleep has all of its time left, less any wait for an
// alarm.
[[gnu::always_inline]] inline int sleep_until(Deadline& deadline, std::uintptr_t site) {
  if (deadline.error != 0) return deadline.error;
  end_if_cancelled();
  allow_early_signal(site);
  int error = wait_for_earlier_alarm(deadline, site);
  if (error == 0)
    error = static_cast<int>(ask(step::sleep, {.flags = (deadline.flags & ~flag::attempt) |
                                                        flag::cancellable | flag::interruptible,
                                               .site = site,
                                               .deadline = deadline.time}));
  return error;
}

int sleep_until(Deadline deadline, timespec* left, std::uintptr_t site) {
  const int error = sleep_until(deadline, site);
  if (error == EINTR && (deadline.flags & flag::relative) != 0)
    write_value(left, as_timespec(deadline.time));
  return error;
}

}  // namespace

Deadline deadline_of(clockid_t clock, const timespec& time) {
  const std::optional start = start_of(clock);
  if (!is_valid(time)) describe(Action::note, "gives a deadline whose tv_nsec is out of range");
  if (!start || !is_valid(time)) return {.error = EINVAL};
  if (time.tv_sec < static_cast<time_t>(*start / one_second) - 1 && time.tv_sec != 0)
    describe(Action::note, "gives a deadline from before the program began");
  return {.flags = flag::attempt | flag::timed, .time = nanoseconds_since(*start, time)};
}

Deadline deadline_at(clockid_t clock, const timespec* time) {
  return time == nullptr ? Deadline() : deadline_of(clock, read_value(time));
}

Deadline deadline_after(std::uint64_t nanoseconds) {
  return {.flags = flag::attempt | flag::timed | flag::relative, .time = nanoseconds};
}

Deadline deadline_after(const timespec& length) {
  return is_valid(length) && length.tv_sec >= 0 ? deadline_after(nanoseconds_since(0, length))
                                                : Deadline{.error = EINVAL};
}

std::uint64_t time_now() { return static_cast<std::uint64_t>(ask(service::time_now)); }

timespec time_of_day_at(std::uint64_t time) {
  return as_timespec(*start_of(CLOCK_REALTIME) + time);
}

[[gnu::noinline]] void rest_if_spinning(bool writes, std::uintptr_t site) {
  if (ask(service::is_spinning, {.operand = writes}) == 0) return;
  ask(step::sleep,
      {.flags = flag::timed | flag::relative | flag::hidden, .site = site, .deadline = busy_round});
}

timespec as_timespec(std::uint64_t nanoseconds) {
  return {static_cast<time_t>(nanoseconds / one_second),
          static_cast<long>(nanoseconds % one_second)};
}

// std::chrono's steady_clock::now() and system_clock::now().
LIFEGUARD_MODEL(std::uint64_t, _ZNSt6chrono3_V212steady_clock3nowEv, ()) {
  return read_clock(CLOCK_MONOTONIC, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(std::uint64_t, _ZNSt6chrono3_V212system_clock3nowEv, ()) {
  return read_clock(CLOCK_REALTIME, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_timed_wait_ends() { ask(service::end_rechecks); }

LIFEGUARD_HOOK std::uint64_t __lifeguard_cycles() {
  return read_clock(CLOCK_MONOTONIC, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, clock_gettime, (clockid_t clock, timespec* time)) {
  if (!counts_processor_time(clock) && !start_of(clock)) return fail_with(EINVAL);
  *time = as_timespec(counts_processor_time(clock)
                          ? processor_time(clock == CLOCK_THREAD_CPUTIME_ID, LIFEGUARD_SITE)
                          : read_clock(clock, LIFEGUARD_SITE));
  // libstdc++ calls this one itself, in the timed waits of futures.
  if (!image().standard_library.contains(LIFEGUARD_SITE)) log_write(time, sizeof *time);
  return 0;
}

LIFEGUARD_MODEL(int, clock_getres, (clockid_t clock, timespec* resolution)) {
  if (!counts_processor_time(clock) && !start_of(clock)) return fail_with(EINVAL);
  write_value(resolution, as_timespec(resolution_of(clock)));
  return 0;
}

LIFEGUARD_MODEL(int, pthread_getcpuclockid, (pthread_t thread, clockid_t* clock)) {
  if (thread != port.handle)
    refuse("the program asks for another thread's processor time, which is not modelled");
  write_value(clock, CLOCK_THREAD_CPUTIME_ID);
  return 0;
}
LIFEGUARD_MODEL(int, clock_getcpuclockid, (pid_t /*process*/, clockid_t* clock)) {
  write_value(clock, CLOCK_PROCESS_CPUTIME_ID);
  return 0;
}

LIFEGUARD_MODEL(int, timespec_get, (timespec * time, int base)) {
  write_value(time, as_timespec(read_clock(CLOCK_REALTIME, LIFEGUARD_SITE)));
  return base;
}

LIFEGUARD_LOGGED(int, gettimeofday, (timeval * time)) {
  const timespec exact = as_timespec(read_clock(CLOCK_REALTIME, LIFEGUARD_SITE));
  write_value(time, {exact.tv_sec, exact.tv_nsec / 1000});
  return 0;
}

LIFEGUARD_MODEL(time_t, time, (time_t * copy)) {
  const time_t seconds = as_timespec(read_clock(CLOCK_REALTIME, LIFEGUARD_SITE)).tv_sec;
  write_value(copy, seconds);
  return seconds;
}

LIFEGUARD_MODEL(clock_t, clock, ()) {
  return static_cast<clock_t>(processor_time(false, LIFEGUARD_SITE) /
                              (one_second / CLOCKS_PER_SEC));
}

LIFEGUARD_MODEL(int, getrusage, (int whose, rusage* usage)) {
  const timespec used = as_timespec(processor_time(whose == RUSAGE_THREAD, LIFEGUARD_SITE));
  write_value(usage, {.ru_utime = {used.tv_sec, used.tv_nsec / 1000}});
  return 0;
}

LIFEGUARD_LOGGED(int, nanosleep, (const timespec* length, timespec* left)) {
  return with_errno(sleep_until(deadline_after(read_value(length)), left, LIFEGUARD_SITE));
}
LIFEGUARD_ALIAS(thrd_sleep, nanosleep);

LIFEGUARD_MODEL(int, clock_nanosleep,
                (clockid_t clock, int flags, const timespec* time, timespec* left)) {
  if (!start_of(clock)) return EINVAL;
  return sleep_until(
      (flags & TIMER_ABSTIME) != 0 ? deadline_at(clock, time) : deadline_after(read_value(time)),
      left, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(unsigned, sleep, (unsigned seconds)) {
  Deadline deadline = deadline_after(seconds * one_second);
  return sleep_until(deadline, LIFEGUARD_SITE) == 0
             ? 0
             : static_cast<unsigned>(deadline.time / one_second);
}
LIFEGUARD_MODEL(int, usleep, (useconds_t microseconds)) {
  return with_errno(
      sleep_until(deadline_after(std::uint64_t{microseconds} * 1000), nullptr, LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(int, sched_yield, ()) {
  ask(step::sleep, {.flags = flag::timed | flag::relative, .site = LIFEGUARD_SITE});
  return 0;
}
LIFEGUARD_ALIAS(thrd_yield, sched_yield);
LIFEGUARD_ALIAS(pthread_yield, sched_yield);

}  // namespace lifeguard::checker
