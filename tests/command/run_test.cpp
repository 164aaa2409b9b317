#include <nlohmann/json.hpp>

#include "tests/command/expect.hpp"
#include "tests/support/command.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::testing {
namespace {

std::vector<std::string> run_case(const std::string& name, std::vector<std::string> more = {}) {
  more.insert(more.begin(), {"run", source_path("tests/command/programs/cases.c"), "--arg", name});
  return more;
}

TEST(Usage, NamesTheMistakeAndExitsWith2) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{"rnu", "a.c"}, "did you mean 'run'?"},
      {{"run"}, "FILE is required"},
      {{"run", "a.c", "--budgt", "3"}, "did you mean '--budget'?"},
      {{"run", "a.c", "-DN=3"}, "as in '-- -DN=3'"},
      {{"run", "a.c", "--budget", "nan"}, "not a time"},
      {{"run", "a.c", "--executions", "0"}, "1 or more"},
      {{"run", "a.c", "--shard", "3/2"}, "not K/N"},
      {{"run", "--json", "a.c", "b.c"}, "a.c is a source file"},
      {{"run", "absent.c"}, "absent.c: No such file"},
      {{"merge", source_path("LICENSE")}, "not a Lifeguard report"},
      {run_case("correct", {"--", "-fsanitize=address"}), "leave out -fsanitize=address"},
      {run_case("correct", {"--replay", "nonsense"}), "token"},
  };
  for (const auto& [arguments, cause] : mistakes) {
    const auto completion = run_lifeguard(arguments);
    EXPECT_EQ(completion.exit_code, 2) << cause;
    EXPECT_TRUE(has(completion.errors, cause));
  }
}

TEST(Usage, EverySubcommandHasHelpWithAnExample) {
  std::istringstream help(run_lifeguard({"--help"}).output);
  std::string line;
  while (std::getline(help, line) && line != "Subcommands:") {
  }
  int subcommands = 0;
  while (std::getline(help, line) && !line.empty()) {
    if (line.starts_with("   ")) continue;
    const std::string name = line.substr(2, line.find(' ', 2) - 2);
    const std::string own_help = run_lifeguard({name, "--help"}).output;
    EXPECT_TRUE(has(own_help.substr(own_help.find("Examples:")), "lifeguard " + name));
    ++subcommands;
  }
  EXPECT_GE(subcommands, 2);
}

TEST(Manual, ShowsARealScheduleAndEveryOption) {
  const std::string manual = support::read_file(source_path("docs/reports.md"));
  const std::string text = run_lifeguard(run_case("early-notification")).output;
  const auto table = text.find("  #");
  EXPECT_TRUE(has(manual, text.substr(table, text.find("\n/") - table)));

  std::istringstream help(run_lifeguard({"run", "--help"}).output);
  for (std::string word; help >> word;) {
    if (word.starts_with("--") && word.size() > 2) {
      EXPECT_TRUE(has(manual, '`' + word.substr(0, word.find_first_of(";)"))));
    }
  }
}

TEST(Manual, FirstExamplesDoWhatItSays) {
  const auto counter = source_path("examples/first/counter.c");
  const std::string text = run_lifeguard({"run", counter}).output;
  for (const char* page : {"README.md", "docs/explanations.md"}) {
    EXPECT_TRUE(has(support::read_file(source_path(page)), text.substr(0, text.find("Suspects"))));
  }
  const support::TemporaryDirectory folder;
  std::string source = support::read_file(counter);
  const std::string faulty = "total = seen + 1";
  const auto mended = folder.path() / "counter.c";
  support::write_file(mended, source.replace(source.find(faulty), faulty.size(), "total++"));
  EXPECT_EQ(run_for_report({"run", mended}).result.verdict, report::Verdict::verified);
  EXPECT_EQ(run_for_report({"run", mended, "--executions", "1"}).result.verdict,
            report::Verdict::no_bug_found);

  const auto stats = source_path("examples/first/stats.c");
  EXPECT_EQ(report::findings_of(run_for_report({"run", stats}).result).size(), 2U);
  const auto known = folder.path() / "known.supp";
  support::write_file(known, "race:count_hit\n");
  const report::Result rest = run_for_report({"run", stats, "--suppress", known}).result;
  ASSERT_EQ(report::findings_of(rest).size(), 1U);
  EXPECT_EQ(rest.failure->kind, "assertion");
}

TEST(Run, FindsTheHeadersOfItsOwnQueues) {
  const support::TemporaryDirectory folder;
  const auto program = folder.path() / "main.cpp";
  support::write_file(program, "#include <lifeguard/mpmc_ring.hpp>\nint main() {}\n");
  EXPECT_EQ(run_for_report({"run", program}).result.verdict, report::Verdict::verified);
}

TEST(Run, WritesAReportEvenForAnError) {
  const Report report = run_for_report({"run", "absent.c"});
  EXPECT_EQ(report.result.verdict, report::Verdict::error);
  EXPECT_TRUE(has(report.result.reason, "absent.c"));
}

TEST(Run, ListsTheFirstFindingWithTheKeysOfTheFailure) {
  const auto report =
      nlohmann::json::parse(run_lifeguard(run_case("lock-order", {"--json", "-"})).output);
  nlohmann::json expected = report.at("failure");
  expected["replay"] = report.at("replay");
  expected["trace"] = report.at("trace");
  EXPECT_EQ(report.at("findings").at(0), expected);
}

TEST(Run, WritesEveryFormat) {
  const support::TemporaryDirectory folder;
  const auto completion = run_lifeguard(
      run_case("lock-order",
               {"--json", "-", "--html", "new/r.html", "--junit", "r.xml", "--markdown", "r.md"}),
      folder.path());
  EXPECT_EQ(completion.exit_code, 1);
  EXPECT_EQ(report::from_json(completion.output).failure->kind, "deadlock");
  for (const char* file : {"new/r.html", "r.xml", "r.md"}) {
    EXPECT_TRUE(has(support::read_file(folder.path() / file), "deadlock: plato waits")) << file;
  }
}

TEST(Run, PrintsTheSameTextEachTimeAndACommandThatReplaysIt) {
  const std::string text = run_lifeguard(run_case("lost-update", {"--", "-DX=a b"})).output;
  EXPECT_EQ(run_lifeguard(run_case("lost-update", {"--", "-DX=a b"})).output, text);

  const std::string_view lead = "Replay: lifeguard";
  const auto replay = text.find(lead);
  support::Command command = lifeguard_command({});
  command.arguments.insert(command.arguments.begin(),
                           {"sh", "-c", "\"$0\"" + text.substr(replay + lead.size())});
  const auto again = support::run_process(command);
  EXPECT_EQ(again.exit_code, 1);
  const auto table = text.find("  #");
  EXPECT_TRUE(has(again.output, text.substr(table, replay - table)));
}

TEST(Run, ShardsMergeIntoAProofOnlyWhenAllAreThere) {
  const support::TemporaryDirectory folder;
  run_lifeguard(run_case("correct", {"--shard", "1/2", "--json", "1.json"}), folder.path());
  run_lifeguard(run_case("correct", {"--shard", "2/2", "--json", "2.json"}), folder.path());
  run_lifeguard(run_case("lock-order", {"--shard", "2/2", "--json", "other.json"}), folder.path());
  EXPECT_EQ(run_for_report({"merge", "1.json", "2.json"}, folder.path()).result.verdict,
            report::Verdict::verified);
  EXPECT_EQ(run_lifeguard({"merge", "2.json", "--require-verified"}, folder.path()).exit_code, 3);
  EXPECT_EQ(run_lifeguard({"merge", "1.json", "other.json"}, folder.path()).exit_code, 2);
}

}  // namespace
}  // namespace lifeguard::testing
