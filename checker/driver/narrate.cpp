// Runs executions with every event recorded, for a reader.
#include <deque>

#include "checker/driver/child.hpp"
#include "checker/driver/order_search.hpp"
#include "checker/driver/reruns.hpp"
#include "checker/driver/session.hpp"
#include "checker/explain/explainer.hpp"
#include "checker/referee/relacy_referee.hpp"
#include "checker/search/playback.hpp"

namespace lifeguard::checker {
namespace {

// A move in a state graph: a thread's next visible step, taken in one way.
using Play = std::vector<Move>;

class GraphBuilder {
 public:
  explicit GraphBuilder(Machine& machine)
      : machine_(machine), tracer_(machine.execution().tracer), campaign_(machine, {}) {}

  report::Result build() {
    tracer_.observe([&](const Event& event) { boot_events_.push_back(event); });
    machine_.boot();
    if (!port.booted) return result_of_execution(machine_);
    constexpr std::size_t most_states = 2000;
    number_of({});
    for (std::size_t state = 0; state < plays_.size(); ++state) {
      if (plays_.size() > most_states || machine_.status() == Status::unsupported) {
        return with_verdict(report::Verdict::unsupported,
                            "the program has more than 2,000 states, too many to draw");
      }
      expand(state);
    }
    report::Result result = with_verdict(report::Verdict::no_bug_found, "the states were exported");
    result.states = plays_.size();
    result.graph = std::move(graph_);
    return result;
  }

 private:
  // Returns the number of events before the last move.
  int run(const Play& play, bool watched) {
    int events = 0;
    tracer_.observe({});
    if (watched) {
      explainer_.restart();
      for (const Event& event : boot_events_) explainer_.record(event);
      events = static_cast<int>(boot_events_.size());
      tracer_.observe([&](const Event& event) { explainer_.record(event); }, events);
    }
    machine_.restart(Fidelity::complete);
    Playback playback(campaign_);
    for (const Move move : play) {
      events = tracer_.events();
      playback.take_visible_step(move.thread, move.option);
    }
    if (playback.is_running() && playback.is_stuck()) machine_.conclude();
    return events;
  }

  int number_of(const Play& play) {
    run(play, false);
    const bool failed = machine_.status() != Status::running;
    // Each failure is its own state, as its message tells of the way there.
    Digest key = failed ? digest_of(plays_.size()) : machine_.fingerprint(Detail::exact, {});
    key += digest_of(machine_.spurious_left(), 0);
    const auto [known, is_new] = numbers_.try_emplace(key, plays_.size());
    if (is_new) {
      plays_.push_back(play);
      graph_.states.emplace_back();
    }
    return known->second;
  }

  void expand(std::size_t state) {
    const Play here = plays_[state];
    run(here, false);
    if (machine_.status() != Status::running) return;
    Play moves;
    std::vector<Option> options;
    for (int thread = 0; thread < machine_.threads(); ++thread) {
      machine_.options(thread, not_postponed, options);
      for (const Option option : options) moves.push_back({thread, option});
    }
    for (const Move move : moves) {
      Play next = here;
      next.push_back(move);
      const int target = number_of(next);
      const int first_event = run(next, true);
      const Ending ending =
          machine_.status() == Status::failed ? machine_.execution().conclusion.ending() : Ending();
      std::vector<report::Step> steps = explainer_.steps_since(first_event, ending.event);
      report::Result told;
      explainer_.end(ending);
      explainer_.tell(told);
      const Thread& thread = machine_.execution().threads[move.thread];
      const bool blocks =
          thread.will_act() && machine_.readiness(move.thread) == Readiness::blocked;
      const bool blocks_on_lock =
          blocks && (thread.request.is(step::lock) || thread.request.is(step::lock_shared));
      if (steps.empty() || (blocks_on_lock && ending.failure)) {
        steps.push_back(explainer_.step_towards(
            tracer_.event_of(thread, blocks_on_lock ? Action::lock : Action::yield), blocks));
        graph_.sources.try_emplace(steps.back().source.file,
                                   explainer_.source_text(steps.back().source.file));
      }
      graph_.states[state].moves.push_back({move.thread, target, std::move(steps)});
      graph_.states[target].waits = told.trace->waits;
      graph_.states[target].failure = told.failure;
      if (told.trace->threads.size() >= graph_.threads.size()) graph_.threads = told.trace->threads;
      graph_.sources.merge(told.trace->sources);
    }
  }

  Machine& machine_;
  Tracer& tracer_;
  Campaign campaign_;
  Explainer explainer_;
  std::vector<Event> boot_events_;
  std::deque<Play> plays_;
  std::unordered_map<Digest, int, Digest::Hash> numbers_;
  report::StateGraph graph_;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is changed and returned.
report::Result narrate(const Session& session, report::Result result) {
  const Token token = parse_token(result.replay).value();
  const auto cure = result.failure ? find_cure(session, token) : std::nullopt;
  const CapturedOutput output;
  Machine& machine = start_machine(session, token.spurious_events(), token.features);
  Tracer& tracer = machine.execution().tracer;
  const Ending& ending = machine.execution().conclusion.ending();
  Explainer& explainer = *new Explainer;
  std::vector<Event> events;
  tracer.observe([&](const Event& event) {
    explainer.record(event);
    events.emplace_back(event).stack = std::vector<Frame>();
  });
  tracer.expect(token.schedule.size(), shared_status().failing_address);
  machine.boot();
  Campaign campaign(machine, {});
  Playback playback(campaign);
  playback.on_preemption = [&] { tracer.note_preemption(); };
  std::vector<int> first_events;
  const bool fits = std::ranges::all_of(token.schedule, [&](Move move) {
    first_events.push_back(tracer.events());
    return playback.take_all({move});
  });
  first_events.push_back(tracer.events());
  if (result.failure) machine.conclude();
  const std::string kind = machine.status() == Status::failed ? machine.failure().name() : "";
  const std::string expected = result.failure ? result.failure->kind : "";
  // Only this run knows where every earlier local lay.
  const bool is_refined = expected == Failure{FailureKind::out_of_bounds}.name() &&
                          kind == Failure{FailureKind::use_after_free}.name();
  if (!fits || (kind != expected && !is_refined)) {
    return with_verdict(report::Verdict::unsupported, nondeterminism);
  }

  explainer.end(result.failure ? ending : Ending());
  if (result.failure && ending.failure->kind == FailureKind::data_race && ending.earlier >= 0 &&
      ending.event >= 0) {
    if (!relacy_sees_race(events, ending.earlier, ending.event)) {
      result.reason = "Relacy's detector does not confirm this race, so one of the two has a fault";
    } else {
      result.failure->confirmed_by = "Relacy";
    }
  }
  result.trace.emplace().output = output.text();
  const auto told_with = [&](Evidence evidence) {
    evidence.cure = cure;
    explainer.tell(result, evidence);
    result.trace->preemptions = playback.complexity().preemptions;
    return result;
  };
  if (!result.failure) return told_with({});
  // A rerun may take the program anywhere, and must not take the schedule with it.
  machine.leave();
  report::Result told = Child([&] {
                          watch(machine);
                          return told_with(gather_evidence(machine, token.schedule, first_events));
                        }).wait();
  return told.trace ? told : told_with({});
}

report::Result export_graph(const Session& session) {
  Machine& machine =
      start_machine(session, session.job.spurious, feature::clocks | feature::attempts);
  return (new GraphBuilder(machine))->build();
}

}  // namespace lifeguard::checker
