// demo, list and matrix, as a user runs them.
#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <regex>

#include "tests/support/command.hpp"
#include "tools/catalogue/exhibit.hpp"

namespace lifeguard::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string output_of(const std::vector<std::string>& arguments) {
  const support::Completion completion = run_lifeguard(arguments);
  EXPECT_EQ(completion.exit_code, 0) << completion.errors;
  return completion.output;
}

TEST(Command, DemoTellsFourStoriesTheSameWayTwice) {
  const std::string text = output_of({"demo", "--executions", "10000000"});
  for (const char* words :
       {"resize#77 ran twice", "lost-task: ", "silent-shrinkage: ", "nested-wait: ",
        "+     if (head_.compare_exchange_strong", "verified"}) {
    EXPECT_THAT(text, HasSubstr(words));
  }
  // The size of a proof varies by a few states from run to run.
  const auto without_sizes = [](const std::string& story) {
    return std::regex_replace(story, std::regex(R"([\d,]+ executions, [\d,]+ states)"), "");
  };
  EXPECT_EQ(without_sizes(output_of({"demo", "--executions", "10000000"})), without_sizes(text));
}

TEST(Command, DemoGivesSecondOpinionsOnEachClassic) {
  const std::string text = std::regex_replace(output_of({"demo"}), std::regex("\\s+"), " ");
  const std::string pattern =
      "Relacy naive [^.]{1,90}, on schedule [0-9]+ of a bounded search \\(up to 1 preemption\\) "
      "fixed passed a (full|bounded) search [^.]{1,50}, and a random search of 1,000 schedules "
      "rapidcheck naive KIND on case [0-9]+, shrunk to [^.]{1,200} "
      "fixed passed [0-9]+ generated cases "
      "TSan naive reported nothing, although the run ended in KIND fixed passed ";
  for (const char* kind : {"duplicate-task", "lost-task", "shrinkage", "deadlock"}) {
    EXPECT_THAT(text, ContainsRegex(boost::replace_all_copy(pattern, "KIND", kind)));
  }
}

TEST(Command, DemoPrintsACommandThatRunsTheShrunkCase) {
  for (const auto& [name, kind] :
       {std::pair("lost-task", "lost-task"), {"nested-wait", "deadlock"}}) {
    const std::string text = output_of({"demo", name});
    std::smatch command;
    ASSERT_TRUE(std::regex_search(text, command, std::regex(" lifeguard (demo .* --schedule=.*)")));
    std::vector<std::string> words;
    boost::split(words, command.str(1), boost::is_space());
    EXPECT_EQ(run_for_report(words).result.failure.value().kind, kind);
  }
}

TEST(Command, DemoPrintsRelacysHistory) {
  EXPECT_THAT(output_of({"demo", "duplicate-take", "--relacy-history"}),
              ContainsRegex("execution history.*atomic store, value=1, \\(prev value=1\\), "
                            "order=seq_cst, in worker ., duplicate_take.hpp\\([0-9]+\\)"));
}

// A folder like duplicate-take's, in which both variants run this code.
std::filesystem::path own_exhibit(const support::TemporaryDirectory& scratch, const char* code) {
  std::filesystem::path folder = scratch.path() / "own";
  std::filesystem::copy(catalogue::find_exhibit("duplicate-take").folder, folder);
  support::write_file(folder / "scenario.hpp", std::string(R"(
      #include <pthread.h>
      #include "models/contract/oracle.hpp"
      #include "models/exhibits/exhibit.hpp"
      inline void scenario(lifeguard::exhibits::Workload load) {)") +
                                                   code + R"(}
      inline lifeguard::exhibits::Exhibit exhibit("own", scenario, scenario);)");
  return folder;
}

// The checker searches the exhibit's own size, and rapidcheck tries the others too.
TEST(Command, DemoFailsIfAnotherDetectorBreaksAVerifiedFix) {
  const support::TemporaryDirectory scratch;
  const support::Completion completion =
      run_lifeguard({"demo", own_exhibit(scratch, R"(pthread_key_t key;
                                       pthread_key_create(&key, nullptr);
                                       pthread_key_delete(key);
                                       if (load.tasks == 3) lifeguard::oracle::fail("big", "no");)")});
  EXPECT_EQ(completion.exit_code, 1) << completion.errors;
  for (const char* words : {"verified", "fixed  big on case", "do not trust the fix",
                            "no result: Relacy cannot run it: pthread_key_create()"}) {
    EXPECT_THAT(completion.output, HasSubstr(words));
  }
}

TEST(Command, DemoReplaysItsToken) {
  const report::Result first = run_for_report({"demo", "lost-stop"}).result;
  const report::Result again =
      run_for_report({"demo", "lost-stop", "--replay", first.replay}).result;
  ASSERT_TRUE(again.failure);
  EXPECT_EQ(again.failure->kind, "deadlock");
  EXPECT_EQ(run_lifeguard({"demo", "lost-stop", "--replay", "1:stale"}).exit_code, 2);
}

TEST(Command, DemoCountsOutcomes) {
  EXPECT_THAT(
      output_of({"demo", "duplicate-take"}),
      ContainsRegex("Of all [0-9,]+ schedules, [0-9,]+ end in duplicate-task and [0-9,]+ pass"));
}

TEST(Command, DemoForcesTheEightSteps) {
  const report::Result result = run_for_report({"demo", "duplicate-take", "--article"}).result;
  std::vector<std::string> rows;
  for (const report::Step& step : result.scenarios.at(0).trace.value().steps) {
    if (step.essential) rows.push_back(std::to_string(step.thread) + " " + step.text);
  }
  EXPECT_THAT(rows,
              ::testing::ElementsAre("1 read queue.head_ -> 0", "2 read queue.head_ -> 0",
                                     "1 read queue.slots_[0] -> 77", "2 read queue.slots_[0] -> 77",
                                     "1 write queue.head_ = 1", "2 write queue.head_ = 1",
                                     "1 run resize#77", "2 run resize#77"));
}

TEST(Command, DemoWritesAHandout) {
  EXPECT_THAT(output_of({"demo", "duplicate-take", "--markdown", "-"}),
              ContainsRegex("^# Two workers take the same task.*\\| worker 2 \\|.*```diff"));
}

TEST(Command, DemoWritesASite) {
  const support::TemporaryDirectory site;
  output_of({"demo", "--html", site.path()});
  for (const catalogue::Exhibit& exhibit : catalogue::all_exhibits()) {
    EXPECT_THAT(support::read_file(site.path() / "index.html"), HasSubstr(exhibit.name));
    EXPECT_TRUE(std::filesystem::exists(site.path() / (exhibit.name + ".html")));
  }
}

// Each of the manual's examples follows a paragraph that starts with its file's name.
TEST(Command, DemoRunsTheExhibitInTheManual) {
  const std::string manual = support::read_file(source_path("docs/exhibits.md"));
  const support::TemporaryDirectory scratch;
  const std::filesystem::path folder = scratch.path() / "my exhibits" / "forgotten-notify";
  for (const std::string file : {"naive.hpp", "scenario.hpp", "lesson.md", "exhibit.toml"}) {
    const std::size_t fence = manual.find("```", manual.find("\n`" + file + "`"));
    const std::size_t start = manual.find('\n', fence) + 1;
    support::write_file(folder / file, manual.substr(start, manual.find("```", start) - start));
  }
  const report::Result result = run_for_report({"demo", folder}).result;
  ASSERT_EQ(result.scenarios.size(), 2U);
  ASSERT_TRUE(result.scenarios[0].failure);
  EXPECT_EQ(result.scenarios[0].failure->kind, "deadlock");
  EXPECT_EQ(result.scenarios[1].verdict, report::Verdict::verified);
}

TEST(Command, CheckFindsTheBugInANaivePool) {
  const Report report = run_for_report({"check", source_path("pool/naive/abandoned_tasks.hpp"),
                                        "--pool", "lifeguard::naive::AbandonedTasksPool",
                                        "--scenario", "exactly-once", "--executions", "2000"});
  ASSERT_TRUE(report.result.failure) << report.errors;
  EXPECT_EQ(report.result.failure->kind, "lost-task");
}

TEST(Command, DemoSuggestsAName) {
  const support::Completion completion = run_lifeguard({"demo", "duplicate-task"});
  EXPECT_EQ(completion.exit_code, 2);
  EXPECT_THAT(completion.errors, HasSubstr("did you mean 'duplicate-take'?"));
}

TEST(Command, ListNamesEveryExhibit) {
  const std::string text = output_of({"list"});
  for (const catalogue::Exhibit& exhibit : catalogue::all_exhibits()) {
    EXPECT_THAT(text, HasSubstr("  " + exhibit.name + " "));
  }
}

TEST(Command, MatrixSaysWhyRelacyMissesABug) {
  EXPECT_THAT(output_of({"matrix", "event-loop-wakeup"}),
              ContainsRegex("no result +deadlock\n.*Relacy on event-loop-wakeup: It has no model"));
}

TEST(Command, MatrixShowsWhereTsanIsSilent) {
  const std::string text = output_of({"matrix", "duplicate-take", "plain-head"});
  EXPECT_THAT(text, ContainsRegex("rapidcheck +Relacy +model checker\n"));
  EXPECT_THAT(
      text,
      ContainsRegex("duplicate-take [^\n]* silent +case [^\n]* duplicate-task +duplicate-task\n"));
  EXPECT_THAT(text,
              ContainsRegex("plain-head [^\n]* data race +case [^\n]* data-race +data-race\n"));
}

}  // namespace
}  // namespace lifeguard::testing
