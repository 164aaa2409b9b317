// Every distinct finding, and the ways to set one aside.
#include <gtest/gtest.h>

#include <algorithm>

#include "checker/driver/suppressions.hpp"
#include "tests/command/expect.hpp"
#include "tests/support/command.hpp"
#include "tools/report/findings.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::testing {
namespace {

using report::Verdict;
using Words = std::vector<std::string>;
using Counts = std::map<std::string, std::uint64_t>;

Words findings_command(const std::string& name, Words more = {}) {
  more.insert(more.begin(), {"run", source_path("tests/command/programs/findings.cpp"), "--arg",
                             name, "--executions", "20000"});
  return more;
}

Words kinds_in(const report::Result& result) {
  Words kinds;
  for (const report::Finding& finding : findings_of(result)) kinds.push_back(finding.failure.kind);
  std::ranges::sort(kinds);
  return kinds;
}

Report run_suppressing(const std::string& name, const std::string& rules) {
  const support::TemporaryDirectory folder;
  support::write_file(folder.path() / "known races.supp", rules);
  return run_for_report(findings_command(name, {"--suppress", folder.path() / "known races.supp"}));
}

TEST(Findings, AreOneForEachCauseAndEachReplays) {
  const std::map<std::string, Words> expected{
      {"only_a_race", {"data-race"}},
      {"one_flag_on_many_lines", {"data-race"}},
      {"unlocked_queue", {"data-race"}},
      {"freed_too_soon", {"use-after-free"}},
      {"lock_cycle", {"deadlock"}},
      {"two_races_on_one_line", {"data-race", "data-race"}},
      {"one_helper_two_callers", {"data-race", "data-race"}},
      {"race_then_lost_update", {"assertion", "data-race"}},
      {"volatile_counter", {"assertion", "data-race"}},
      {"racy_increment", {"assertion", "data-race"}},
      {"write_after_store", {"assertion", "data-race"}},
      {"write_after_start", {"assertion", "data-race"}},
      {"deadlock_and_two_assertions", {"assertion", "assertion", "deadlock"}}};
  for (const auto& [name, kinds] : expected) {
    const report::Result result = run_for_report(findings_command(name)).result;
    EXPECT_EQ(kinds_in(result), kinds) << name;
    for (const report::Finding& finding : result.further_findings) {
      const Report again = run_for_report(findings_command(name, {"--replay", finding.replay}));
      ASSERT_TRUE(again.result.failure && finding.trace) << name << again.result.reason;
      EXPECT_EQ(again.result.failure->message, finding.failure.message) << name;
    }
  }
}

TEST(Findings, EachGetALineThatEditorsFollow) {
  const Report report = run_for_report(findings_command("race_then_lost_update"));
  const std::string file = source_path("tests/command/programs/findings.cpp");
  EXPECT_EQ(report.exit_code, 1);
  EXPECT_TRUE(has(report.output, "\n" + file + ":26: error: data race on hits"));
  EXPECT_TRUE(has(report.output, "\nFinding 2 of 2\n"));
  EXPECT_TRUE(has(report.output, "\n" + file + ":49: error: assert(total == 2) fails\n"));
}

TEST(Findings, WithOneFirstSuspectShowOneSchedule) {
  const std::string remark = "Its first suspect is that of finding 1";
  const std::string brief = run_for_report(findings_command("write_after_store")).output;
  EXPECT_TRUE(has(brief, remark));
  EXPECT_EQ(brief.find("likeliest first"), brief.rfind("likeliest first"));
  EXPECT_NE(brief.find("\nReplay: "), brief.rfind("\nReplay: "));
  EXPECT_FALSE(
      has(run_for_report(findings_command("write_after_store", {"--all-steps"})).output, remark));
  EXPECT_FALSE(has(run_for_report(findings_command("race_then_lost_update")).output, remark));
}

TEST(Findings, OfACheckAreGroupedAcrossScenarios) {
  const Words command{"check", source_path("tests/command/programs/racy_flag_pool.hpp")};
  Words search = command;
  search.insert(search.end(),
                {"--executions", "500", "--scenario", "start-stop,progress,exactly-once"});
  const Report report = run_for_report(search);
  ASSERT_EQ(kinds_in(report.result), (Words{"data-race", "lost-task"}));
  EXPECT_TRUE(has(report.output, "the same data-race as in start-stop"));
  const report::Finding& lost = report.result.further_findings.front();
  EXPECT_EQ(lost.failure.scenario, "exactly-once");
  EXPECT_EQ(kinds_in(run_for_report({command[0], command[1], "--replay", lost.replay}).result),
            Words{"lost-task"});
}

TEST(Findings, ComeFromAReportOfSchema1AndSurviveARoundTrip) {
  report::Result result =
      report::from_json(support::read_file(source_path("tests/command/fixtures/schema-1.json")));
  ASSERT_EQ(findings_of(result).size(), 1U);
  report::Result other = result;
  absorb(result, other);
  other.failure->message = "another";
  absorb(result, other);
  const report::Result copy = report::from_json(to_json(result));
  ASSERT_EQ(copy.further_findings.size(), 1U);
  EXPECT_EQ(copy.further_findings[0].failure.message, "another");
  EXPECT_EQ(copy.further_findings[0].replay, result.replay);
}

TEST(Suppressions, HideOnlyWhatTheyName) {
  for (const std::string rule : {"race:stats::bump_hits", "race:^stats::hits$", "race:b*_hits"}) {
    const report::Result result = run_suppressing("one_helper_two_callers", rule).result;
    ASSERT_EQ(kinds_in(result), Words{"data-race"}) << rule;
    EXPECT_TRUE(has(result.failure->message, "misses")) << rule;
    EXPECT_EQ(result.suppressed, (Counts{{rule, 1}}));
  }
  const auto unmatched = run_suppressing("one_helper_two_callers", "race_top:bump_hits\nmutex:*");
  EXPECT_EQ(kinds_in(unmatched.result), (Words{"data-race", "data-race"}));
  EXPECT_EQ(unmatched.result.suppressed, Counts());
}

TEST(Suppressions, GiveAPassThatCountsThemAndIsNoProof) {
  const std::map<std::string, std::string> rules{{"only_a_race", "race:programs/findings.cpp"},
                                                 {"lock_cycle", "deadlock:lock_cycle"}};
  for (const auto& [name, rule] : rules) {
    const Report report = run_suppressing(name, "\xef\xbb\xbf# Known.\r\n\r\n " + rule + " \r\n");
    EXPECT_EQ(report.exit_code, 0) << name;
    EXPECT_EQ(report.result.verdict, Verdict::no_bug_found);
    EXPECT_TRUE(has(report.output, "1 finding suppressed:\n  1 by " + rule + "\n"));
  }
  EXPECT_EQ(run_suppressing("annotated_but_ordered", "race:*").result.verdict, Verdict::verified);
}

TEST(Suppressions, LeaveWhatARaceAllowsToBeFound) {
  for (const char* name : {"racy_increment", "write_after_store", "write_after_start"})
    EXPECT_EQ(kinds_in(run_suppressing(name, "race:stats::hits").result), Words{"assertion"})
        << name;
}

TEST(Suppressions, ComeFromTheProgramAndFromTsanOptions) {
  const report::Result own = run_for_report(findings_command("quiet_race_then_lost_update")).result;
  EXPECT_EQ(kinds_in(own), Words{"assertion"});
  EXPECT_EQ(own.suppressed, (Counts{{"race:count_quietly", 1}}));

  const support::TemporaryDirectory folder;
  support::write_file(folder.path() / "a b.supp", "race_top:count_hit");
  support::Command command = lifeguard_command(findings_command("only_a_race"));
  command.directory = folder.path();
  command.environment["TSAN_OPTIONS"] = "halt_on_error=1:suppressions='a b.supp' verbosity=0";
  EXPECT_TRUE(has(support::run_process(command).output, "1 by race_top:count_hit"));
  command.environment["TSAN_OPTIONS"] = "suppressions=absent";
  EXPECT_TRUE(has(support::run_process(command).errors, "suppressions in absent: No such file"));
}

TEST(Suppressions, AreReadAsThreadSanitizerReadsThem) {
  EXPECT_TRUE(checker::suppresses("race:a[0]?", "race", "get a[0]?"));
  EXPECT_FALSE(checker::suppresses("race:a[0]?", "race", "a0x"));
  EXPECT_FALSE(checker::suppresses("race:^pop", "race", "Queue::pop()"));
  EXPECT_FALSE(checker::suppresses("race:pop$", "race", "Queue::pop()"));
  EXPECT_FALSE(checker::suppresses("race_top:pop", "race", "pop"));
  EXPECT_EQ(checker::suppressions_file_in("suppressions=a,x=\"suppressions=c\" suppressions=b"),
            "b");
  EXPECT_TRUE(has(error_from([] { checker::parse_suppressions("race:a\nraces:b", "x.supp"); }),
                  "x.supp:2: a suppression is TYPE:PATTERN"));
  EXPECT_TRUE(has(error_from([] { checker::read_suppressions("/"); }), "Is a directory"));
}

TEST(Annotations, SuppressOnlyRacesThatHappenWhereTheySay) {
  const Counts one{{"annotations in the program", 1}};
  const report::Result range = run_for_report(findings_command("benign_range")).result;
  ASSERT_EQ(kinds_in(range), Words{"data-race"});
  EXPECT_TRUE(has(range.failure->message, "misses"));
  EXPECT_EQ(range.suppressed, one);
  const report::Result read = run_for_report(findings_command("ignored_read")).result;
  EXPECT_EQ(read.verdict, Verdict::no_bug_found);
  EXPECT_EQ(read.suppressed, one);
  EXPECT_EQ(kinds_in(run_for_report(findings_command("annotated_relaxed_lock")).result),
            Words{"data-race"});
}

TEST(MemoryModel, IsNamedInTheVerdict) {
  const std::string name = "locked_update_then_load";
  EXPECT_EQ(kinds_in(run_for_report(findings_command(name)).result), Words{"assertion"});
  for (const std::string model : {"tso", "sc"}) {
    const Report report = run_for_report(findings_command(name, {"--memory-model", model}));
    EXPECT_EQ(report.result.verdict, Verdict::verified);
    EXPECT_EQ(report.result.memory_model, model);
    EXPECT_TRUE(has(report.output, "under the " + model + " memory model"));
  }
}

}  // namespace
}  // namespace lifeguard::testing
