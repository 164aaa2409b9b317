#include "checker/driver/reruns.hpp"

#include <deque>

#include "checker/search/pace.hpp"

namespace lifeguard::checker {
namespace {

constexpr std::uint64_t steps_allowed = 200'000;
constexpr std::size_t longest_varied = 1'000'000;  // Each rerun of it takes a quarter of a second.
constexpr std::size_t most_sleepers = 4;
constexpr std::size_t most_events_kept = 1500;
constexpr std::size_t short_schedule = 300;  // In a longer one, only its switches are varied.
constexpr std::size_t moves_traced_before_fork = 200;

class Rerunner {
 public:
  Rerunner(Machine& machine, const Schedule& schedule, const std::vector<int>& first_events)
      : machine_(machine),
        execution_(machine.execution()),
        schedule_(schedule),
        first_events_(first_events),
        stuck_(execution_.conclusion.ending().stuck) {}

  Evidence gather() {
    execution_.tracer.observe({});
    execution_.tracer.expect(0, 0);
    if (!port.booted || schedule_.size() > longest_varied) return {};
    survey();
    std::size_t sleepers = 0;
    for (const StuckThread& thread : stuck_) {
      if (thread.action != Action::wait || !parked_[thread.thread]) continue;
      if (++sleepers > most_sleepers) break;
      wake(thread);
      wake_all_instead(thread);
    }
    find_nearest_pass();
    return std::move(evidence_);
  }

 private:
  struct Position {
    Request request;
    Schedule alternatives;
  };

  // Notes at each move what else could have happened, short of a stale read or a spurious event.
  void survey() {
    restart();
    std::vector<Option> options;
    for (std::size_t at = 0; at < schedule_.size(); ++at) {
      const Move move = schedule_[at];
      Position& position = positions_.emplace_back();
      position.request = execution_.threads[move.thread].request;
      for (int thread = 0; thread < machine_.threads() && is_varied(at); ++thread) {
        if (machine_.readiness(thread) < Readiness::timeout) continue;
        options = {0};
        if (thread == move.thread && position.request.is(step::notify))
          machine_.options(thread, not_postponed, options);
        for (const Option option : options) {
          const bool is_input = thread == move.thread && position.request.is(step::choose);
          if (Move{thread, option} != move && !is_input)
            position.alternatives.push_back({thread, option});
        }
      }
      std::ranges::stable_partition(position.alternatives,
                                    [&](Move other) { return other.thread == move.thread; });
      take(move);
    }
    for (const Thread& thread : execution_.threads)
      parked_.push_back(thread.request.is(step::park));
  }

  bool is_varied(std::size_t at) const {
    constexpr std::size_t reach = 4;
    if (schedule_.size() <= short_schedule || schedule_[at].option != 0) return true;
    return schedule_[at - std::min(at, reach)].thread != schedule_[at].thread;
  }

  void restart() {
    machine_.restart(Fidelity::complete);
    pace_ = Pace();
  }

  void take(Move move) {
    pace_.note(machine_, move.thread);
    machine_.step(move);
    steps_ += 1 + std::exchange(machine_.extra_effort, 0);
  }

  // Takes the schedule's moves before the fork. With a rerun to fill, it records from there on.
  void run_up_to(std::size_t fork, Rerun* rerun) {
    restart();
    Tracer& tracer = execution_.tracer;
    for (std::size_t at = 0; at < fork; ++at) {
      // A thread's next event gets its frames when the thread stops before it.
      if (rerun != nullptr && !tracer.is_on() && at + moves_traced_before_fork >= fork) {
        for (int thread = 1; thread < machine_.threads(); ++thread) tracer.stack_of(thread).clear();
        tracer.observe([](const Event&) {});
      }
      take(schedule_[at]);
    }
    if (rerun == nullptr) return;
    rerun->fork = first_events_[fork];
    tracer.observe([rerun](const Event& event) {
      if (rerun->events.size() < most_events_kept) rerun->events.push_back(event);
    });
  }

  // Goes on without preempting. Where the program asks for a number, it gets the same as before.
  bool passes_from(std::size_t fork, Move first) {
    std::map<int, std::deque<Option>> inputs;
    for (std::size_t at = fork; at < schedule_.size(); ++at) {
      if (positions_[at].request.is(step::choose))
        inputs[schedule_[at].thread].push_back(schedule_[at].option);
    }
    const std::size_t longest = 4 * schedule_.size() + 2000;
    for (Move move = first; move.thread >= 0 && machine_.status() == Status::running;
         move = {pace_.next(machine_)}) {
      if (machine_.schedule().size() > longest) break;
      const Request& request = execution_.threads[move.thread].request;
      if (std::deque<Option>& own = inputs[move.thread]; request.is(step::choose) && !own.empty()) {
        if (own.front() >> option_index_shift < request.operand) move.option = own.front();
        own.pop_front();
      }
      take(move);
      if (execution_.tracer.events() > static_cast<int>(2 * most_events_kept))
        execution_.tracer.observe({});
    }
    execution_.tracer.observe({});
    if (machine_.may_exit()) machine_.conclude();
    return machine_.status() == Status::running && machine_.may_exit();
  }

  void wake(const StuckThread& thread) {
    Rerun& rerun = evidence_.wakings[thread.thread];
    run_up_to(schedule_.size(), &rerun);
    execution_.tracer.stack_of(thread.thread) = thread.stack;
    ++execution_.spurious_left;
    rerun.passes = passes_from(schedule_.size(), {thread.thread, spurious_option});
  }

  void wake_all_instead(const StuckThread& thread) {
    const auto widen = [&](Request& request) {
      if (request.is(step::notify) && (request.address & ~phantom_bits) == thread.address)
        request.flags |= flag::all;
    };
    for (std::size_t at = schedule_.size(); at-- > 0 && schedule_[at].thread != thread.thread;) {
      Request request = positions_[at].request;
      widen(request);
      if (request.flags == positions_[at].request.flags) continue;
      run_up_to(at, nullptr);
      widen(execution_.threads[schedule_[at].thread].request);
      const auto usual = std::exchange(execution_.amend, widen);
      if (passes_from(at, {schedule_[at].thread}))
        evidence_.cured_by_waking_all.insert(first_events_[at]);
      execution_.amend = usual;
      return;
    }
  }

  void find_nearest_pass() {
    for (std::size_t at = schedule_.size(); at-- > 0;) {
      for (const Move move : positions_[at].alternatives) {
        if (steps_ > steps_allowed) return;
        run_up_to(at, nullptr);
        if (!passes_from(at, move)) continue;
        Rerun& rerun = evidence_.nearest_pass.emplace();
        run_up_to(at, &rerun);
        rerun.passes = passes_from(at, move);
        rerun.is_same_thread = move.thread == schedule_[at].thread;
        return;
      }
    }
    for (const Position& position : positions_)
      evidence_.other_schedules_failing += static_cast<int>(position.alternatives.size());
  }

  Machine& machine_;
  Execution& execution_;
  const Schedule& schedule_;
  const std::vector<int>& first_events_;
  const std::vector<StuckThread> stuck_;
  std::vector<Position> positions_;
  std::vector<bool> parked_;  // At the end, by thread.
  Pace pace_;
  std::uint64_t steps_ = 0;
  Evidence evidence_;
};

}  // namespace

Evidence gather_evidence(Machine& machine, const Schedule& schedule,
                         const std::vector<int>& first_events) {
  return Rerunner(machine, schedule, first_events).gather();
}

}  // namespace lifeguard::checker
