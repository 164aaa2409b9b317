// Each strategy, on a system small enough to know every answer.
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "checker/search/bounded.hpp"
#include "checker/search/portfolio.hpp"
#include "checker/search/shrink.hpp"
#include "tests/parts/toy_system.hpp"

namespace lifeguard::checker {
namespace {

using enum ToySystem::Verb;

// Two threads each add one to a counter, in two steps.
ToySystem lost_update() {
  ToySystem system({{{read, 0}, {write, 0}}, {{read, 0}, {write, 0}}});
  system.is_wrong = [](const ToySystem::Values& values) { return values[0] != 2; };
  return system;
}

Campaign search_all(ToySystem& system, ExhaustiveSearch::Plan plan = {}) {
  Campaign campaign(system, {});
  campaign.keep_going = true;
  StateCache cache(1 << 20, false);
  LivelockProbe probe(campaign);
  EXPECT_EQ(ExhaustiveSearch(campaign, cache, probe, plan).advance(1 << 24),
            ExhaustiveSearch::Progress::complete);
  return campaign;
}

ToySystem::Program random_program(Random& random) {
  ToySystem::Program program(3);
  for (auto& thread : program) {
    for (unsigned left = 1 + random.below(3); left > 0; --left) {
      thread.push_back({random.one_in(2) ? read : write, static_cast<int>(random.below(3))});
    }
  }
  return program;
}

Complexity complexity_of(ToySystem& system, const Schedule& schedule) {
  system.restart(Fidelity::complete);
  Campaign campaign(system, {});
  Playback playback(campaign);
  EXPECT_TRUE(playback.take_all(schedule));
  return playback.complexity();
}

TEST(Exhaustive, BruteForceRunsEveryInterleaving) {
  ToySystem system = lost_update();
  const Campaign campaign = search_all(system, {.reduces = false, .caches = false});
  EXPECT_EQ(campaign.executions, 6U);  // 4! / (2! 2!)
  EXPECT_EQ(campaign.failures.at("assertion"), 4U);
}

TEST(Exhaustive, RunsIndependentThreadsInOneOrder) {
  ToySystem system({{{read, 0}, {write, 0}}, {{read, 1}, {write, 1}}, {{write, 2}}});
  EXPECT_EQ(search_all(system).executions, 1U);
}

TEST(Exhaustive, NoReductionLosesAnEnding) {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const ToySystem::Program program = random_program(random);
    ToySystem plain(program);
    search_all(plain, {.reduces = false, .caches = false});
    for (const auto& [reduces, caches] : {std::pair(true, false), {false, true}, {true, true}}) {
      ToySystem reduced(program);
      search_all(reduced, {.reduces = reduces, .caches = caches});
      ASSERT_EQ(reduced.endings, plain.endings) << round << ' ' << reduces << caches;
    }
  }
}

// The states of a crowd are saved only when the search comes back to them.
TEST(Exhaustive, ACrowdOfIdleThreadsChangesNoEnding) {
  Random random(2);
  for (int round = 0; round < 50; ++round) {
    ToySystem::Program program = random_program(random);
    ToySystem few(program);
    search_all(few, {.reduces = false, .caches = false});
    program.resize(40);
    ToySystem crowd(program);
    search_all(crowd);
    ASSERT_EQ(crowd.endings, few.endings) << round;
  }
}

TEST(Exhaustive, TellsADeadlockFromALivelockFromAWait) {
  const auto failures_of = [](ToySystem::Verb wait, int variable_set) {
    ToySystem system({{{wait, 0}}, {{write, variable_set}}});
    std::string kinds;
    for (const auto& [kind, count] : search_all(system).failures) kinds += kind;
    return kinds;
  };
  EXPECT_EQ(failures_of(await, 1), "deadlock");
  EXPECT_EQ(failures_of(spin, 1), "livelock");
  EXPECT_EQ(failures_of(await, 0), "");
  EXPECT_EQ(failures_of(spin, 0), "");
}

TEST(Sampler, FindsEveryEndingAndRepeatsItself) {
  const auto schedules = [] {
    ToySystem system = lost_update();
    Campaign campaign(system, {});
    campaign.keep_going = true;
    Sampler sampler(campaign);
    std::vector<Schedule> taken;
    for (int seed = 0; seed < 50; ++seed) {
      sampler.sample(seed);
      taken.push_back(system.schedule());
    }
    EXPECT_EQ(system.endings, (std::set<ToySystem::Values>{{1, 0, 0}, {2, 0, 0}}));
    return taken;
  };
  EXPECT_EQ(schedules(), schedules());
}

TEST(Bounded, NeedsOnePreemptionForALostUpdate) {
  for (const auto& [preemptions, expected] :
       {std::pair(0, BoundedSearch::Result::none), {1, BoundedSearch::Result::found}}) {
    ToySystem system = lost_update();
    Campaign campaign(system, {});
    EXPECT_EQ(BoundedSearch(campaign, [] { return true; }).run({.preemptions = preemptions}, 1000),
              expected);
  }
}

TEST(Shrink, RemovesAPreemptionThatDoesNotMatter) {
  ToySystem system = lost_update();
  ASSERT_EQ(complexity_of(system, {{0}, {1}, {0}, {1}}).preemptions, 2);
  Campaign campaign(system, {});
  campaign.keep_going = true;
  EXPECT_EQ(complexity_of(system, shrink(campaign, false)).preemptions, 1);
  EXPECT_EQ(system.status(), Status::failed);
}

TEST(Footprint, TellsSeventyThreadsApart) {
  const Effects writes_one{.objects = {.writes = 1}};
  for (int writer = 0; writer < 72; ++writer) {
    SubtreeFootprint footprint;
    footprint.add(writer, writes_one);
    for (int asker = 0; asker < 72; ++asker) {
      EXPECT_EQ(footprint.others_cause(asker, writes_one), asker != writer || asker >= 70)
          << asker << " about " << writer;
    }
  }
}

TEST(Forecast, FollowsAPowerLaw) {
  Forecaster forecaster;
  for (int choice = 0; choice < 100; ++choice) forecaster.note_choice();
  EXPECT_FALSE(forecaster.forecast(1));
  for (std::uint64_t height = 1; height < 10; ++height)
    forecaster.note_finished(height * height * height);
  const Forecast forecast = forecaster.forecast(1000).value_or(Forecast());
  EXPECT_NEAR(forecast.times_the_work_so_far, 1000, 1e-6);
  EXPECT_NEAR(forecast.length_that_fits(125), 0.5, 1e-9);
}

TEST(Portfolio, ProvesWhatIsRightAndFindsWhatIsWrong) {
  for (const bool is_right : {true, false}) {
    ToySystem system = lost_update();
    if (is_right) system.is_wrong = [](const ToySystem::Values& values) { return values[0] == 0; };
    Campaign campaign(system, {});
    Portfolio portfolio(campaign, {.is_repeatable = true, .cache_bytes = 1 << 20, .proof = {}});
    while (portfolio.take_turn()) continue;
    EXPECT_EQ(portfolio.progress() == ExhaustiveSearch::Progress::complete, is_right);
    EXPECT_EQ(campaign.failures.contains("assertion"), !is_right);
  }
}

}  // namespace
}  // namespace lifeguard::checker
