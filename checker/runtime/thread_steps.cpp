// Steps that start, join and end threads, and the program.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "checker/runtime/heap.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {

Thread& Machine::add_thread(Value function, Value argument, std::size_t stack_bytes) {
  const int id = threads();
  Thread& thread = state_.threads.emplace_back();
  thread.actor.id = id;
  thread.user = Usage::user_of(id, 0);
  thread.request.operand = function;
  thread.request.expected = argument;
  thread.stack_pointer = slots_.prepare(id, stack_bytes);
  thread.heap_top = heap::first_address(id);
  timeline_.advance(thread.actor);
  if (tracing()) stacks_[id].clear();
  prepare(thread);
  return thread;
}

Value Machine::spawn(Thread& parent) {
  const Request& request = parent.request;
  if (threads() == limits::threads || request.other > limits::stack_bytes) {
    give_up_on(threads() == limits::threads
                   ? fmt::format("the program starts more than {} threads", limits::threads - 1)
                   : fmt::format("a thread asks for a stack of more than {} MB",
                                 limits::stack_bytes / megabyte));
    return 0;
  }
  Thread& child = add_thread(request.operand, request.expected,
                             std::max(request.other, limits::default_stack_bytes));
  child.actor.now |= parent.actor.now;
  child.actor.time = parent.actor.time;
  child.detached = request.has(flag::detached);
  *pointer_to<pthread_t>(request.address) = slots_[child.id()].handle;
  ++state_.totals.unjoined;
  show(parent, Action::spawn, 0, child.id());
  return 0;
}

Value Machine::join(Thread& thread) {
  Thread& target = state_.threads[thread.request.other];
  if (target.phase == Phase::joined || target.detached) {
    fail_here(thread, "misuse",
              target.detached ? "a detached thread is joined" : "a thread is joined twice");
    return 0;
  }
  thread.actor.now |= target.actor.now;
  thread.actor.time = std::max(thread.actor.time, target.actor.time);
  target.phase = Phase::joined;
  --state_.totals.unjoined;
  show(thread, Action::join, 0, target.id());
  return target.request.operand;
}

void Machine::finish(Thread& thread) {
  show(thread, Action::exit);
  account_for_clock_reads(thread);
  thread.phase = Phase::finished;
  thread.never_blocks = false;
  thread.operation = {};
  Slot& slot = slots_[thread.id()];
  thread.stack_pointer = pointer_to<void>(slot.stack_top);
  slot.ran = true;
  for (const Span span : slot.thread_locals) {
    std::memset(pointer_to<void>(span.begin), 0, span.end - span.begin);
  }
  if (std::ranges::none_of(state_.threads,
                           [](const Thread& each) { return each.phase == Phase::live; })) {
    arrive_at_exit(thread, 0);
  }
}

// Exiting only cuts the other threads short, so it waits until they have done all they can.
void Machine::arrive_at_exit(const Thread& thread, int exit_status) {
  account_for_clock_reads(thread);
  if (status_ != Status::running) return;
  if (exit_status != 0) {
    return fail_here(thread, "exit-status",
                     fmt::format("the program exits with status {}", exit_status));
  }
  if (!state_.totals.may_exit) ++outcomes_[state_.totals.outcome].count;
  state_.totals.may_exit = true;
}

}  // namespace lifeguard::checker
