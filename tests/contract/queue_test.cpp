// `lifeguard check --queue`, as a user runs it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/contract/checking.hpp"

namespace lifeguard::testing {
namespace {

using report::Verdict;
using report::Waiver;
using ::testing::Contains;
using ::testing::HasSubstr;

Report check_queue(const std::filesystem::path& file, const char* type, Words words = {},
                   const char* executions = "1000") {
  words.insert(words.end(),
               {source_path("tests/contract/queues") / file, "--queue", type, "--calls", "1"});
  return check(words, executions);
}

const Words channel{source_path("tests/contract/queues/faulty.hpp"), "--queue", "Channel",
                    "--calls", "1"};

TEST(Queue, NamesEachFault) {
  expect_each_named({{"one-too-many", "capacity", "overflow"},
                     {"last-pop-wakes-nobody", "capacity", "stuck-push"},
                     {"pop-waits-once", "consumers", "empty-handed"},
                     {"wakes-only-if-was-empty", "consumers", "stuck-pop"},
                     {"one-condition", "producers", "stuck-pop|stuck-push"},
                     {"newest-first", "sequential", "wrong-order"},
                     {"close-discards", "close", "lost-item"},
                     {"close-wakes-one", "close", "stuck-close"},
                     {"try-pop-wakes-nobody", "programs", "stuck-push"}},
                    channel, "10000");
  EXPECT_EQ(check_with_fault("none", channel, {}, "100").exit_code, 0);
}

TEST(Queue, PointsIntoTheQueueWhenOneThreadBreaksIt) {
  const Report report =
      check_with_fault("newest-first", channel, {"--scenario", "sequential"}, "100");
  const auto& failure = scenario(report, "sequential").failure;
  ASSERT_TRUE(failure && !failure->suspects.empty());
  EXPECT_THAT(failure->suspects.front().file, ::testing::EndsWith("faulty.hpp"));
}

TEST(Queue, LetsALoneProducerKeepCloseToItself) {
  Words words{"--producers", "1", "--scenario", "close,foreign-close,programs"};
  const Report report = check_with_fault("close-forgets-producers", channel, words, "500");
  EXPECT_THAT(report.output, ::testing::HasSubstr("But it must be closed by its producer"));
  EXPECT_EQ(report.exit_code, 0);
  words.insert(words.end(), {"--promise", "foreign-close"});
  EXPECT_EQ(kind(check_with_fault("close-forgets-producers", channel, words, "500").result),
            "stuck-close");
}

void expect_ring_to_be_filled(const char* type) {
  const Words ring{source_path("tests/contract/queues/fixed_ring.hpp"), "--queue", type};
  expect_each_named({{"never-full", "sequential", "duplicate-item"},
                     {"one-too-many", "sequential", "duplicate-item"}},
                    ring, "20");
  EXPECT_EQ(check_with_fault("none", ring, {"--scenario", "sequential"}, "100").result.verdict,
            Verdict::verified);
}

TEST(Queue, FillsARingPastTheNumbersThatItsItemsCanHold) { expect_ring_to_be_filled("ByteRing"); }

TEST(Queue, FillsARingOfThousands) { expect_ring_to_be_filled("LargeRing"); }

TEST(Queue, FindsFaultsThatNeedManyItemsOrTheOtherOverload) {
  const Words chunks{source_path("tests/contract/queues/chunks.hpp"), "--queue", "Chunks"};
  expect_each_named({{"skips-an-item-in-time", "sequential", "lost-item"},
                     {"frees-the-tail-twice", "sequential", "use-after-free"},
                     {"copies-wrongly", "sequential", "invented-item"}},
                    chunks, "100");
  const Report report = check_with_fault("none", chunks, {"--scenario", "sequential"}, "200");
  EXPECT_EQ(report.result.verdict, Verdict::verified);
  // The numbers in the standard headers say nothing of its capacity.
  EXPECT_THAT(report.output, HasSubstr("takes 1,100 items without filling up"));
}

TEST(LongQueue, NamesMoreFaults) {
  expect_each_named({{"push-waits-once", "producers", "overflow"},
                     {"close-forgets-producers", "close", "stuck-close"}},
                    channel, "10000");
}

TEST(Queue, GivesAMainThatFailsOnlyWithTheFault) {
  const Report report = check_with_fault("try-pop-wakes-nobody", channel, {}, "1000");
  ASSERT_TRUE(report.result.failure) << report.errors;
  EXPECT_EQ(kind(run_program_of(*report.result.failure, "try-pop-wakes-nobody")), "deadlock");
  EXPECT_EQ(run_program_of(*report.result.failure, "none").verdict, Verdict::verified);
}

TEST(LongQueue, TakesARingsThreadsFromItsName) {
  setenv("FAULT", "frees-slot-early", 1);
  const Report report = check_queue("faulty.hpp", "SpscRing");
  EXPECT_THAT(report.result.detected, Contains("Threads: 1 producer and 1 consumer"));
  ASSERT_TRUE(report.result.failure) << report.errors;

  EXPECT_EQ(kind(run_program_of(*report.result.failure, "frees-slot-early")), kind(report.result));
  EXPECT_EQ(run_program_of(*report.result.failure, "none").verdict, Verdict::verified);
  EXPECT_EQ(
      kind(check_queue("faulty.hpp", "SpscRing", {"--producers", "2", "--scenario", "producers"})
               .result),
      "lost-item");
}

TEST(Queue, PassesOneInC) {
  const Report report = check_queue("mailbox.c", "mailbox", {"--promise", "all"}, "5000");
  EXPECT_EQ(report.result.verdict, Verdict::verified) << report.output << report.errors;
  EXPECT_THAT(report.result.detected, Contains("Pop, waiting for an item: mb_recv()"));
}

TEST(Queue, SaysWhichWeakerPromiseItKeeps) {
  const auto ring = source_path("queues/include/lifeguard/mpmc_ring.hpp");
  Words words{"--scenario", "total-order,linearizable"};
  const Report report = check_queue(ring, "MpmcRing", words);
  EXPECT_EQ(scenario(report, "total-order").waiver, Waiver::none);
  EXPECT_THAT(report.output, ::testing::EndsWith("while another call is in progress\n"));
  words.insert(words.end(), {"--promise", "linearizable"});
  EXPECT_THAT(kind(check_queue(ring, "MpmcRing", words).result),
              ::testing::AnyOf("false-empty", "false-full"));
}

TEST(Queue, SaysPlainlyWhatDoesNotFit) {
  EXPECT_THAT(check_queue("faulty.hpp", "Absent").errors, HasSubstr("there is no type 'Absent'"));
  EXPECT_THAT(check_queue("faulty.hpp", "Channel", {"--scenario", "parallel"}).errors,
              HasSubstr("there is no scenario 'parallel' for a queue"));
}

TEST(LongQueue, FindsAPayloadThatIsNotPublished) {
  EXPECT_THAT(check_queue("faulty.hpp", "RelaxedCell").output,
              HasSubstr("a pop does not see what was written before"));
}

TEST(LongQueue, PassesUnusualShapes) {
  for (const char* type :
       {"TaskInbox", "SingleProducerSingleConsumer", "Overloaded", "FixedDeque"}) {
    const Report report = check_queue("designs.hpp", type);
    EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
  }
}

TEST(LongQueue, FindsTheBoundOfOneWhoseWaitsCount) {
  const Report report = check_queue("designs.hpp", "BacksOff", {"--scenario", "capacity"}, "50");
  EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
  EXPECT_THAT(report.result.detected,
              ::testing::IsSupersetOf(
                  {"Queue: BacksOff(2), which holds 2 items", "Push, waiting for room: push()",
                   "Push, or fail: try_push()", "Pop, waiting for an item: pop()"}));
}

// docs/checking-your-queue.md traces each finding to its cause.
TEST(LongQueue, ChecksDebiansQueuesWithNoAdapter) {
  struct Library {
    const char* header;
    const char* type;
    const char* kind;
  };
  for (const auto& [header, type, expected] :
       {Library{"concurrentqueue/concurrentqueue.h", "ConcurrentQueue", ""},
        {"readerwriterqueue/readerwriterqueue.h", "ReaderWriterQueue", ""},
        {"atomic_queue/atomic_queue.h", "AtomicQueue", "data-race"},
        {"atomic_queue/atomic_queue.h", "AtomicQueue2", "wrong-order"},
        {"boost/lockfree/spsc_queue.hpp", "spsc_queue", ""},
        {"boost/lockfree/queue.hpp", "boost::lockfree::queue", "data-race"},
        {"boost/lockfree/stack.hpp", "boost::lockfree::stack", "data-race"}}) {
    const Report report =
        check_queue(std::filesystem::path("/usr/include") / header, type, {}, "10000");
    EXPECT_EQ(kind(report.result), expected) << type;
    EXPECT_EQ(report.exit_code, *expected == '\0' ? 0 : 1) << report.output << report.errors;
  }
}

}  // namespace
}  // namespace lifeguard::testing
