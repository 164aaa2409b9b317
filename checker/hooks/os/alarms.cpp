// The timers of alarm() and setitimer(). A thread of ours waits for each, and sends the signal.
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/os/time.hpp"
#include "checker/hooks/threads/interruptions.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

struct AlarmClock {
  std::uint64_t due = 0;
  std::uint64_t delay = 0;
  std::uint64_t interval = 0;
  unsigned number = 0;
  bool has_rung_oddly = false;
};
// By ITIMER_REAL, ITIMER_VIRTUAL and ITIMER_PROF.
LIFEGUARD_STATE std::array<AlarmClock, 3> alarm_clocks;
constexpr std::array alarm_signals{SIGALRM, SIGVTALRM, SIGPROF};

void* play_alarm_clock(void* argument) {
  describe(Action::name, "alarm clock");
  const std::size_t which = address_of(argument) % alarm_clocks.size();
  const std::size_t number = address_of(argument) / alarm_clocks.size();
  AlarmClock& alarm_clock = alarm_clocks[which];
  const auto is_replaced = [&] { return alarm_clock.number != number; };
  const std::uint32_t flags =
      flag::timed | flag::relative | (which == ITIMER_REAL ? 0 : flag::processor_time);
  for (std::uint64_t delay = alarm_clock.delay; delay != 0; delay = alarm_clock.interval) {
    if (await({"an alarm", pointer_to<void>(surroundings), 0, flags, delay}, is_replaced) == 0)
      break;
    signal_own_process(alarm_signals[which]);
    if (is_replaced()) break;
    alarm_clock.due = alarm_clock.interval == 0 ? 0 : time_now() + alarm_clock.interval;
    alarm_clock.has_rung_oddly = !alarm_clock.has_rung_oddly;
  }
  return nullptr;
}

// Returns the time that the earlier alarm had left.
std::uint64_t set_alarm(int which, std::uint64_t delay, std::uint64_t interval,
                        std::uintptr_t site) {
  AlarmClock& alarm_clock = alarm_clocks[which];
  announce_own_change(site);
  const std::uint64_t now = time_now();
  const std::uint64_t left = alarm_clock.due == 0 ? 0 : std::max(alarm_clock.due, now + 1000) - now;
  alarm_clock.due = delay == 0 ? 0 : now + delay;
  alarm_clock.delay = delay;
  alarm_clock.interval = interval;
  ++alarm_clock.number;
  if (delay == 0) return left;
  start_daemon(play_alarm_clock, pointer_to<void>(alarm_clock.number * alarm_clocks.size() + which),
               site);
  require(feature::interruptions);
  return left;
}

}  // namespace

int wait_for_earlier_alarm(Deadline& deadline, std::uintptr_t site) {
  const AlarmClock& alarm_clock = alarm_clocks[ITIMER_REAL];
  if (alarm_clock.due == 0) return 0;
  announce_own_change(site);
  const bool is_relative = (deadline.flags & flag::relative) != 0;
  if (alarm_clock.due == 0 || alarm_clock.due >= deadline.time + (is_relative ? time_now() : 0))
    return 0;
  const Interruptions& own = own_interruptions();
  const std::uint64_t until_alarm = alarm_clock.due - std::min(alarm_clock.due, time_now());
  const auto is_over = [&, number = alarm_clock.number, oddly = alarm_clock.has_rung_oddly] {
    return alarm_clock.number != number || alarm_clock.has_rung_oddly != oddly;
  };
  const int error = await(
      {"a sleep", pointer_to<void>(surroundings), site, flag::cancellable | flag::interruptible},
      [&] { return is_over() && (own.pending & ~own.blocked) == 0; });
  if (error == EINTR && is_relative && is_over())
    deadline.time -= std::min(deadline.time, until_alarm);
  return error;
}

LIFEGUARD_MODEL(unsigned, alarm, (unsigned seconds)) {
  return (set_alarm(ITIMER_REAL, seconds * one_second, 0, LIFEGUARD_SITE) + one_second - 1) /
         one_second;
}
LIFEGUARD_MODEL(useconds_t, ualarm, (useconds_t delay, useconds_t period)) {
  constexpr std::uint64_t microsecond = 1000;
  return set_alarm(ITIMER_REAL, delay * microsecond, period * microsecond, LIFEGUARD_SITE) /
         microsecond;
}
LIFEGUARD_MODEL(int, setitimer, (int which, const itimerval* given, itimerval* old)) {
  if (which < ITIMER_REAL || which > ITIMER_PROF) return fail_with(EINVAL);
  const auto nanoseconds = [](timeval time) {
    return time.tv_sec * one_second + time.tv_usec * 1000;
  };
  const itimerval timer = read_value(given);
  const timespec left = as_timespec(set_alarm(which, nanoseconds(timer.it_value),
                                              nanoseconds(timer.it_interval), LIFEGUARD_SITE));
  write_value(old, {{}, {left.tv_sec, left.tv_nsec / 1000}});
  return 0;
}

}  // namespace lifeguard::checker
