#include "checker/machine/tracer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "checker/port/port.hpp"

namespace lifeguard::checker {

const char* name_of_last_resort(std::uintptr_t address) {
  if (layout::in_slots(address) && layout::in_stack(address, layout::owner(address)))
    return "an unnamed local";
  for (const NamedState* state = NamedState::first; state != nullptr; state = state->next) {
    if (state->bytes.contains(address)) return state->name;
  }
  return "";
}

void Tracer::observe(Observer observer, int first_event) {
  observer_ = std::move(observer);
  port.tracing = is_on();
  events_ = first_event;
}

void Tracer::expect(std::size_t steps, std::uintptr_t failing_address) {
  expected_steps_ = steps;
  port.narration.focus = failing_address;
}

void Tracer::pace(std::size_t steps_taken) {
  constexpr int first_events = 10'000;
  constexpr std::size_t last_steps = 500;
  const bool early = events_ < first_events;
  Narration& narration = port.narration;
  narration.skips_steps = !early && (!port.booted || steps_taken + last_steps < expected_steps_);
  narration.accesses_left = early ? 1000 : narration.skips_steps ? 0 : 20;
  narration.focus_left.fill(events_ < 10 * first_events || !narration.skips_steps ? 2 : 0);
}

Event Tracer::event_of(const Thread& thread, Action action) const {
  Event event;
  event.thread = thread.id();
  event.action = action;
  event.address = thread.request.address & ~phantom_bits;
  event.size = thread.request.size;
  event.order = action == Action::fence ? thread.request.order : Order::plain;
  event.stack = stacks_[thread.id()];
  return event;
}

int Tracer::emit(Event event) {
  const bool is_landmark =
      event.action == Action::spawn || event.action == Action::join || event.action == Action::exit;
  if (port.narration.skips_steps && event.stack.empty() && !is_landmark) return -1;
  event.is_abridged = port.narration.skips_steps;
  event.preempts = std::exchange(preempting_, false);
  observer_(event);
  return events_++;
}

int Tracer::show_step(const Thread& thread, Action action, std::uint64_t value, int other) {
  if (thread.request.has(flag::hidden)) return -1;
  Event event = event_of(thread, action);
  if (action == Action::detach) event.address = event.size = 0;
  event.value = value;
  event.text = name_of_last_resort(event.address);
  event.other = other;
  return emit(std::move(event));
}

int Tracer::show_bytes(const Thread& thread, Action action, Span bytes) {
  if (!is_on()) return -1;
  Event event = event_of(thread, action);
  event.address = bytes.begin;
  event.size = bytes.size();
  event.text = name_of_last_resort(bytes.begin);
  if (action == Action::read || action == Action::write) {
    std::memcpy(&event.value, pointer_to<void>(bytes.begin),
                std::min(event.size, sizeof event.value));
  }
  const auto is_destroyed = [](std::uint8_t byte) {
    return byte == static_cast<std::uint8_t>(__lifeguard_junk ^ destroyed_bit);
  };
  event.destroys = action == Action::write && bytes.size() > 1 &&
                   std::all_of(pointer_to<std::uint8_t>(bytes.begin),
                               pointer_to<std::uint8_t>(bytes.end), is_destroyed);
  return emit(std::move(event));
}

int Tracer::show_if_to_blame(const Thread& thread, Action action, Span bytes) {
  const std::uintptr_t focus = port.narration.focus;
  return bytes.contains(focus) ? show_bytes(thread, action, {focus, bytes.end}) : -1;
}

int Tracer::show_text(const Thread& thread, Action action, std::string text) {
  if (!is_on()) return -1;
  Event event = event_of(thread, action);
  event.address = event.size = 0;
  event.text = std::move(text);
  return emit(std::move(event));
}

}  // namespace lifeguard::checker
