// Every starter fails, every solution passes, and every wrong answer fails as its patch declares.
#include <algorithm>

#include "tests/course/classroom.hpp"

namespace lifeguard::testing {
namespace {

std::vector<std::string> assignment_folders() {
  std::vector<std::string> folders;
  for (const auto& entry : fs::directory_iterator(source_path("course/assignments"))) {
    folders.push_back(entry.path().filename());
  }
  std::ranges::sort(folders);
  return folders;
}

std::string assignment_name(const ::testing::TestParamInfo<std::string>& folder) {
  std::string name = folder.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

class Assignment : public Classroom, public ::testing::WithParamInterface<std::string> {
 protected:
  static fs::path folder() { return source_path("course/assignments") / GetParam(); }
};

TEST_P(Assignment, PassesItsSelfTest) {
  const auto testing = lifeguard(
      {"rubric", "test", folder(), source_path("course/answers") / GetParam(), "--mutants", "0"});
  EXPECT_EQ(testing.exit_code, 0) << testing.output << testing.errors;
  EXPECT_TRUE(mentions(testing.output, ".patch"));
}

TEST_P(Assignment, TheStartersFirstFailureTellsAStory) {
  std::vector<std::string> words{"grade", folder(), folder() / "starter", "--one"};
  words.insert(words.end(), sharing_builds.begin(), sharing_builds.end());
  ASSERT_EQ(lifeguard(words).exit_code, 1);
  const std::vector<report::Result> tests = graded("grades").scenarios;
  const auto first =
      std::ranges::find_if(tests, [](const auto& test) { return test.failure.has_value(); });
  ASSERT_NE(first, tests.end());
  ASSERT_TRUE(first->trace);
  EXPECT_GT(std::ranges::count_if(first->trace->steps, &report::Step::essential), 1)
      << read("grades/feedback.txt");
}

using BlockingQueue = Classroom;

TEST_F(BlockingQueue, CostsMarksForALostWakeUpAndForASpin) {
  for (const std::string wrong : {"notify-on-edge", "spin"}) {
    copy("answers/04-blocking-queue/solution", "class/" + wrong);
    const fs::path patch =
        source_path("course/answers/04-blocking-queue/wrong") / (wrong + ".patch");
    ASSERT_EQ(run({"patch", "-i", patch, "class/" + wrong + "/bounded_queue.hpp"}).exit_code, 0);
  }
  std::vector<std::string> words{"grade", "blocking-queue", "class"};
  words.insert(words.end(), sharing_builds.begin(), sharing_builds.end());
  ASSERT_EQ(lifeguard(words).exit_code, 0);
  EXPECT_TRUE(mentions(read("grades/students/notify-on-edge/feedback.txt"), "stuck-pop"));
  EXPECT_TRUE(mentions(read("grades/students/spin/feedback.txt"), "busy-waiting"));
}

INSTANTIATE_TEST_SUITE_P(Each, Assignment, ::testing::ValuesIn(assignment_folders()),
                         assignment_name);

}  // namespace
}  // namespace lifeguard::testing
