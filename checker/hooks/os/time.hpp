// Turns the program's times into the machine's deadlines.
#pragma once

#include <cstdint>
#include <ctime>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

// The default one never comes.
// It fits two registers. In a frame, its padding would tell equal states apart.
struct Deadline {
  std::uint32_t flags = 0;  // A timed operation may give up, so it is also an attempt.
  int error = 0;
  std::uint64_t time = 0;
};

Deadline deadline_of(clockid_t clock, const timespec& time);
// The same for the program's own memory, or null.
Deadline deadline_at(clockid_t clock, const timespec* time);
Deadline deadline_after(std::uint64_t nanoseconds);
Deadline deadline_after(const timespec& length);

// As a deadline would count it. This is not a reading of the clock.
std::uint64_t time_now();
timespec time_of_day_at(std::uint64_t time);

// A sleep cannot end before an alarm that is due first. Answers 0, or EINTR and shortens the sleep.
int wait_for_earlier_alarm(Deadline& deadline, std::uintptr_t site);

// Call before a step that a loop may spin on.
void rest_if_spinning(bool writes, std::uintptr_t site);
inline void note_poll(bool writes, std::uintptr_t site) {
  if (port.rules.fair_clock) [[unlikely]] {
    rest_if_spinning(writes, site);
  }
}

timespec as_timespec(std::uint64_t nanoseconds);

}  // namespace lifeguard::checker
