// Jobs and parts of jobs that run along one schedule.
#include "checker/driver/child.hpp"
#include "checker/driver/session.hpp"
#include "checker/search/playback.hpp"
#include "checker/search/sampler.hpp"
#include "checker/search/shrink.hpp"

namespace lifeguard::checker {
namespace {

constexpr int usual_patience = 2000;
// With clocks in the hash, the search for a shorter schedule may merge states safely.
constexpr Features features_to_shrink = feature::clocks | feature::attempts;

constexpr std::uint64_t probe_steps = 400'000;

// The schedule of a deadlock or a livelock stops short of a failing step.
void conclude_if_trapped(Campaign& campaign, const Playback& playback) {
  if (playback.is_running() && playback.is_stuck()) campaign.system.conclude();
  if (playback.is_running()) LivelockProbe(campaign).examine(0, probe_steps);
}

// Runs a schedule again with nothing left out. True if it still fails.
bool fails_again(Campaign& campaign, const Schedule& schedule) {
  campaign.system.restart(Fidelity::complete);
  Playback playback(campaign);
  // A deadline that is not due may come only if the other threads cannot get on without it.
  const auto take = [&](Move move) {
    return (playback.allows(move) || !playback.is_running() ||
            LivelockProbe(campaign).examine(0, probe_steps) != LivelockProbe::Answer::can_end) &&
           playback.take_all({move});
  };
  if (std::ranges::all_of(schedule, take)) conclude_if_trapped(campaign, playback);
  return campaign.system.status() == Status::failed;
}

void shrink_failure(Campaign& campaign, bool is_livelock) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): shrinking changes the schedule.
  const Schedule original = campaign.system.schedule();
  if (!fails_again(campaign, shrink(campaign, is_livelock))) fails_again(campaign, original);
}

// Whether a loop that never ends while time stands still does so when it passes.
bool ends_in_time(Machine& machine, Campaign& campaign, const Schedule& schedule) {
  machine.restart(Fidelity::sampling);
  Playback playback(campaign);
  if (!playback.take_all(schedule)) return true;
  constexpr int rounds = 200'000;
  playback.go_on(rounds);
  return !playback.is_running() || machine.may_exit() || playback.is_stuck();
}

// A reader understands a use after free better than a race with free(), and one implies the other.
void prefer_use_after_free(Machine& machine, Campaign& campaign, const Session& session) {
  const Schedule race = machine.schedule();
  bool& overlooks = machine.execution().accesses.overlooks_races_with_end_of_life;
  overlooks = true;
  Sampler sampler(campaign);
  const std::uint64_t last_step = campaign.steps + 100'000;
  Schedule found = race;
  for (std::uint64_t seed = 0; campaign.steps < last_step && !campaign.is_over(); ++seed) {
    sampler.sample(seed);
    if (machine.status() != Status::failed ||
        machine.failure().kind != FailureKind::use_after_free || session.knows_failure_of(machine))
      continue;
    found = machine.schedule();
    break;
  }
  overlooks = false;
  if (!fails_again(campaign, found)) fails_again(campaign, race);
}

report::Result result_with_outcome(Machine& machine) {
  std::map<std::string, std::uint64_t> outcomes = machine.execution().conclusion.outcomes();
  if (machine.status() == Status::failed) outcomes = {{"bug:" + machine.failure().name(), 1}};
  report::Result result = result_of_execution(machine);
  result.outcomes = std::move(outcomes);
  return result;
}

// Starts again whenever the program turns out to need more of the model. Loads stay fresh.
void follow(Machine& machine, Campaign& campaign, const std::vector<int>& threads) {
  Model& model = machine.execution().model;
  for (;;) {
    Playback playback(campaign);
    for (const int thread : threads) playback.take_visible_step(thread);
    playback.finish(usual_patience);
    const Features needed = model.missed() & feature::of_behaviour & ~feature::history;
    if (model.has(needed)) return;
    model.pin(model.features() | needed);
    machine.forget_outcomes();
    machine.restart(Fidelity::complete);
  }
}

// Stops after a schedule that does not pass.
report::Result follow_each(Machine& machine, Campaign& campaign,
                           std::span<const std::vector<int>> schedules) {
  std::size_t tried = 0;
  for (const std::vector<int>& schedule : schedules) {
    if (tried++ > 0 && port.booted) machine.restart(Fidelity::complete);
    follow(machine, campaign, schedule);
    if (machine.status() == Status::failed || machine.status() == Status::unsupported) break;
  }
  report::Result result = result_with_outcome(machine);
  result.executions *= tried;
  return result;
}

}  // namespace

Features features_to_replay(Features features) {
  features &= feature::of_behaviour;
  return (features & feature::history) != 0 ? features | feature::fences : features;
}

report::Result result_of_execution(Machine& machine) {
  if (machine.status() == Status::unsupported)
    return refused(machine.refusal(), machine.execution().conclusion.obstacle());
  if (machine.status() == Status::cut_short)
    return with_verdict(report::Verdict::no_bug_found, what_ran_out());
  const Execution& execution = machine.execution();
  shared_status().some_execution_ended = true;
  report::Result result = with_verdict(report::Verdict::no_bug_found, "one schedule was run");
  if (machine.status() == Status::failed) {
    result = with_verdict(report::Verdict::bug);
    result.failure = {machine.failure().name(), execution.conclusion.ending().message, "", 1};
    result.failure->cause = signature_of_failure(machine);
  }
  result.executions = 1;
  Token token{features_to_replay(execution.model.features()),
              0,
              machine.schedule(),
              {port.racy_accesses.begin(), port.racy_accesses.end()}};
  if (port.booted) {
    Campaign campaign(machine, {});
    machine.restart(Fidelity::complete);
    Playback playback(campaign);
    playback.take_all(token.schedule);
    token.shape = static_cast<std::uint32_t>(playback.shape());
  }
  shared_status().failing_address = execution.conclusion.details.address;
  result.replay = to_text(token);
  return result;
}

std::optional<report::Result> confirm_failure(Machine& machine, const Session& session,
                                              const Finding& finding) {
  const Schedule& schedule = finding.schedule;
  const Features features = features_to_replay(finding.features) | features_to_shrink;
  const bool livelock = finding.is_livelock;
  Campaign campaign(machine, {.stop = &shared_status().interrupted});
  campaign.keep_going = true;

  Model& model = machine.execution().model;
  bool confirmed = false;
  if (machine.execution().time.has_been_read() && (features & feature::absolute_time) == 0) {
    model.pin(features | feature::absolute_time);
    if (livelock ? ends_in_time(machine, campaign, schedule) : !fails_again(campaign, schedule)) {
      model.pin({});
      model.add(feature::absolute_time);
      return std::nullopt;
    }
    confirmed = !livelock;
  }
  if (!confirmed) {
    model.pin(features);
    if (!fails_again(campaign, schedule)) {
      // This run records every access, so it may pass a limit that the search did not.
      if (machine.status() == Status::unsupported) return result_of_execution(machine);
      return with_verdict(report::Verdict::unsupported, nondeterminism);
    }
  }
  if (machine.execution().conclusion.details.races_with_end_of_life)
    prefer_use_after_free(machine, campaign, session);
  // What only looks like junk is common, so the driver shrinks such a failure once it stands.
  if (session.job.explain && machine.execution().junk.failing_use().site == 0)
    shrink_failure(campaign, livelock);
  return result_of_execution(machine);
}

report::Result shrink_again(const Session& session, const std::string& token) {
  const Token failing = parse_token(token).value();
  Machine& machine =
      start_machine(session, session.job.spurious, failing.features | features_to_shrink);
  machine.boot();
  Campaign campaign(machine, {.stop = &shared_status().interrupted});
  campaign.keep_going = true;
  if (!port.booted || !fails_again(campaign, failing.schedule)) return {};
  shrink_failure(campaign, machine.failure().kind == FailureKind::livelock);
  return result_of_execution(machine);
}

Machine& retrace(const Session& session, const report::Result& failed, Tracer::Observer observer,
                 const std::function<void(Machine&, int thread)>& before_step) {
  const Token token = parse_token(failed.replay).value();
  Machine& machine = start_machine(session, token.spurious_events(), token.features);
  machine.execution().tracer.observe(std::move(observer));
  machine.execution().tracer.expect(token.schedule.size(), shared_status().failing_address);
  machine.boot([&] {
    if (before_step) before_step(machine, 0);
    return true;
  });
  Campaign campaign(machine, {});
  Playback playback(campaign);
  for (const Move move : token.schedule) {
    if (before_step && move.thread < machine.threads()) before_step(machine, move.thread);
    if (!playback.take_all({move})) return machine;
  }
  machine.conclude();
  return machine;
}

report::Result run_once(const Session& session) {
  const Job& job = session.job;
  const bool replays = !job.replay.empty();
  const std::optional<Token> token =
      replays ? parse_token(job.replay) : Token{feature::absolute_time, 0, {}};
  if (!token) {
    return with_verdict(report::Verdict::error,
                        "that is not a replay token; copy all of it from a report");
  }
  Machine& machine = start_machine(session, token->spurious_events(), token->features);
  machine.boot();
  Campaign campaign(machine, {.stop = &shared_status().interrupted});
  if (!replays) {
    report::Result result = follow_each(
        machine, campaign, job.schedules.empty() ? std::span(&job.schedule, 1) : job.schedules);
    if (!job.explain) result.states = campaign.steps;  // With no trace, this tells its length.
    return result;
  }
  Playback playback(campaign);
  const bool fits = playback.take_all(token->schedule) &&
                    static_cast<std::uint32_t>(playback.shape()) == token->shape;
  // Until the driver has cleared it, the program's own data may stop the run as junk.
  const bool stopped_at_junk =
      machine.status() == Status::failed && machine.execution().junk.failing_use().site != 0;
  if (!fits && !stopped_at_junk) {
    return with_verdict(report::Verdict::error,
                        "the replay token no longer fits the code: the program, its arguments or "
                        "its flags have changed. Search again for a new one");
  }
  conclude_if_trapped(campaign, playback);
  playback.finish(usual_patience);
  return result_with_outcome(machine);
}

}  // namespace lifeguard::checker
