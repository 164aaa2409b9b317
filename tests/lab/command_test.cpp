#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/command.hpp"

namespace lifeguard::testing {
namespace {

support::Completion run_line(const std::string& line) {
  std::istringstream words(line);
  return run_lifeguard({std::istream_iterator<std::string>(words), {}});
}

// The tasks never finish and the trial could last minutes, so only a cap can end it.
nlohmann::json trial_until_cap(const std::string& options) {
  const auto lab = run_line("lab --json - --rate 200/s --duration 5min --sleep 1h " + options);
  EXPECT_EQ(lab.exit_code, 0) << lab.errors;
  const auto experiment = nlohmann::json::parse(lab.output);
  EXPECT_EQ(experiment["lesson"], "") << "it speaks of trials that were not run";
  return experiment["trials"][0];
}

TEST(SizeCommand, PrintsWhatTheManualShows) {
  const std::string line = "size --workers 8 --service 50ms --rate 120/s";
  const std::string example = "$ lifeguard " + line + "\n" + run_line(line).output + "```";
  EXPECT_NE(support::read_file(source_path("docs/lab.md")).find(example), std::string::npos)
      << example;
}

TEST(SizeCommand, CallsAnOverloadSo) {
  const std::string line = "size --workers 8 --service 0.05s --rate 12000/min";
  EXPECT_NE(run_line(line).output.find(
                "OVERLOADED: an unbounded queue grows by 40/s. The fewest workers that cope: 11."),
            std::string::npos);
  const auto sizing = nlohmann::json::parse(run_line(line + " --queue 1000 --json -").output);
  EXPECT_EQ(sizing["overloaded"], true);
  EXPECT_FALSE(sizing.contains("steady_state"));
  EXPECT_NEAR(sizing["given_queue"]["chance_of_rejection"], 0.2, 1e-9);
}

TEST(LabCommands, NameTheCauseOfBadInput) {
  for (const auto& [line, cause] :
       {std::pair{"size --rate 120/s --service 50", "--service: '50' is not a time with a unit"},
        {"size --rate 0 --service 50ms", "the rate must be above 0"},
        {"size --rate 1e9/s --service 1s", "the limit is 1000000"},
        {"lab rezise", "did you mean 'resize'?"},
        {"lab --only unbonded", "did you mean 'unbounded'?"},
        {"lab --rate 1e7/s", "a trial takes from 1 to 5000000"},
        {"lab head-of-line --workers 1", "two pools need at least two workers"}}) {
    const auto command = run_line(line);
    EXPECT_EQ(command.exit_code, 2) << line;
    EXPECT_NE(command.errors.find(cause), std::string::npos) << command.errors;
  }
}

TEST(LabCommand, StopsThreadPerTaskAtTheThreadCap) {
  const auto trial = trial_until_cap("--only thread-per-task --thread-cap 20");
  EXPECT_EQ(trial["stopped_by"], "threads");
  EXPECT_LE(trial["peak_threads"], 20);
  EXPECT_EQ(trial["rejected"], 0);
}

TEST(LabCommand, StopsAnUnboundedQueueAtTheMemoryCap) {
  const auto trial = trial_until_cap("--only unbounded --payload 1MB --memory-cap 32MB");
  EXPECT_EQ(trial["stopped_by"], "memory");
  EXPECT_NEAR(trial["peak_memory_megabytes"], 32, 4);
  EXPECT_EQ(trial["peak_threads"], 4);
}

}  // namespace
}  // namespace lifeguard::testing
