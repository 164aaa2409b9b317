// Jobs and parts of jobs that run along one schedule.
#include <fmt/core.h>

#include "checker/driver/child.hpp"
#include "checker/driver/session.hpp"
#include "checker/runtime/signals.hpp"
#include "checker/search/playback.hpp"
#include "checker/search/sampler.hpp"
#include "checker/search/shrink.hpp"

namespace lifeguard::checker {
namespace {

constexpr int usual_patience = 2000;

// The schedule of a deadlock or a livelock stops short of a failing step.
void conclude_if_trapped(Campaign& campaign, const Playback& playback) {
  constexpr std::uint64_t probe_steps = 400'000;
  if (playback.is_running() && playback.is_stuck()) campaign.system.conclude();
  if (playback.is_running()) LivelockProbe(campaign).examine(0, probe_steps);
}

// Runs a schedule again with nothing left out. True if it still fails.
bool fails_again(Campaign& campaign, const Schedule& schedule) {
  campaign.system.restart(Fidelity::complete);
  Playback playback(campaign);
  if (playback.take_all(schedule)) conclude_if_trapped(campaign, playback);
  return campaign.system.status() == Status::failed;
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
void prefer_use_after_free(Machine& machine, Campaign& campaign) {
  const Schedule race = machine.schedule();
  machine.overlook_races_with_free(true);
  Sampler sampler(campaign);
  const std::uint64_t last_step = campaign.steps + 100'000;
  Schedule found = race;
  for (std::uint64_t seed = 0; campaign.steps < last_step && !campaign.is_over(); ++seed) {
    sampler.sample(seed);
    if (machine.status() != Status::failed || machine.trouble() != "use-after-free") continue;
    found = machine.schedule();
    break;
  }
  machine.overlook_races_with_free(false);
  if (!fails_again(campaign, found)) fails_again(campaign, race);
}

}  // namespace

Machine& start_machine(const Subject& subject, int spurious, std::optional<Features> pinned) {
  auto* machine = new Machine(subject, spurious);
  machine->pin_features(pinned);
  watch_checked_threads();
  return *machine;
}

Features features_to_replay(Features features) {
  features &= feature::history | feature::absolute_time;
  return (features & feature::history) != 0 ? features | feature::fences : features;
}

report::Result result_of_execution(Machine& machine) {
  if (machine.status() == Status::unsupported) {
    return with_verdict(report::Verdict::unsupported, machine.trouble());
  }
  report::Result result = with_verdict(report::Verdict::no_bug_found, "one schedule was run");
  if (machine.status() == Status::failed) {
    result = with_verdict(report::Verdict::bug);
    result.failure = {machine.trouble(), machine.ending().message, "", 1};
  }
  result.executions = 1;
  Token token{features_to_replay(machine.features()), 0, machine.schedule()};
  if (machine.is_booted()) {
    Campaign campaign(machine, {});
    machine.restart(Fidelity::complete);
    Playback playback(campaign);
    playback.take_all(token.schedule);
    token.shape = static_cast<std::uint32_t>(playback.shape());
  }
  bulletin().failing_address = machine.failing_address();
  result.replay = to_text(token);
  return result;
}

std::optional<report::Result> confirm_failure(Machine& machine, const Job& job,
                                              const Finding& finding) {
  const Schedule& schedule = finding.schedule;
  // With clocks in the hash, the search for a shorter schedule may merge states safely.
  const Features features =
      features_to_replay(finding.features) | feature::clocks | feature::attempts;
  const bool livelock = finding.is_livelock;
  Campaign campaign(machine, {.stop = &bulletin().interrupted});
  campaign.keep_going = true;

  bool confirmed = false;
  if (machine.has_read_clock() && (features & feature::absolute_time) == 0) {
    machine.pin_features(features | feature::absolute_time);
    if (livelock ? ends_in_time(machine, campaign, schedule) : !fails_again(campaign, schedule)) {
      machine.pin_features({});
      machine.add_features(feature::absolute_time);
      return std::nullopt;
    }
    confirmed = !livelock;
  }
  if (!confirmed) {
    machine.pin_features(features);
    if (!fails_again(campaign, schedule)) {
      return with_verdict(report::Verdict::unsupported, nondeterminism);
    }
  }
  if (machine.raced_with_free()) prefer_use_after_free(machine, campaign);
  if (job.explain) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): shrinking changes the schedule.
    const Schedule original = machine.schedule();
    if (!fails_again(campaign, shrink(campaign, livelock))) fails_again(campaign, original);
  }
  return result_of_execution(machine);
}

report::Result run_once(const Subject& subject, const Job& job) {
  const bool replays = !job.replay.empty();
  const std::optional<Token> token =
      replays ? parse_token(job.replay) : Token{feature::absolute_time, 0, {}};
  if (!token) {
    return with_verdict(report::Verdict::error,
                        "that is not a replay token; copy all of it from a report");
  }
  Machine& machine = start_machine(subject, token->spurious_events(), token->features);
  machine.boot();
  Campaign campaign(machine, {.stop = &bulletin().interrupted});
  Playback playback(campaign);
  if (replays && (!playback.take_all(token->schedule) ||
                  static_cast<std::uint32_t>(playback.shape()) != token->shape)) {
    return with_verdict(report::Verdict::error,
                        "the replay token no longer fits the code: the program, its arguments or "
                        "its flags have changed. Search again for a new one");
  }
  for (const int thread : job.schedule) playback.take_visible_step(thread);
  if (replays) conclude_if_trapped(campaign, playback);
  playback.finish(usual_patience);

  std::map<std::string, std::uint64_t> outcomes = machine.outcomes();
  if (machine.status() == Status::failed) outcomes = {{"bug:" + machine.trouble(), 1}};
  report::Result result = result_of_execution(machine);
  result.outcomes = std::move(outcomes);
  return result;
}

report::Result witness(const Subject& subject) {
  Machine& machine = start_machine(subject, 0, feature::absolute_time);
  machine.boot();
  Campaign campaign(machine, {});
  Playback playback(campaign);
  std::uint64_t hash = 0;
  // Often at first, then less and less: a large program's memory takes long to hash.
  for (int steps = 1; steps < 2000 && playback.is_running(); steps += 1 + steps / 4) {
    machine.fingerprint(Detail::values, {});
    hash = hash_of(hash, machine.world().hash_contents(), playback.shape());
    if (playback.is_stuck()) break;
    playback.go_on(1 + steps / 4);
  }
  return with_verdict(report::Verdict::no_bug_found, fmt::format("{:x}", hash));
}

}  // namespace lifeguard::checker
