// Requests that are answered at once, and how executions fail.
#include <fmt/core.h>

#include <utility>

#include "checker/runtime/layout.hpp"
#include "checker/runtime/machine.hpp"

namespace lifeguard::checker {
namespace {

const char* text_at(std::uintptr_t address) { return pointer_to<const char>(address); }

Action stuck_action(Op op) {
  switch (op) {
    case Op::lock:
    case Op::once_enter:
      return Action::lock;
    case Op::lock_shared:
      return Action::lock_shared;
    case Op::park:
      return Action::wait;
    case Op::sem_wait:
      return Action::sem_wait;
    case Op::join:
      return Action::join;
    default:
      return Action::read;
  }
}

}  // namespace

Value Machine::serve(Thread& thread, const Request& request) {
  switch (request.op) {
    case Op::access:
      trace_access(thread, request);
      return 0;
    case Op::allocate:
      return allocate(thread, request);
    case Op::release:
      release(thread, request.address);
      return 0;
    case Op::destroy:
      return destroy(thread, request.address);
    case Op::detach:
      if (std::exchange(state_.threads[request.other].detached, true) ||
          state_.threads[request.other].phase == Phase::joined) {
        fail_here(thread, "misuse", "a thread is detached after it was joined or detached");
      }
      return 0;
    case Op::describe:
      if (tracing()) {
        Event event = event_of(thread, static_cast<Action>(request.flags));
        event.address = event.size = 0;
        event.text = text_at(request.address);
        emit(std::move(event));
      }
      return 0;
    case Op::outcome: {
      const auto [known, is_new] =
          outcome_numbers_.try_emplace(text_at(request.address), outcomes_.size());
      if (is_new) {
        outcomes_.push_back({known->first, XXH3_64bits(known->first.data(), known->first.size())});
      }
      state_.totals.outcome = known->second;
      return 0;
    }
    case Op::fail:
      fail_here(thread, text_at(request.other), text_at(request.address));
      failure_site_ = request.site;
      if (trouble_ == "stack-overflow") extra_effort += limits::default_stack_bytes / 256;
      if (trouble_ == "terminate") subject_.explain_failure("terminate");
      return 0;
    case Op::unsupported:
      give_up_on(text_at(request.address));
      return 0;
    case Op::incomplete:
      spoil_proof(text_at(request.address));
      return 0;
    default:
      return 0;
  }
}

std::map<std::string, std::uint64_t> Machine::outcomes() const {
  std::map<std::string, std::uint64_t> counts;
  for (const Outcome& outcome : std::span(outcomes_).subspan(1)) {
    if (outcome.count != 0) counts[outcome.text] = outcome.count;
  }
  return counts;
}

void Machine::forget_outcomes() {
  for (Outcome& outcome : outcomes_) outcome.count = 0;
  // A program with no choices got to its end while booting, and will not pass there again.
  if (root_.state.totals.may_exit) outcomes_[root_.state.totals.outcome].count = 1;
}

void Machine::fail(const char* kind, std::string message, int event, int earlier) {
  if (status_ != Status::running) return;
  status_ = Status::failed;
  trouble_ = kind;
  failure_site_ = 0;
  reworded_ = raced_with_free_ = livelocked_ = false;
  ending_ = {kind, std::move(message), event, earlier, {}};
}

void Machine::fail_here(const Thread& thread, const char* kind, std::string message) {
  int number = -1;
  if (tracing()) {
    Event event = event_of(thread, Action::fail);
    event.text = message;
    event.address = event.size = 0;
    number = emit(std::move(event));
  }
  fail(kind, std::move(message), number);
}

void Machine::reword_failure(const char* kind, const char* message) {
  if (status_ != Status::failed || std::exchange(reworded_, true)) return;
  trouble_ = ending_.kind = kind;
  ending_.message = message;
}

void Machine::give_up_on(std::string what) {
  if (status_ != Status::running) return;
  status_ = Status::unsupported;
  trouble_ = std::move(what);
}

void Machine::spoil_proof(std::string_view reason) {
  if (incompleteness().empty())
    reason.copy(shared_->incompleteness.data(), shared_->incompleteness.size() - 1);
}

void Machine::conclude() {
  if (status_ != Status::running) return;
  bool moves = false;
  for (const Thread& thread : state_.threads) {
    moves |= readiness(thread.id()) >= Readiness::timeout;
    if (thread.phase != Phase::live || thread.request.op != Op::hang) continue;
    return give_up_on(
        thread.request.address != 0
            ? text_at(thread.request.address)
            : "a thread computes or prints in an endless loop with no synchronisation");
  }
  if (may_exit()) return;

  const char* kind = moves ? "livelock" : "deadlock";
  fail(kind, "", -1);
  livelocked_ = moves;
  for (const Thread& thread : state_.threads) {
    if (!tracing() || thread.phase != Phase::live) continue;
    const Request& request = thread.request;
    const bool spins = readiness(thread.id()) >= Readiness::timeout;
    StuckThread stuck{thread.id(), spins ? Action::read : stuck_action(request.op),
                      request.address & ~phantom_bits, -1, stacks_[thread.id()]};
    if (request.op == Op::join) stuck.holder = static_cast<int>(request.other);
    if (thread.object >= 0 && !spins) stuck.holder = state_.objects[thread.object].owner;
    ending_.stuck.push_back(std::move(stuck));
  }
  uncommitted_ = true;
  subject_.explain_failure(kind);
}

}  // namespace lifeguard::checker
