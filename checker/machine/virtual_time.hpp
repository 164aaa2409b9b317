// Time is a number in each thread that travels with every synchronisation, so a sleep costs nothing
// and orders nothing.
//
// A near deadline may come at any moment. A distant one comes only once no other thread could run
// before it, counting the time that each has slept. An endless one never comes.
//
// A growing time would make every round of a polling loop a new state. So while the program reads
// the clock only to compute deadlines, the clock stands still, except that libstdc++ must see the
// deadline pass after a timeout. Any other read turns on feature::absolute_time.
//
// A reading may serve a deadline and a stopwatch at once. So in one place in each execution the
// search lets the standing clock leap. A failure after that does not replay with absolute time,
// and the driver then turns that on.
#pragma once

#include "checker/machine/model.hpp"

namespace lifeguard::checker {

class VirtualTime {
 public:
  struct State {
    std::uint64_t horizon = 0;
    std::uint64_t starvation = 0;  // See hold_ups.hpp.
    std::uint64_t waste = 0;       // Likewise.
    bool has_slept = false;
    bool has_leapt = false;
  } state;

  VirtualTime(Model& model, Tracer& tracer);

  // Call at the first choice.
  void stop_clock(Thread& main);
  bool has_been_read() const { return has_been_read_; }
  bool has_been_read_by_program() const { return read_by_program_; }
  // For more than a deadline.
  bool is_watched() const {
    return read_by_program_ && (read_while_booting_ || model_.has(feature::absolute_time));
  }

  // What a deadline computed now would count from.
  std::uint64_t now(const Thread& thread) const;
  // A thread may be kept off the processor for any time before it reads the clock.
  // `has_threads` is whether the program has ever started one.
  bool may_stall(const Thread& thread, bool has_threads) const;
  bool may_leap(const Thread& thread) const;
  void leap(Thread& thread) { state.has_leapt = thread.clock.has_leapt = true; }
  std::uint64_t read(Thread& thread, bool stalls, bool has_threads);
  // How long the thread's next reading must wait, under the fair clock.
  static std::uint64_t fair_delay(const Thread& thread);
  // Under the fair clock a thread that only polls must use time too, or no sleeper would wake.
  static void note_access(Thread& thread, LogKind kind, Span bytes);
  static bool counts_as_spin(Thread& thread, bool writes);
  // Call at a sleep or a timed wait, which may be what the last reading was for.
  void explain_reads(Thread& thread);
  // Call where a reading has turned out not to be for a deadline.
  void account_for_reads(const Thread& thread);

  // Sets Thread::clock's `due` and `expiry` for the thread's request, whose deadline this is.
  void begin_wait(Thread& thread, std::uint64_t distance);
  std::uint64_t distance_to_deadline(const Thread& thread) const;
  // While the clock stands still, nothing shows how long ago a deadline was worked out. A failure
  // that needs it to be older than it is does not replay with absolute time.
  std::uint64_t earliest_due(const Thread& waiter) const;
  // Call when a wait ends before its deadline, which may pass while the thread waits for its lock.
  void note_wake(Thread& thread) const;
  // Moves the thread on to its deadline.
  void expire(Thread& thread);
  static void end_rechecks(Thread& thread);
  // Whether the thread has slept so long that a distant deadline may lie behind it.
  bool is_late(const Thread& thread) const;

 private:
  // How much further the thread's clock may get ahead of the time that it has slept.
  std::uint64_t longest_delay(const Thread& thread, bool has_threads) const;
  bool limits_delays() const {
    return port.rules.limits_delays && !model_.has(feature::long_delays);
  }
  std::uint64_t standing_time(const Thread& thread) const;
  bool stands_still() const { return port.booted && !model_.has(feature::absolute_time); }

  Model& model_;
  Tracer& tracer_;
  std::uint64_t stopped_at_ = 0;
  std::uint64_t slept_when_stopped_ = 0;
  bool has_been_read_ = false;
  bool read_by_program_ = false;
  bool read_while_booting_ = false;
};

}  // namespace lifeguard::checker
