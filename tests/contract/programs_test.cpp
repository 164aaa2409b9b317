// The client programs that `lifeguard check` generates for a pool.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/contract/checking.hpp"

namespace lifeguard::testing {
namespace {

using report::Verdict;
using report::Waiver;
using ::testing::HasSubstr;
using ::testing::Not;

const Words managed_pool{source_path("tests/contract/pools/managed.hpp"), "--calls", "1"};

Report check_managed(const char* fault, const Words& options = {"--scenario", "programs"}) {
  return check_with_fault(fault, managed_pool, options, "10000");
}

TEST(Programs, FindFaultsThatNeedACombinationOfCalls) {
  expect_each_named({{"refusal-is-counted", "programs", "stuck-wait"},
                     {"resize-ends-wait", "programs", "early-wait"},
                     {"resize-ends-pause", "programs", "ran-while-paused"},
                     {"child-wakes-nobody", "programs", "idle-worker"}},
                    managed_pool, "10000");
}

TEST(LongPrograms, FindMoreFaultsThatNeedACombinationOfCalls) {
  expect_each_named({{"shutdown-ends-wait", "programs", "early-wait"},
                     {"resume-wakes-one", "programs", "idle-worker"},
                     {"regrowth-starts-nobody", "programs", "idle-worker"},
                     {"pause-holds-retiree", "programs", "stuck-call"},
                     {"paused-finish-is-silent", "programs", "stuck-wait"},
                     {"retiree-finish-is-silent", "programs", "stuck-wait"},
                     {"second-pause-clears", "programs", "no-progress|lost-task"}},
                    managed_pool, "10000");
}

TEST(LongPrograms, LetAParentThrow) {
  expect_each_named({{"throw-drops-children", "programs", "early-wait|stuck-wait|data-race"}},
                    managed_pool, "10000");
  EXPECT_EQ(check_managed("catches").exit_code, 0);
}

TEST(LongPrograms, WaitDuringAPauseOnlyIfTheWaitIgnoresHeldTasks) {
  const Report report = check_managed("paused-wait-is-not-woken");
  ASSERT_EQ(kind(report.result), "stuck-wait") << report.output << report.errors;
  EXPECT_EQ(run_program_of(*report.result.failure, "wait-ignores-held").verdict, Verdict::verified);
  EXPECT_EQ(check_managed("wait-ignores-held").exit_code, 0);
}

TEST(LongPrograms, GrowAPoolWhoseWorkersAreAllBusy) {
  const Words pool{source_path("tests/contract/pools/throttled.hpp"), "--calls", "1"};
  expect_each_named({{"growth-wakes-nobody", "programs", "idle-worker"},
                     {"growth-ignores-the-running", "programs", "over-concurrency"}},
                    pool, "10000");
  EXPECT_EQ(check_with_fault("none", pool, {"--scenario", "programs"}, "3000").exit_code, 0);
}

TEST(Programs, RestartAPoolThatCanBe) {
  const Report report = check_managed("second-shutdown-sticks");
  ASSERT_TRUE(report.result.failure) << report.output << report.errors;
  EXPECT_THAT(kind(report.result), ::testing::AnyOf("refused-task", "no-progress"));
  EXPECT_THAT(report.result.failure->program,
              HasSubstr("pool->shutdown();\n  pool->shutdown();\n  pool->start();\n"));
  EXPECT_THAT(check_managed("cannot-restart", {"--scenario", "restart"}).output,
              HasSubstr("But it cannot be started again"));
}

TEST(Programs, ResizeDuringAShutdownOnlyIfThePoolGuardsBoth) {
  const Words options{"--scenario", "resize-race"};
  EXPECT_EQ(scenario(check_managed("none", options), "resize-race").waiver, Waiver::skipped);
  EXPECT_EQ(check_managed("one-control-lock", options).result.verdict, Verdict::verified);
  EXPECT_THAT(kind(check_managed("two-control-locks", options).result),
              ::testing::AnyOf("data-race", "misuse", "use-after-free", "terminate"));
}

TEST(Programs, ShutDownFromTwoThreadsOnRequest) {
  EXPECT_THAT(kind(check_managed("none", {"--scenario", "shutdowns"}).result),
              ::testing::AnyOf("data-race", "misuse", "use-after-free", "terminate"));
}

const Words ticket_pool{source_path("tests/contract/pools/tickets.c"), "--calls", "1"};

TEST(Programs, ShutDownFromTwoThreadsIfACommentAllowsIt) {
  const Report report = check_with_fault("none", ticket_pool, {}, "30");
  ASSERT_TRUE(report.result.failure) << report.output << report.errors;
  EXPECT_EQ(report.result.replay.substr(0, report.result.replay.find('.')), "shutdowns");
  EXPECT_THAT(report.output, HasSubstr("\"It may be called from any thread\""));
}

TEST(Programs, TellAWaitThatIgnoresLaterTasksFromOneThatForgetsChildren) {
  const Words options{"--skip", "shutdowns"};
  const Report by_design = check_with_fault("none", ticket_pool, options, "300");
  EXPECT_EQ(by_design.exit_code, 0) << by_design.output << by_design.errors;
  EXPECT_EQ(scenario(by_design, "children").waiver, Waiver::none);
  EXPECT_EQ(scenario(by_design, "wait-for-children").waiver, Waiver::not_offered);

  const auto is_early = ::testing::AnyOf("early-wait", "data-race");
  const Words alone{"--scenario", "wait-for-children"};
  EXPECT_THAT(kind(check_with_fault("forgets-children", ticket_pool, alone, "100").result),
              is_early);
  for (const Words& promising :
       {Words{"--scenario", "children"}, {"--scenario", "wait-for-children", "--promise", "all"}}) {
    EXPECT_THAT(kind(check_with_fault("none", ticket_pool, promising, "100").result), is_early);
  }
}

TEST(Programs, PassACorrectPoolAndSayHowFar) {
  const Report report = check_with_fault("none", managed_pool, {"--scenario", "programs"}, "1000");
  EXPECT_EQ(report.result.verdict, Verdict::verified) << report.output << report.errors;
  EXPECT_THAT(report.output, ::testing::ContainsRegex("in all [0-9]+ programs of 1 call\n$"));
  EXPECT_THAT(report.result.detected, ::testing::Contains("Not called: purge()"));
}

TEST(Programs, GiveAShortMainThatFailsOnlyWithTheFault) {
  const Report report = check_managed("pause-holds-retiree");
  ASSERT_TRUE(report.result.failure) << report.output << report.errors;
  const std::string& program = report.result.failure->program;
  EXPECT_THAT(program, HasSubstr("pool->pause();\n  pool->resize(1);\n"));
  EXPECT_THAT(program, Not(HasSubstr("submit")));
  EXPECT_EQ(kind(check_managed("pause-holds-retiree", {"--replay", report.result.replay}).result),
            "stuck-call");

  EXPECT_EQ(kind(run_program_of(*report.result.failure, "pause-holds-retiree")), "deadlock");
  EXPECT_EQ(run_program_of(*report.result.failure, "none").verdict, Verdict::verified);
}

TEST(Programs, TakeNoPolicyForABugWhenTimeRunsOut) {
  setenv("FAULT", "none", 1);
  const Report report =
      run_for_report({"check", source_path("tests/contract/pools/managed.hpp"), "--budget", "1ms"});
  EXPECT_EQ(report.result.verdict, Verdict::no_bug_found) << report.output << report.errors;
  EXPECT_EQ(scenario(report, "exceptions").waiver, Waiver::not_offered);
  EXPECT_EQ(scenario(report, "shutdowns").waiver, Waiver::not_offered);
  EXPECT_THAT(report.result.reason, HasSubstr("the search ended after only"));
}

TEST(Programs, AreNotRunBehindAFailure) {
  const Report report =
      check_managed("shutdown-keeps-pause", {"--scenario", "paused-shutdown,programs"});
  EXPECT_EQ(kind(report.result), "stuck-shutdown");
  EXPECT_EQ(scenario(report, "programs").waiver, Waiver::not_run);
}

}  // namespace
}  // namespace lifeguard::testing
