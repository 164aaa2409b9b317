// Tells an observer what an execution does. Each event gets a number, or -1 if nobody is watching.
#pragma once

#include <functional>
#include <vector>

#include "checker/base/event.hpp"
#include "checker/machine/threads.hpp"

namespace lifeguard::checker {

// For memory in which the explainer may find no variable. Empty if there is none.
const char* name_of_last_resort(std::uintptr_t address);

class Tracer {
 public:
  using Observer = std::function<void(const Event&)>;

  // Reports every event from now on; an empty observer stops that.
  void observe(Observer observer, int first_event = 0);
  // Says which execution is about to be observed, so that a long one can be cut in the middle.
  void expect(std::size_t steps, std::uintptr_t failing_address);
  void note_preemption() { preempting_ = true; }

  bool is_on() const { return static_cast<bool>(observer_); }
  int events() const { return events_; }
  std::vector<Frame>& stack_of(int thread) { return stacks_[thread]; }

  // Decides how much of the next step to tell. Steps count from the first choice.
  void pace(std::size_t steps_taken);

  Event event_of(const Thread& thread, Action action) const;
  int emit(Event event);
  // The thread's present step.
  int show(const Thread& thread, Action action, std::uint64_t value = 0, int other = -1) {
    return is_on() ? show_step(thread, action, value, other) : -1;
  }
  int show_bytes(const Thread& thread, Action action, Span bytes);
  // What is not worth telling as a rule, but is if the execution will fail on these bytes.
  int show_if_to_blame(const Thread& thread, Action action, Span bytes);
  int show_text(const Thread& thread, Action action, std::string text);

 private:
  int show_step(const Thread& thread, Action action, std::uint64_t value, int other);

  Observer observer_;
  int events_ = 0;
  std::size_t expected_steps_ = 0;
  bool preempting_ = false;
  std::vector<std::vector<Frame>> stacks_{limits::threads};
};

}  // namespace lifeguard::checker
