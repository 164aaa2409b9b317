// Time is a number in each thread that travels with every synchronisation. Any timeout may fire at
// any moment, and moves its thread's time to the deadline.
//
// A growing time would make every round of a polling loop a new state. So while the program reads
// the clock only to compute deadlines, time stands still, except that libstdc++ must see the
// deadline pass after a timeout. Any other read turns on feature::absolute_time.
#include <array>
#include <utility>

#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

// A loop that watches the clock sees it speed up, and so ends soon.
constexpr std::array<std::uint64_t, 4> ticks{1'000, 1'000'000, 32'000'000, 1'000'000'000};
constexpr std::uint64_t stall = 86'400'000'000'000;

std::uint64_t saturating_sum(std::uint64_t time, Value more) {
  return static_cast<std::uint64_t>(std::min<Value>(time + more, INT64_MAX));
}

}  // namespace

// A reading from before the first choice matters only if the program reads the clock again.
void Machine::stop_time(Thread& main) {
  boot_time_ = main.actor.time;
  if (main.request.has(flag::timed)) return;
  read_clock_while_booting_ |= std::exchange(main.clock_reads.unexplained, false);
}

// A thread may be kept off the processor for any time before it reads the clock.
bool Machine::may_stall(const Thread& thread) const {
  return thread.request.op == Op::read_clock && booted_ && has(feature::absolute_time) &&
         !in_library_header(thread.request.site);
}

Value Machine::read_clock(Thread& thread, Option option) {
  ClockReads& reads = thread.clock_reads;
  const std::uintptr_t site = thread.request.site;
  const bool own = !in_library_header(site);
  std::uint64_t& time = thread.actor.time;
  has_read_clock_ = true;

  if (booted_ && !has(feature::absolute_time)) {
    account_for_clock_reads(thread);
    if (!own) return std::max(boot_time_, std::exchange(reads.recheck, 0));
    if (read_clock_while_booting_ || (reads.site != 0 && reads.site != site)) {
      require(feature::absolute_time);
    }
    reads.site = site;
    reads.unexplained = true;
    return boot_time_;
  }

  if (!own) return time;
  if (!booted_) {
    read_clock_while_booting_ |= reads.site != 0;
    reads.unexplained = true;
  }
  if ((option & spurious_option) != 0) {
    time = saturating_sum(time, stall);
    if (tracing()) {
      Event event = event_of(thread, Action::note);
      event.text = "is held up for a day";
      emit(std::move(event));
    }
  }
  reads.repeats = reads.site == site ? std::min<int>(reads.repeats + 1, ticks.size() - 1) : 0;
  reads.site = site;
  return std::exchange(time, saturating_sum(time, ticks[reads.repeats]));
}

void Machine::account_for_clock_reads(const Thread& thread) {
  if (thread.clock_reads.unexplained) require(feature::absolute_time);
}

void Machine::sleep(Thread& thread) {
  const Request& request = thread.request;
  account_for_clock_reads(thread);
  const std::uint64_t before = thread.actor.time;
  thread.actor.time = std::max(saturating_sum(before, request.operand), request.deadline);
  const std::uint64_t slept = thread.actor.time - before;
  show(thread, slept == 0 ? Action::yield : Action::sleep, slept);
}

void Machine::begin_timed_wait(Thread& thread) {
  if (thread.request.has(flag::timed)) thread.clock_reads.unexplained = false;
}

void Machine::time_out(Thread& thread) {
  const Request& request = thread.request;
  std::uint64_t& time = thread.actor.time;
  time = request.has(flag::relative) ? saturating_sum(time, request.deadline)
                                     : std::max(time, request.deadline);
  if (request.has(flag::rechecks) && !has(feature::absolute_time) && booted_) {
    thread.clock_reads.recheck = request.deadline;
  }
}

}  // namespace lifeguard::checker
