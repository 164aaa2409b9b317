#include "checker/machine/stuck.hpp"

#include "checker/machine/dependencies.hpp"
#include "checker/machine/priorities.hpp"

namespace lifeguard::checker {
namespace {

// The threads that must all move before this one can, if there are any in particular.
std::vector<int> holders_for(const Execution& execution, const Thread& thread) {
  const Request& request = thread.request;
  if (request.is(step::join)) return {static_cast<int>(request.other)};
  const int object = thread.dependency.object;
  if (object < 0) return {};
  if (execution.objects[object].owner >= 0) return {execution.objects[object].owner};
  std::vector<int> holders;
  for (const Thread& other : execution.threads) {
    const bool is_writer_ahead = other.request.is(step::lock) && other.dependency.object == object;
    const bool reads = std::ranges::count(other.read_locks, object) != 0;
    if (request.is(step::lock_shared) ? is_writer_ahead : reads) holders.push_back(other.id());
  }
  return holders;
}

bool is_in_cycle(const Execution& execution, const Thread& first) {
  if (!first.will_act()) return false;
  std::vector<int> reached{first.id()};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Thread& thread = execution.threads[reached[next]];
    if (!thread.will_act() || thread.request.has(flag::timed) ||
        wants_processor(execution, thread) || readiness_of(execution, thread) != Readiness::blocked)
      continue;
    for (const int holder : holders_for(execution, thread)) {
      if (holder == first.id()) return true;
      if (std::ranges::count(reached, holder) == 0) reached.push_back(holder);
    }
  }
  return false;
}

}  // namespace

void conclude_stuck(Execution& execution) {
  Conclusion& conclusion = execution.conclusion;
  bool moves = false;
  bool has_cycle = false;
  for (const Thread& thread : execution.threads) {
    moves |= readiness_of(execution, thread) >= Readiness::timeout && !thread.is_daemon;
    has_cycle |= is_in_cycle(execution, thread);
    if (thread.phase != Phase::live || !thread.request.is(step::hang)) continue;
    const char* why =
        thread.request.address != 0
            ? pointer_to<const char>(thread.request.address)
            : "a thread computes or prints in an endless loop with no synchronisation";
    conclusion.refuse(why + execution.locate(execution.tracer.stack_of(thread.id())));
  }
  // Returning from main ends threads that wait for work, but does not excuse a cycle of locks.
  const bool has_exited = conclusion.state.may_exit;
  if (has_exited && !has_cycle) return;
  if (!conclusion.fail({moves && !has_exited ? FailureKind::livelock : FailureKind::deadlock}, "",
                       -1))
    return;
  for (const Thread& thread : execution.threads) {
    if (!execution.tracer.is_on() || thread.phase != Phase::live || thread.is_daemon) continue;
    if (has_exited && !is_in_cycle(execution, thread)) continue;
    const Request& request = thread.request;
    if (wants_processor(execution, thread) && is_preempted(execution, thread)) {
      conclusion.ending().stuck.push_back({thread.id(),
                                           Action::await,
                                           0,
                                           -1,
                                           execution.tracer.stack_of(thread.id()),
                                           "the queue for its processor",
                                           {}});
      continue;
    }
    const bool spins = readiness_of(execution, thread) >= Readiness::timeout;
    // One that is on a cycle says most.
    std::vector<int> holders = spins ? std::vector<int>() : holders_for(execution, thread);
    std::ranges::stable_partition(
        holders, [&](int holder) { return is_in_cycle(execution, execution.threads[holder]); });
    const int holder = holders.empty() ? -1 : holders.front();
    std::erase(holders, holder);
    conclusion.ending().stuck.push_back(
        {thread.id(), spins ? Action::read : step_of(thread).manner.when_stuck,
         request.is(step::await) ? 0 : request.address & ~phantom_bits, holder,
         execution.tracer.stack_of(thread.id()),
         request.is(step::await)
             ? pointer_to<const char>(static_cast<std::uintptr_t>(request.expected))
         : request.is(step::sleep) ? "a sleep"
                                   : name_of_last_resort(request.address & ~phantom_bits),
         holders});
  }
  reword_failure(execution);
}

void reword_failure(Execution& execution) {
  Ending& ending = execution.conclusion.ending();
  const std::string name = ending.failure->name();
  const char* kind = name.c_str();
  const char* message = nullptr;
  if (!execution.program.reword(kind, message)) return;
  ending.failure->label = kind;
  ending.message = message;
}

}  // namespace lifeguard::checker
