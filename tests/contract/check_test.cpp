// `lifeguard check` and `lifeguard init`, as a user runs them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "tests/contract/checking.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::testing {
namespace {

using report::Verdict;
using report::Waiver;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string simple_pool = source_path("pool/include/lifeguard/simple_pool.hpp");

std::string fixture(const std::string& name) { return source_path("tests/contract/pools/" + name); }

const Words faulty_pool{fixture("faulty.cpp"), "--pool", "FaultyPool"};

Report check_fault(const char* fault, const Words& options, const char* executions = "500") {
  return check_with_fault(fault, faulty_pool, options, executions);
}

TEST(Check, NamesEachFault) {
  expect_each_named({{"extra-worker", "bound", "over-concurrency"},
                     {"one-worker", "parallel", "idle-worker"},
                     {"inline", "parallel", "ran-on-caller"},
                     {"shared-flag", "two-pools", "refused-task"},
                     {"refuse-all", "exactly-once", "refused-task"},
                     {"refuse-all", "reuse", "refused-task"},
                     {"overwrite-8", "burst", "no-progress"},
                     {"overwrite-200-with-two", "burst", "no-progress"},
                     {"counts-in-a-byte", "burst", "early-wait"},
                     {"late-test", "shutdown-race", "lost-task"},
                     {"silent-refusal", "late-submit", "lost-task"},
                     {"outer-catch", "exceptions", "shrinkage"},
                     // The task ends after the wait, or before it but unordered.
                     {"sleep", "wait", "early-wait|data-race"},
                     {"drop", "exactly-once", "lost-task"}},
                    faulty_pool, "500");
}

TEST(Long, FindsAQueueThatOverflowsOnlyAtAThousandTasks) {
  expect_each_named({{"overwrite-1024", "burst", "no-progress"}}, faulty_pool, "500");
}

TEST(Check, TellsATaskThatIsRunUnderTheLockFromOneThatWaitsForRoom) {
  const Report report = check_fault("under-lock", {"--scenario", "children"});
  ASSERT_EQ(kind(report.result), "stuck-submit") << report.errors;
  EXPECT_THAT(report.result.failure->message, HasSubstr("nothing was queued"));
  EXPECT_THAT(report.result.failure->message, Not(HasSubstr("room")));
}

TEST(Baseline, FailsWhenACallOrAPromiseIsLost) {
  const support::TemporaryDirectory folder;
  const std::string baseline = folder.path() / "lifeguard.toml";
  setenv("FAULT", "none", 1);
  const Words record{"init", fixture("faulty.cpp"), "--pool", "FaultyPool", "--record", baseline};
  ASSERT_EQ(run_lifeguard(record).exit_code, 0);
  EXPECT_EQ(run_lifeguard(record).exit_code, 2);

  Words words{"--scenario", "nested-waits"};
  EXPECT_THAT(check_fault("no-helping", words).output,
              ::testing::EndsWith("But it deadlocks when a task waits for its child\n"));
  words.insert(words.end(), {"--baseline", baseline});
  EXPECT_EQ(check_fault("none", words).exit_code, 0);
  EXPECT_EQ(kind(check_fault("no-helping", words).result), "nested-deadlock");

  // The first version of the format, as Windows saves it.
  support::write_file(baseline,
                      "\xef\xbb\xbfversion = 1\r\npromises = ['captures']\r\n[calls]\r\n"
                      "submit = 'post'\r\nwait = 'wait_all'\r\npause = 'pause'\r\n");
  const Report renamed = check_fault("none", words);
  ASSERT_EQ(kind(renamed.result), "lost-call") << renamed.errors;
  EXPECT_EQ(renamed.result.failure->message,
            "pause was 'pause', and now there is none; wait was 'wait_all', and is now 'wait'");
}

TEST(Check, FindsAThreadThatOutlivesThePool) {
  EXPECT_THAT(kind(check_fault("detach", {"--scenario", "start-stop"}).result),
              ::testing::AnyOf("use-after-free", "data-race", "misuse"));
}

TEST(Check, DoesNotBlameACaughtExceptionForAThreadThatIsNotJoined) {
  EXPECT_EQ(kind(check_fault("no-join", {"--scenario", "exceptions", "--promise", "all"}).result),
            "terminate");
}

TEST(Check, HoldsAPoolOnlyToItsPromises) {
  for (const Fault& fault : {Fault{"no-catch", "exceptions", "escaped-exception"},
                             {"no-helping", "nested-waits", "nested-deadlock"}}) {
    const Report excused = check_fault(fault.name, {"--scenario", fault.scenario});
    EXPECT_EQ(excused.exit_code, 0) << fault.name;
    EXPECT_EQ(scenario(excused, fault.scenario).waiver, Waiver::not_offered);
    const Report held = check_fault(fault.name, {"--scenario", fault.scenario, "--promise", "all"});
    EXPECT_EQ(kind(held.result), fault.kind);
  }
}

TEST(Check, NamesTheFlagForAPoolThatDrops) {
  EXPECT_THAT(check_fault("drop", {"--scenario", "exactly-once"}).output,
              HasSubstr("--drops-at-shutdown"));
  EXPECT_EQ(check_fault("drop", {"--drops-at-shutdown"}, "100").exit_code, 0);
}

TEST(Check, ReplaysAFailureAndKeepsItAsARegressionTest) {
  const support::TemporaryDirectory folder;
  const std::string saved = folder.path() / "saved.json";
  support::write_file(
      saved, report::to_json(check_fault("late-test", {"--scenario", "shutdown-race"}).result));
  const Words regression{"--scenario", "start-stop", "--regression", saved};
  const Report again = check_fault("late-test", regression);
  EXPECT_EQ(kind(again.result), "lost-task");
  EXPECT_EQ(again.result.scenarios.at(0).executions, 1U);
  EXPECT_EQ(kind(check_fault("late-test", {"--replay", again.result.replay}).result), "lost-task");
  EXPECT_EQ(check_fault("none", regression).exit_code, 0);
}

TEST(Check, GivesTheSameResultOnAnyNumberOfCores) {
  const Report one = check_fault("sleep", {"--scenario", "wait,progress", "--jobs", "1"});
  const Report two = check_fault("sleep", {"--scenario", "wait,progress", "--jobs", "2"});
  EXPECT_EQ(one.exit_code, 1);
  EXPECT_EQ(one.output, two.output);
}

TEST(Long, VerifiesSimplePoolWithEveryPromise) {
  const Report report =
      check({simple_pool, "--promise", "all", "--tasks", "2", "--calls", "1"}, "20000");
  EXPECT_EQ(report.result.verdict, Verdict::verified) << report.output << report.errors;
  EXPECT_EQ(scenario(report, "resize").waiver, Waiver::skipped);
}

struct Design {
  const char* pool;
  const char* detected;
};

TEST(Long, PassesUnusualDesigns) {
  for (const Design& design : {Design{"Blocking", "Pool: designs::Blocking(capacity, workers)"},
                               {"Refusing", "Pool: designs::Refusing<2>()"},
                               {"LazyHelping", "Wait: join()"},
                               {"JoiningFutures", "Submit: async(task); futures from async()"},
                               {"TwoPhase", "Pool: designs::TwoPhase(), then Start()"},
                               {"Reticent", "Resize: resize()"},
                               {"Modest", "Pool: designs::Modest(workers)"},
                               {"Abrupt", "End: destruction"}}) {
    const Report report =
        check({fixture("designs.hpp"), "--pool", design.pool, "--calls", "1"}, "300");
    EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
    EXPECT_THAT(report.result.detected, Contains(design.detected));
  }
}

TEST(Long, TellsThePolicyOfAPoolWhoseWaitsCount) {
  const Report report =
      check({fixture("designs.hpp"), "--pool", "Restless", "--scenario", "burst,fan-out"}, "50");
  EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
  EXPECT_EQ(scenario(report, "burst").waiver, Waiver::none);
  EXPECT_EQ(scenario(report, "fan-out").waiver, Waiver::not_offered);
}

TEST(Check, PassesACPoolWithOrWithoutAnAdapter) {
  const Report bare = check({fixture("crew.h")}, "100");
  EXPECT_EQ(bare.exit_code, 0) << bare.output << bare.errors;
  EXPECT_EQ(scenario(bare, "wait").waiver, Waiver::none);

  const support::TemporaryDirectory folder;
  const std::string adapter = folder.path() / "lifeguard_adapter.c";
  EXPECT_EQ(run_lifeguard({"init", fixture("crew.c")}, folder.path()).exit_code, 0);
  EXPECT_EQ(check({adapter, fixture("crew.c"), "--scenario", "full-queue"}).exit_code, 0);

  support::write_file(adapter, "mine");
  EXPECT_EQ(run_lifeguard({"init", fixture("crew.c")}, folder.path()).exit_code, 2);
  EXPECT_EQ(support::read_file(adapter), "mine");
}

TEST(Check, TakesACAdapterThatTheFirstReleaseWrote) {
  const Report report =
      check({fixture("crew-adapter-0.1.0.c"), fixture("crew.c"), "--scenario", "exactly-once"});
  EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
}

TEST(Long, TakesACppAdapterThatTheFirstReleaseWrote) {
  const Report report =
      check({fixture("adapter-0.1.0.hpp"), fixture("designs.hpp"), "--scenario", "exactly-once"});
  EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
}

TEST(Check, MakesAThreadFailToStart) {
  const support::TemporaryDirectory folder;
  const auto check_with = [&](const std::string& start) {
    std::string text = support::read_file(fixture("crew.c"));
    const std::size_t loop = text.find("  for (int i = 0; i < nthreads");
    text.replace(loop, text.find("  return 1;", loop) - loop, start);
    support::write_file(folder.path() / "crew.c", text);
    support::write_file(folder.path() / "crew.h", support::read_file(fixture("crew.h")));
    return check({folder.path() / "crew.c", "--scenario", "thread-failure"});
  };
  const std::string failed =
      "for (int i = 0; i < nthreads; ++i) if (pthread_create(&crew->threads[i], NULL, serve, "
      "crew))";
  const Report reported = check_with(failed + " return 0;");
  EXPECT_EQ(reported.result.scenarios.at(0).waiver, Waiver::none);
  EXPECT_EQ(reported.exit_code, 0);
  EXPECT_THAT(check_with(failed + " continue;").output,
              HasSubstr("But it does not survive a thread"));
  EXPECT_EQ(kind(check_with(failed + " while (!crew->closing) continue;").result), "stuck-start");
}

TEST(Check, LeavesAForgottenMemberUninitialised) {
  const support::TemporaryDirectory folder;
  std::string text = support::read_file(fixture("designs.hpp"));
  const std::string initialised = "closed_ = false";
  text.replace(text.find(initialised), initialised.size(), "closed_");
  support::write_file(folder.path() / "pool.hpp", text);
  const Report report =
      check({folder.path() / "pool.hpp", "--pool", "TwoPhase", "--scenario", "progress"});
  EXPECT_EQ(kind(report.result), "uninitialised") << report.output << report.errors;
}

void expect_refusal(const char* pool, const char* words) {
  const support::TemporaryDirectory folder;
  const std::string file = folder.path() / "odd.hpp";
  support::write_file(file,
                      "struct Odd { explicit Odd(int) {} void take(char*) {} };\n"
                      "struct Picky { explicit Picky(int) {}\n"
                      "  template <class T> void post(T task) { task.execute(); } };\n");
  const Report report = check({file, "--pool", pool});
  EXPECT_EQ(report.exit_code, 2);
  EXPECT_THAT(report.errors, HasSubstr(words));
  EXPECT_THAT(report.errors, Not(HasSubstr("required from")));
}

TEST(Check, SaysPlainlyWhatDoesNotFit) {
  expect_refusal("Odd", "Odd has no public function");
  expect_refusal("Absent", "there is no type 'Absent'; the files define Odd, Picky");
}

TEST(Long, SaysPlainlyThatASubmitDoesNotCompile) {
  expect_refusal("Picky", "Picky does not compile when it is given a task");
}

TEST(Long, SimplePoolIsVerifiedWithThreeWorkersAndThreeTasks) {
  const Report report =
      check({simple_pool, "--promise", "all", "--workers", "3", "--calls", "1"}, "1000000000");
  EXPECT_EQ(report.result.verdict, Verdict::verified) << report.output;
}

TEST(Long, EveryNaivePoolFails) {
  for (const auto& entry : std::filesystem::directory_iterator(source_path("pool/naive"))) {
    const std::string name = entry.path().stem();
    // Its fault lies in an application's own thread-locals, of which the contract knows nothing.
    if (name == "leaked_identity") continue;
    Words words{entry.path(), "--promise", "all"};
    if (name == "self_join") words.insert(words.end(), {"--scenario", "self-destroy"});
    const Report report = check(words, "3000");
    EXPECT_EQ(report.exit_code, 1) << name << report.output << report.errors;
    EXPECT_NE(report.result.replay, "") << name;
  }
}

TEST(Long, EveryTextbookPoolPasses) {
  for (const auto& entry : std::filesystem::directory_iterator(source_path("pool/textbook"))) {
    const Report report = check({entry.path()}, "3000");
    EXPECT_EQ(report.exit_code, 0) << report.output << report.errors;
  }
}

TEST(Long, AsioPassesWithOrWithoutAnAdapter) {
  EXPECT_EQ(check({source_path("examples/adapters/asio.hpp")}).exit_code, 0);
  const Report bare = check({"/usr/include/asio.hpp", "--pool", "asio::thread_pool"});
  EXPECT_EQ(bare.exit_code, 0) << bare.output << bare.errors;
  EXPECT_THAT(bare.result.detected, Contains("End: join(), then destruction"));
}

// EventCount::Prewait() treats a seq_cst compare-and-swap as a fence, which C++ does not promise.
TEST(Long, EigenDrainsButCanLoseAWakeUpInWeakMemory) {
  const Report report = check({source_path("examples/adapters/eigen.hpp"), "--scenario",
                               "exactly-once,progress", "--", "-I/usr/include/eigen3"},
                              "5000");
  EXPECT_EQ(kind(scenario(report, "exactly-once")), "");
  ASSERT_EQ(kind(report.result), "no-progress");
  EXPECT_TRUE(std::ranges::any_of(report.result.trace->steps, &report::Step::stale));
}

// A worker sleeps on its own queue, whatever the others hold.
TEST(Long, DebiansThreadPoolOnlyLeavesAWorkerIdle) {
  const std::string header = "/usr/include/thread_pool/thread_pool.hpp";
  EXPECT_EQ(kind(check({header, "--scenario", "parallel"}, "5000").result), "idle-worker");
  EXPECT_EQ(check({header, "--skip", "parallel"}).exit_code, 0);
}

}  // namespace
}  // namespace lifeguard::testing
