// Clocks, sleeps and yields. All clocks are one, and a sleep only moves it.
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "checker/hooks/cancellation.hpp"
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

std::uint64_t now(std::uintptr_t site) {
  if (port.simulating) return static_cast<std::uint64_t>(ask({.op = Op::read_clock, .site = site}));
  return 0;
}

timespec now_as_timespec(std::uintptr_t site) {
  const std::uint64_t time = now(site);
  return {static_cast<time_t>(time / second), static_cast<long>(time % second)};
}

int yield_for(std::uint64_t nanoseconds, std::uintptr_t site, std::uint64_t until = 0) {
  if (port.simulating)
    ask({.op = Op::yield, .site = site, .deadline = until, .operand = nanoseconds});
  return 0;
}

int pause_for(std::uint64_t nanoseconds, std::uintptr_t site, std::uint64_t until = 0) {
  yield_for(nanoseconds, site, until);
  cancellation_point(site);
  return 0;
}

}  // namespace

// std::chrono's steady_clock::now() and system_clock::now().
LIFEGUARD_HOOK std::uint64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  return now(LIFEGUARD_SITE);
}
LIFEGUARD_HOOK std::uint64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() {
  return now(LIFEGUARD_SITE);
}

// libstdc++ calls this one itself, in the timed waits of futures.
LIFEGUARD_HOOK int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(clock_gettime)(clock, time);
  *time = now_as_timespec(LIFEGUARD_SITE);
  return 0;
}

LIFEGUARD_HOOK int __wrap_timespec_get(timespec* time, int base) {
  *time = now_as_timespec(LIFEGUARD_SITE);
  return base;
}

LIFEGUARD_HOOK int __wrap_gettimeofday(timeval* time, void* /*zone*/) {
  const timespec exact = now_as_timespec(LIFEGUARD_SITE);
  if (time != nullptr) *time = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

LIFEGUARD_HOOK time_t __wrap_time(time_t* copy) {
  const time_t seconds = now_as_timespec(LIFEGUARD_SITE).tv_sec;
  if (copy != nullptr) *copy = seconds;
  return seconds;
}

LIFEGUARD_HOOK clock_t __wrap_clock() {
  return static_cast<clock_t>(now(LIFEGUARD_SITE) / (second / CLOCKS_PER_SEC));
}

LIFEGUARD_HOOK int __wrap_nanosleep(const timespec* length, timespec* /*left*/) {
  return pause_for(nanoseconds_in(*length), LIFEGUARD_SITE);
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_nanosleep")]] decltype(__wrap_nanosleep) __wrap_thrd_sleep;

LIFEGUARD_HOOK int __wrap_clock_nanosleep(clockid_t /*clock*/, int flags, const timespec* time,
                                          timespec* /*left*/) {
  return (flags & TIMER_ABSTIME) != 0 ? pause_for(0, LIFEGUARD_SITE, nanoseconds_in(*time))
                                      : pause_for(nanoseconds_in(*time), LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int __wrap_sleep(unsigned seconds) {
  return pause_for(seconds * second, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK int __wrap_usleep(useconds_t microseconds) {
  return pause_for(std::uint64_t{microseconds} * 1000, LIFEGUARD_SITE);
}

// With nothing to watch, these two are sleeps.
LIFEGUARD_HOOK int __wrap_poll(void* /*files*/, unsigned long count, int milliseconds) {
  if (count != 0 || milliseconds < 0) refuse("the program calls poll, which is not modelled");
  return pause_for(milliseconds * (second / 1000), LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int __wrap_select(int count, void* /*readable*/, void* /*writable*/,
                                 void* /*failed*/, const timeval* length) {
  if (count != 0 || length == nullptr) refuse("the program calls select, which is not modelled");
  return pause_for(nanoseconds_in({length->tv_sec, length->tv_usec * 1000}), LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int __wrap_sched_yield() { return yield_for(0, LIFEGUARD_SITE); }
LIFEGUARD_HOOK [[gnu::alias("__wrap_sched_yield")]] decltype(__wrap_sched_yield) __wrap_thrd_yield,
    __wrap_pthread_yield;

}  // namespace lifeguard::checker
