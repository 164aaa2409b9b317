// What `lifeguard test` makes of the habits of real test programs.
#include "tests/project/project.hpp"

namespace lifeguard::testing {
namespace {

class Habits : public ::testing::Test {
 protected:
  void SetUp() override { project_.must_run({c_wrapper, "habits.c", "-o", "habits"}); }

  report::Result result_of(const std::string& mode, Words options = {}) const {
    options.insert(options.end(), {"habits", "--", mode});
    return scenario(project_.test(options), "habits");
  }

  const Project project_{"tests/project/projects/plain"};
};

TEST_F(Habits, ALimitOnTheTimeTakenIsNeitherABugNorProved) {
  const report::Result limited = result_of("limits_time");
  EXPECT_EQ(limited.verdict, report::Verdict::no_bug_found);
  EXPECT_TRUE(has(limited.reason, "only if a thread is held up"));
  EXPECT_EQ(result_of("notes_time").verdict, report::Verdict::verified);
  const report::Result racy = result_of("races_if_slow");
  EXPECT_TRUE(has(headline(racy), "data-race"));
  EXPECT_TRUE(has(headline(result_of("races_if_slow", {"--replay", racy.replay})), "data-race"));
}

TEST_F(Habits, EachStartByARunnerIsATest) {
  EXPECT_EQ(statuses_in(project_.test({"habits"}).result),
            (Statuses{{"keeps", "verified"}, {"loses", "bug"}, {"habits", "no-bug-found"}}));
}

TEST_F(Habits, ShellCommandsNeverReachTheDisk) {
  project_.must_run({c_wrapper, "-DSHELL", "habits.c", "-o", "habits"});
  support::write_file(project_.folder / "kept/file", "");
  EXPECT_EQ(result_of("cleans").verdict, report::Verdict::verified);
  EXPECT_TRUE(std::filesystem::exists(project_.folder / "kept/file"));
  // Neither a runner nor a long test is then started outside a search.
  EXPECT_EQ(statuses_in(project_.test({"habits"}).result), (Statuses{{"habits", "unsupported"}}));
  EXPECT_EQ(result_of("too_long").verdict, report::Verdict::unsupported);
}

TEST_F(Habits, ATestThatCannotEndHasItsStartsSearched) {
  const report::Result sound = result_of("too_long");
  EXPECT_EQ(sound.verdict, report::Verdict::no_bug_found);
  EXPECT_TRUE(has(sound.reason, "only the starts of"));
  EXPECT_TRUE(has(headline(result_of("slow_too_long_loses")), "exit-status"));
  EXPECT_EQ(result_of("too_long_fails").verdict, report::Verdict::unsupported);
}

using LongHabits = Habits;

TEST_F(LongHabits, ATestThatFillsTheMemoryHasItsStartsSearched) {
  const report::Result large = result_of("fills_memory", {"--memory", "16"});
  EXPECT_EQ(large.verdict, report::Verdict::no_bug_found);
  EXPECT_TRUE(has(large.reason, "the memory allowed ran out before any execution"));
}

TEST(Signals, ComeToNoTestFromOutside) {
  const Project project("tests/project/projects/plain");
  support::write_file(project.folder / "counts.c", R"(#include <signal.h>
volatile sig_atomic_t signals;
void count(int signal) { signals = signal; }
int main(void) {
  signal(SIGTERM, count);
  return signals;
})");
  project.must_run({c_wrapper, "-std=gnu23", "counts.c", "-o", "counts"});
  EXPECT_EQ(statuses_in(project.test({"counts"}).result), (Statuses{{"counts", "verified"}}));
}

TEST(Discovery, FindsTestsThatTheTopFolderDoesNotList) {
  const Project project("tests/project/projects/plain");
  const auto checked = [&](const std::string& lists) {
    support::write_file(project.folder / "checks/CMakeLists.txt", lists);
    project.must_run({"cmake", "-S", ".", "-B", "build"});
    return project.test({"build"});
  };
  support::write_file(
      project.folder / "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.24)\nproject(p C)\nadd_subdirectory(checks)\n");
  support::write_file(project.folder / "checks/main.c", "int main(void) {}\n");
  const std::string tool = "add_executable(tool main.c)\n";
  EXPECT_TRUE(has(checked(tool).errors, "ctest lists no test"));
  EXPECT_EQ(statuses_in(checked(tool + "add_executable(UnitTests main.c)\n").result),
            (Statuses{{"UnitTests", "verified"}}));
  EXPECT_EQ(
      statuses_in(checked(tool + "enable_testing()\nadd_test(NAME runs COMMAND tool)\n").result),
      (Statuses{{"runs", "verified"}}));
}

TEST(Libcxx, IsNamedAndIsNoProofOfCodeThatCanTell) {
  const Project project("tests/project/projects/gate");
  const auto checked = [&](const std::string& text) {
    support::write_file(project.folder / "main.cpp", text + "int main() {}\n");
    project.must_run({cpp_wrapper, "-stdlib=libc++", "main.cpp", "-o", "main"});
    return project.test({"main"});
  };
  const Report portable = checked("#include <cstddef>\n");
  EXPECT_EQ(portable.result.verdict, report::Verdict::verified);
  EXPECT_TRUE(has(portable.output, "was checked with libstdc++"));
  const report::Result special = scenario(checked("#ifdef _LIBCPP_VERSION\n#endif\n"), "main");
  EXPECT_EQ(special.verdict, report::Verdict::no_bug_found);
  EXPECT_TRUE(has(special.reason, "main.cpp may hold other code for libc++"));
}

}  // namespace
}  // namespace lifeguard::testing
