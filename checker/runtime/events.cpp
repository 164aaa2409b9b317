// The events that tell an observer what an execution does.
#include <cstring>
#include <utility>

#include "checker/runtime/layout.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

std::uint64_t first_bytes(const Event& event) {
  std::uint64_t value = 0;
  std::memcpy(&value, pointer_to<void>(event.address), std::min(event.size, sizeof value));
  return value;
}

}  // namespace

Event Machine::event_of(const Thread& thread, Action action) const {
  Event event;
  event.thread = thread.id();
  event.action = action;
  event.address = thread.request.address & ~phantom_bits;
  event.size = thread.request.size;
  event.order = action == Action::fence ? thread.request.order : Order::plain;
  event.stack = stacks_[thread.id()];
  return event;
}

void Machine::expect(std::size_t steps, std::uintptr_t failing_address) {
  expected_steps_ = steps;
  port.narration.focus = failing_address;
}

void Machine::pace_narration() {
  constexpr int first_events = 10'000;
  constexpr std::size_t last_steps = 500;
  const bool early = events_ < first_events;
  Narration& narration = port.narration;
  narration.skips_steps = !early && (!booted_ || schedule_.size() + last_steps < expected_steps_);
  narration.accesses_left = early ? 1000 : narration.skips_steps ? 0 : 20;
  narration.focus_left.fill(events_ < 10 * first_events || !narration.skips_steps ? 2 : 0);
}

int Machine::emit(Event event) {
  const bool is_landmark =
      event.action == Action::spawn || event.action == Action::join || event.action == Action::exit;
  if (port.narration.skips_steps && event.stack.empty() && !is_landmark) return -1;
  event.preempts = std::exchange(preempting_, false);
  observer_(event);
  return events_++;
}

int Machine::show_traced(const Thread& thread, Action action, std::uint64_t value, int other) {
  if (thread.request.has(flag::hidden)) return -1;
  Event event = event_of(thread, action);
  event.value = value;
  event.other = other;
  return emit(std::move(event));
}

void Machine::trace_access(Thread& thread, const Request& request) {
  const bool writes = request.has(flag::writes);
  Event event = event_of(thread, writes ? Action::write : Action::read);
  event.address = request.address;
  event.size = static_cast<std::size_t>(request.operand);
  // A hook comes before its access, so a write's value is known only at the next request.
  unfinished_write_ = std::move(event);
  if (!writes) finish_traced_write(thread);
}

void Machine::finish_traced_write(Thread& thread) {
  if (!unfinished_write_) return;
  Event event = *std::exchange(unfinished_write_, std::nullopt);
  const Span bytes{event.address, event.address + event.size};
  const AccessKind kind = event.action == Action::write ? AccessKind::write : AccessKind::read;
  event.value = first_bytes(event);
  const int number = emit(std::move(event));
  if (check_live(thread, bytes, number)) {
    access(thread, bytes, kind, number);
  }
}

}  // namespace lifeguard::checker
