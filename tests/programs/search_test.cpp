// However a search is divided, limited or repeated, it covers the same behaviours.
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "tests/support/command.hpp"
#include "tools/report/merge.hpp"

namespace lifeguard::conformance {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t orders_of_three_by_three = 1680;  // 9! / (3! 3! 3!)
const Words three_by_three{"-DTHREADS=3", "-DTURNS=3"};
const Words with_one_bad_order{"-DTHREADS=3", "-DTURNS=3", "-DBAD_ORDER=\"cabbcabca\""};

testing::Report run_orders(const Words& options, const Words& flags = three_by_three) {
  Words words{"run", testing::source_path("tests/programs/orders.c")};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--budget", "1h", "--"});
  words.insert(words.end(), flags.begin(), flags.end());
  return testing::run_for_report(words);
}

std::vector<report::Result> run_three_shards(const Words& flags) {
  std::vector<report::Result> shards;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    shards.push_back(run_orders({"--shard", shard, "--jobs", "1"}, flags).result);
  }
  return shards;
}

TEST(Search, CoversEveryOrderOnAnyNumberOfCores) {
  for (const char* jobs : {"1", "2", "5"}) {
    const report::Result result = run_orders({"--jobs", jobs}).result;
    EXPECT_EQ(result.verdict, report::Verdict::verified) << jobs;
    EXPECT_EQ(result.outcomes.size(), orders_of_three_by_three) << jobs;
  }
}

TEST(Search, FindsTheOneBadOrderOnAnyNumberOfCores) {
  for (const char* jobs : {"1", "2", "5"}) {
    const auto run = run_orders({"--jobs", jobs, "--strategy", "exhaustive"}, with_one_bad_order);
    ASSERT_EQ(run.result.verdict, report::Verdict::bug) << jobs;
    EXPECT_EQ(run.result.failure->kind, "assertion");
    EXPECT_EQ(run.exit_code, 1);
  }
}

TEST(Search, ShardsCoverEveryOrderOnlyTogether) {
  auto shards = run_three_shards(three_by_three);
  for (const report::Result& shard : shards) {
    EXPECT_EQ(shard.verdict, report::Verdict::no_bug_found);
  }
  const report::Result whole = report::merge(shards);
  EXPECT_EQ(whole.verdict, report::Verdict::verified);
  EXPECT_EQ(whole.outcomes.size(), orders_of_three_by_three);
  shards.pop_back();
  EXPECT_EQ(report::merge(shards).verdict, report::Verdict::no_bug_found);
}

TEST(Search, SomeShardFindsTheOneBadOrder) {
  const report::Result whole = report::merge(run_three_shards(with_one_bad_order));
  ASSERT_EQ(whole.verdict, report::Verdict::bug);
  EXPECT_EQ(whole.failure->kind, "assertion");
}

TEST(Search, StaysCompleteWhenTheCacheIsFull) {
  constexpr std::size_t orders_of_three_by_four = 34650;  // 12! / (4! 4! 4!)
  const auto run = run_orders({"--memory", "1", "--jobs", "1"}, {"-DTHREADS=3", "-DTURNS=4"});
  EXPECT_EQ(run.result.verdict, report::Verdict::verified);
  EXPECT_EQ(run.result.outcomes.size(), orders_of_three_by_four);
}

TEST(Search, TakesAnOldStoreAsALongExecutionStopsKeepingThem) {
  const auto run =
      testing::run_for_report({"run", testing::source_path("tests/programs/long_histories.c"),
                               "--strategy", "sample", "--executions", "30"});
  EXPECT_EQ(run.result.verdict, report::Verdict::no_bug_found) << run.output;
}

TEST(Search, ProvesNothingWhenCutShort) {
  for (const char* strategy : {"auto", "sample", "exhaustive"}) {
    const auto run = run_orders({"--strategy", strategy, "--executions", "1000"});
    EXPECT_EQ(run.result.verdict, report::Verdict::no_bug_found) << strategy;
    EXPECT_NE(run.result.reason, "");
    EXPECT_EQ(run.exit_code, 0);
  }
}

TEST(Search, SamplesTheSameSchedulesForTheSameSeed) {
  const auto sample = [](const char* seed) {
    return run_orders({"--strategy", "sample", "--executions", "200", "--seed", seed, "-j", "1"})
        .result.outcomes;
  };
  EXPECT_EQ(sample("1"), sample("1"));
  EXPECT_NE(sample("1"), sample("2"));
}

TEST(Search, PrintsTheSameFailureEveryTime) {
  std::set<std::string> outputs;
  for (int run = 0; run < 4; ++run) outputs.insert(run_orders({}, with_one_bad_order).output);
  EXPECT_EQ(outputs.size(), 1U) << *outputs.begin() << *outputs.rbegin();
}

TEST(Replay, RunsTheSameStepsOnce) {
  const auto steps = [](const report::Result& result) {
    Words rows;
    for (const report::Step& step : result.trace.value().steps) {
      rows.push_back(std::to_string(step.thread) + " " + step.text);
    }
    return rows;
  };
  const report::Result found = run_orders({}, with_one_bad_order).result;
  const report::Result again = run_orders({"--replay", found.replay}, with_one_bad_order).result;
  ASSERT_EQ(again.verdict, report::Verdict::bug);
  EXPECT_EQ(again.executions, 1U);
  EXPECT_EQ(steps(again), steps(found));
}

TEST(Replay, RefusesATokenThatDoesNotFit) {
  const std::string token = run_orders({}, with_one_bad_order).result.replay;
  const Words shorter_program{"-DTHREADS=2", "-DTURNS=2"};
  for (const testing::Report& run :
       {run_orders({"--replay", token}, shorter_program),
        run_orders({"--replay", token.substr(0, token.size() - 2)}, with_one_bad_order),
        run_orders({"--replay", "not a token"}, with_one_bad_order)}) {
    EXPECT_EQ(run.result.verdict, report::Verdict::error);
    EXPECT_NE(run.result.reason.find("token"), std::string::npos) << run.result.reason;
    EXPECT_EQ(run.exit_code, 2);
  }
}

}  // namespace
}  // namespace lifeguard::conformance
