// The calls, sizes and items that `lifeguard check` samples beside its scenarios.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/contract/checking.hpp"

namespace lifeguard::testing {
namespace {

using report::Verdict;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

const Words versatile_pool{source_path("tests/contract/pools/versatile.hpp"), "--calls", "1",
                           "--scenario", "wait,programs"};
const Words versatile_queue{source_path("tests/contract/queues/versatile.hpp"),
                            "--queue",
                            "VersatileQueue",
                            "--calls",
                            "1",
                            "--scenario",
                            "programs"};
const Words slots_pool{source_path("tests/contract/pools/slots.c")};

struct TouredFault {
  const char* name;
  const char* use;
  const char* kind;  // A regular expression.
};

void expect_found(const Report& report, const TouredFault& fault) {
  ASSERT_TRUE(report.result.failure) << fault.name << report.output << report.errors;
  EXPECT_THAT(report.result.failure->message, StartsWith(fault.use)) << fault.name;
  EXPECT_THAT(kind(report.result), MatchesRegex(fault.kind)) << fault.name;
}

void expect_each_found(const std::vector<TouredFault>& faults, const Words& subject) {
  for (const TouredFault& fault : faults)
    expect_found(check_with_fault(fault.name, subject, {}, "200"), fault);
}

TEST(LongTours, FindFaultsInAPoolsOtherCalls) {
  expect_each_found({{"urgent-wakes-nobody", "with post(task, high)", "no-progress"},
                     {"borrows-arguments", "with schedule(task, argument)", "use-after-free"},
                     {"batch-counts-as-one", "with post_all(tasks)", "early-wait|data-race"},
                     {"timeout-is-success", "with wait_for(", "early-wait|data-race"},
                     {"asks-without-the-lock", "with pending()", "data-race"},
                     {"clear-still-counts", "with clear()", "stuck-wait"}},
                    versatile_pool);
}

TEST(LongTours, FindFaultsInTheOtherFunctionsOfAPoolInC) {
  const Words errands{source_path("tests/contract/pools/errands.c"), "--calls", "1", "--scenario",
                      "wait,programs"};
  expect_each_found(
      {{"urgent-wakes-nobody", "with errands_submit(task, PRIORITY_HIGH)", "no-progress"},
       {"front-wakes-nobody", "with errands_submit_front(task)", "no-progress"},
       {"timeout-is-success", "with errands_wait_timeout(", "early-wait|data-race"},
       {"asks-without-the-lock", "with errands_pending()", "data-race"},
       {"clear-wakes-nobody", "with errands_clear()", "stuck-wait"}},
      errands);
  const Report sound = check_with_fault("none", errands, {}, "200");
  EXPECT_EQ(sound.exit_code, 0) << sound.output << sound.errors;
  EXPECT_THAT(sound.output, HasSubstr("(not called: errands_is_empty(), errands_count_quickly())"));
}

TEST(Tours, FindFaultsInTheOtherFunctionsOfAQueueInC) {
  const Words tray{source_path("tests/contract/queues/tray.c"),
                   "--queue",
                   "tray",
                   "--calls",
                   "1",
                   "--scenario",
                   "programs"};
  expect_each_found({{"asks-without-the-lock", "with tray_size()", "data-race"},
                     {"full-has-no-size", "with tray_size()", "wrong-size"},
                     {"clear-wakes-nobody", "with tray_clear()", "stuck-push"}},
                    tray);
  const Report sound = check_with_fault("none", tray, {}, "200");
  EXPECT_EQ(sound.exit_code, 0) << sound.output << sound.errors;
  EXPECT_THAT(sound.output, HasSubstr("(not called: tray_is_full())"));
}

TEST(Tours, DoNotUseAQueueAfterAClearThatMayEndIt) {
  const Report report =
      check_with_fault("none",
                       {source_path("tests/contract/queues/tray.c"), "--queue", "tray", "--calls",
                        "1", "--scenario", "programs"},
                       {"--", "-Dtray_clear=tray_wipe", "-Dtray_destroy=trayClear"}, "200");
  EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
  EXPECT_THAT(report.output, HasSubstr("trayClear()"));
}

TEST(LongTours, FindFaultsThatNeedManyWorkersOrUnusualTasks) {
  expect_each_found({{"knows-64-workers", "with 67 workers", "idle-worker"},
                     {"stores-in-a-cell", "with post(a task of over 200", "out-of-bounds"},
                     {"ignores-alignment", "with post(an over-aligned", "misuse"},
                     {"foreign-throw-ends-worker", "with a task that throws some", "shrinkage"}},
                    versatile_pool);
}

TEST(LongTours, LetAPoolDeclineAndNameWhatIsNotCalled) {
  for (const char* design : {"refuses-to-be-wide", "caps-its-size", "catches-only-standard"}) {
    const Report report = check_with_fault(design, versatile_pool, {}, "200");
    EXPECT_EQ(report.exit_code, 0) << design << report.output << report.errors;
    EXPECT_THAT(report.output,
                ContainsRegex("VersatilePool \\(not called: post_named\\(\\)\\)[^\n]*\n$"));
  }
}

TEST(LongTours, FindFaultsThatNeedAFullQueueOrAnOddBatch) {
  const Words bounded{source_path("tests/contract/pools/bounded.hpp"), "--calls", "1", "--scenario",
                      "wait,blocked-submitters,programs"};
  expect_each_found({{"timeout-is-acceptance", "with submit_for(", "no-progress"},
                     {"drops-the-odd-one", "with submit_batch(", "no-progress"},
                     {"clear-wakes-nobody", "with clear()", "stuck-submit"}},
                    bounded);
  const Report sound = check_with_fault("none", bounded, {}, "200");
  EXPECT_EQ(sound.exit_code, 0) << sound.output << sound.errors;
}

TEST(LongTours, WakeABatchPopAtACloseAndMisreadNoCount) {
  const Words closable{source_path("tests/contract/queues/closable.hpp"),
                       "--queue",
                       "ClosableQueue",
                       "--calls",
                       "1",
                       "--scenario",
                       "close,programs"};
  expect_each_found({{"batch-ignores-close", "with pop_all()", "stuck-call"}}, closable);
  const Report sound = check_with_fault("none", closable, {}, "200");
  EXPECT_EQ(sound.exit_code, 0) << sound.output << sound.errors;
  EXPECT_THAT(sound.output, HasSubstr("not called: push_many()"));
}

TEST(Tours, FindFaultsInAQueuesOtherCalls) {
  expect_each_found({{"emplace-wakes-a-producer", "with emplace()", "stuck-pop"},
                     {"bulk-pop-wakes-one", "with pop_bulk()", "stuck-push"}},
                    versatile_queue);
}

TEST(LongTours, FindMoreFaultsInAQueuesOtherCalls) {
  expect_each_found({{"batch-wakes-one", "with try_push_range()", "stuck-pop"},
                     {"timed-pop-wakes-nobody", "with pop()", "stuck-push"},
                     {"clear-wakes-one", "with clear()", "stuck-push"},
                     {"full-has-no-size", "with size()", "wrong-size"},
                     {"asks-without-the-lock", "with empty()", "data-race"}},
                    versatile_queue);
}

TEST(LongTours, FindFaultsThatNeedAnotherCapacityOrItem) {
  expect_each_found({{"masks", "with a capacity of 3", "duplicate-item"},
                     {"wakes-at-a-low-mark", "with a capacity of 10", "stuck-push"},
                     {"looks-at-the-item", "with std::string items", "empty-handed"}},
                    versatile_queue);
  Words ring = versatile_queue;
  ring[2] = "MaskedSpscRing";
  expect_found(check(ring, "200"), {"masked", "with a capacity of 3", "duplicate-item"});
  const Report records = check({source_path("tests/contract/queues/records.c"), "--queue",
                                "records", "--scenario", "programs"});
  expect_found(records, {"records", "with larger items", "invented-item"});
}

TEST(LongTours, LetAQueueDeclineAndNameWhatIsNotCalled) {
  const Report report = check_with_fault("refuses-odd-sizes", versatile_queue, {}, "200");
  EXPECT_EQ(report.result.verdict, Verdict::verified) << report.output << report.errors;
  EXPECT_THAT(report.output, HasSubstr("breaks VersatileQueue<int> (not called: rotate()) in"));
}

TEST(LongTours, LeaveOutAnItemThatChangesWhatACallReturns) {
  Words stack = versatile_queue;
  stack[2] = "BoxingStack";
  const Report report = check(stack, "200");
  EXPECT_EQ(report.result.verdict, Verdict::verified) << report.output << report.errors;
}

TEST(LongTours, ReplayAFailure) {
  const Report found = check_with_fault("masks", versatile_queue, {}, "200");
  const Report again =
      check_with_fault("masks", versatile_queue, {"--replay", found.result.replay}, "200");
  expect_found(again, {"masks", "with a capacity of 3", "duplicate-item"});
}

TEST(LongCapacity, IsLearntBeforeTwoSubmittersAreBlocked) {
  expect_each_named({{"wakes-only-if-was-full", "blocked-submitters", "stuck-submit"}}, slots_pool,
                    "500");
  EXPECT_EQ(check_with_fault("none", slots_pool, {"--scenario", "blocked-submitters"}, "50000")
                .result.verdict,
            Verdict::verified);
}

TEST(LongCapacity, IsFoundThoughNoNumberInTheSourceSpellsIt) {
  setenv("FAULT", "overwrites-a-long-ring", 1);
  const Report report = run_for_report({"check", slots_pool[0]});
  EXPECT_EQ(kind(scenario(report, "burst")), "no-progress") << report.output << report.errors;
}

}  // namespace
}  // namespace lifeguard::testing
