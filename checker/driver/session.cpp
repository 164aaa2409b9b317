#include "checker/driver/session.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "checker/driver/child.hpp"
#include "checker/driver/coverage.hpp"
#include "checker/explain/explainer.hpp"
#include "checker/machine/watchdog.hpp"

namespace lifeguard::checker {
namespace {

using SteadyClock = std::chrono::steady_clock;

const Session* volatile budgeted_session = nullptr;

bool is_out_of_memory(const Job& job) {
  constexpr std::uint64_t megabytes_to_start_with = 64;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) / 1024 >
         job.memory_megabytes + megabytes_to_start_with;
}

// The watchdog asks many times a second, which also suits the measuring of memory.
bool on_watchdog_tick() {
  if (const Session* session = budgeted_session;
      session != nullptr && is_out_of_memory(session->job)) {
    shared_status().out_of_memory = shared_status().stop = true;
  }
  return is_out_of_budget();
}

}  // namespace

SteadyClock::time_point Session::deadline() const {
  if (job.budget_seconds <= 0) return SteadyClock::time_point::max();
  const std::chrono::duration<double> seconds(std::min(job.budget_seconds, 1e9));
  return start + std::chrono::duration_cast<SteadyClock::duration>(seconds);
}

bool Session::knows_failure_of(const Machine& machine) const {
  if (!job.passed_over.empty() && machine.failure().name() == job.passed_over) return true;
  return !known_failures.empty() && known_failures.contains(signature_of_failure(machine));
}

std::string signature_of_failure(const Machine& machine) {
  const Execution& execution = machine.execution();
  const Failure& failure = machine.failure();
  // The depth of a stack stands for its callers.
  const auto position_of = [&](const Thread& thread) {
    return hash_of(thread.request.site,
                   execution.slots[thread.id()].stack_top - address_of(thread.stack_pointer));
  };
  std::set<std::uint64_t> places;
  if (failure.kind == FailureKind::deadlock) {
    for (const Thread& thread : execution.threads) {
      if (thread.will_act() && !thread.request.is(step::join)) places.insert(position_of(thread));
    }
  } else if (failure.site != 0) {
    places = {failure.site};
  } else if (failure.kind != FailureKind::livelock && !machine.schedule().empty()) {
    places = {position_of(execution.threads[machine.schedule().back().thread])};
  }
  return fmt::format("{} {:x}", failure.name(), fmt::join(places, " "));
}

void enforce_budget(const Session* session) { budgeted_session = session; }

bool is_out_of_budget() {
  const Session* session = budgeted_session;
  return session != nullptr && (shared_status().stop || SteadyClock::now() >= session->deadline());
}

const char* what_ran_out() {
  if (shared_status().interrupted) return "the search was interrupted";
  return shared_status().out_of_memory ? "the memory allowed ran out" : "the budget ran out";
}

void watch(Machine& machine) {
  watch_checked_threads(machine, on_watchdog_tick);
  catch_breakpoints();
}

Machine& start_machine(const Session& session, int spurious, std::optional<Features> pinned) {
  port.rules.spurious = spurious;
  port.racy_accesses = *new std::vector(session.racy_accesses);
  auto* machine = new Machine(session.program, session.junk);
  machine->execution().model.add(session.first_features);
  machine->execution().model.pin(pinned);
  machine->execution().amend = session.amend;
  machine->execution().locate = [](const std::vector<Frame>& stack) {
    const std::string place = Explainer().users_line(stack);
    return place.empty() ? "" : fmt::format(" ({})", place);
  };
  watch(*machine);
  return *machine;
}

}  // namespace lifeguard::checker
