// `lifeguard course`, as a student uses it.
#include "tests/course/classroom.hpp"

namespace lifeguard::testing {
namespace {

using Student = Classroom;

TEST_F(Student, WorksAnAssignmentFromStartToDone) {
  const std::string folder = "première semaine";
  ASSERT_EQ(lifeguard({"course", "start", "1", folder}).exit_code, 0);
  EXPECT_TRUE(mentions(lifeguard({"course"}).output, "break-the-queue  started"));

  const auto first_try = lifeguard({"course", "check", folder});
  EXPECT_EQ(first_try.exit_code, 1);
  EXPECT_TRUE(mentions(first_try.output, "twice.txt misses its goal"));
  EXPECT_TRUE(mentions(first_try.output, "read head -> 1"));

  write(folder + "/twice.txt", "1 2 1 2\n");
  EXPECT_TRUE(mentions(lifeguard({"course", "check", folder}).output, "Score: 3/10"));
  EXPECT_TRUE(mentions(lifeguard({"course", "list"}).output, "break-the-queue  3/10"));

  copy("answers/01-break-the-queue/solution", folder);
  const auto last_try = lifeguard({"course", "check", folder});
  EXPECT_EQ(last_try.exit_code, 0);
  EXPECT_TRUE(mentions(last_try.output, "lifeguard course start lost-wakeup"));
  EXPECT_TRUE(mentions(lifeguard({"course", "list"}).output, "break-the-queue  done"));
}

TEST_F(Student, SeesARowForEachNumberOfTheirSchedule) {
  lifeguard({"course", "start", "lost-wakeup", "work"});
  write("work/stolen.txt", "3 1 3 3 1\n");  // Worker 1 is first tried while 3 holds the mutex.
  write("work/lost.txt", "1 1 2 2 1 7\n");
  ASSERT_EQ(lifeguard({"grade", "lost-wakeup", "work"}).exit_code, 1);
  const std::vector<report::Result> tests = graded("grades").scenarios;
  EXPECT_TRUE(mentions(tests[0].reason, "there is no thread 7"));
  EXPECT_TRUE(mentions(tests[1].failure->message, "Instead, each worker found a task"));

  const std::vector<report::Step>& rows = tests[1].trace->steps;
  ASSERT_GT(rows.size(), 5U);
  const std::vector<std::pair<int, std::string>> written{
      {3, "lock"}, {1, "skipped"}, {3, "notify_one"}, {3, "unlock"}, {1, "lock"}};
  for (std::size_t i = 0; i < written.size(); ++i) {
    EXPECT_EQ(rows[i].thread, written[i].first);
    EXPECT_TRUE(mentions(rows[i].text, written[i].second));
  }
  EXPECT_TRUE(mentions(rows[4].remark, "your list ends here"));
}

TEST_F(Student, EarnsLittleForAPoolWithNoThreads) {
  lifeguard({"course", "start", "pthread-pool", "work"});
  EXPECT_TRUE(mentions(lifeguard({"course", "check", "work"}).output,
                       "Score: 2/20, the most for work that fails with ran-on-caller"));
}

TEST_F(Student, GetsOneMoreHintEachTime) {
  lifeguard({"course", "start", "wait-group"});
  const auto hint = [&] { return lifeguard({"course", "hint", "wait-group"}).output; };
  EXPECT_FALSE(mentions(hint(), "Hint 2"));
  EXPECT_TRUE(mentions(hint(), "Hint 2 of 3"));
  hint();
  EXPECT_TRUE(mentions(hint(), "no more hints"));
  EXPECT_TRUE(mentions(lifeguard({"course"}).output, "started, 3 hints"));
}

TEST_F(Student, CannotOverwriteTheirWork) {
  write("fix-the-queue/task_queue.hpp", "mine");
  EXPECT_EQ(lifeguard({"course", "start", "fix-the-queue"}).exit_code, 2);
  EXPECT_EQ(read("fix-the-queue/task_queue.hpp"), "mine");
}

TEST_F(Student, CannotPassByEditingTheTests) {
  lifeguard({"course", "start", "1", "work"});
  write("work/queue.cpp",
        "#include <lifeguard/checker.h>\n"
        "int main() { lifeguard_fail(\"duplicate-task\", \"\"); }\n");
  EXPECT_TRUE(mentions(lifeguard({"course", "check", "work"}).output, "Score: 0/10"));
}

TEST_F(Student, IsToldWhatIsWrongWithACommand) {
  EXPECT_TRUE(mentions(lifeguard({"course", "start", "wait-grop"}).errors, "mean 'wait-group'"));
  EXPECT_TRUE(mentions(lifeguard({"course", "check"}).errors, "not an assignment's folder"));
}

}  // namespace
}  // namespace lifeguard::testing
