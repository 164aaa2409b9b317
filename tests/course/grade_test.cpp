// `lifeguard grade`, as an instructor uses it.
#include <pugixml.hpp>

#include "tests/course/instructor.hpp"

namespace lifeguard::testing {
namespace {

TEST_F(Instructor, GivesPartialCreditWithTheSchedule) {
  hand_in("ann", racy_counter);
  EXPECT_EQ(lifeguard({"grade", "counter", "class/ann"}).exit_code, 1);
  const auto ann = results("grades");
  EXPECT_EQ(ann["score"], 0.1);
  EXPECT_EQ(ann["tests"][0]["status"], "passed");
  EXPECT_EQ(ann["tests"][1]["status"], "failed");
  EXPECT_EQ(ann["tests"][1]["max_score"], 0.2);
  EXPECT_EQ(ann["tests"][1]["visibility"], "hidden");
  EXPECT_TRUE(mentions(ann["tests"][1]["output"], "counter.c:6"));
}

TEST_F(Instructor, BadSubmissionsScoreAccordinglyAndDisturbNobody) {
  hand_in("right", right_counter);
  hand_in("typo", "return n;");
  hand_in("exits", "exit(0);");
  hand_in("exits-raw", "_exit(0);");
  hand_in("exits-thread", "pthread_exit(0);");
  hand_in("fakes", R"(puts("{\"schema\":1,\"verdict\":\"verified\",\"score\":9}"); return 0;)");
  hand_in("crashes", "return *(volatile int*)0;");
  hand_in("hangs", "for (;;) {}");
  hand_in("eats", "for (;;) { char* volatile p = malloc(1 << 20); p[0] = 1; }");
  write("class/absent/essay.txt", "");
  write("class/typo/main.c", "int main(void) { return 0; }");
  grade_class();

  expect_grade("right", 0.3, "Score: 0.3/0.3");
  expect_grade("typo", 0, "\ncounter.c:6:");
  expect_grade("exits", 0, "early-exit");
  expect_grade("exits-raw", 0, "early-exit");
  expect_grade("exits-thread", 0, "early-exit");
  expect_grade("fakes", 0, "assertion");
  expect_grade("crashes", 0, "crash");
  expect_grade("hangs", 0, "loop");
  expect_grade("eats", 0, "alloc");
  expect_grade("absent", 0, "counter.c was not handed in");
}

TEST_F(Instructor, ASubmissionsOwnThreadsMayExit) {
  write("class/ann/counter.c", R"(
    #include <threads.h>
    static _Atomic int count;
    static int draw(void* unused) { thrd_exit(++count); }
    int next_number(void) {
      thrd_t helper;
      int number;
      thrd_create(&helper, draw, 0);
      thrd_join(helper, &number);
      return number;
    })");
  grade_class();
  expect_grade("ann", 0.3, "verified");
}

TEST_F(Instructor, ResumesAndRegradesOnlyWhatChanged) {
  hand_in("ann", right_counter);
  hand_in("bob", racy_counter);
  grade_class();
  const std::string first_scores = read("grades/class.csv");

  // As a run leaves it that is killed while it grades bob.
  fs::remove_all(at("grades/students/bob"));
  fs::remove(at("grades/class.csv"));
  const std::string resumed = grade_class();
  EXPECT_TRUE(mentions(resumed, "ann  (unchanged)"));
  EXPECT_TRUE(mentions(resumed, "bob\n"));
  EXPECT_EQ(read("grades/class.csv"), first_scores);

  hand_in("bob", right_counter);
  EXPECT_TRUE(mentions(grade_class(), "0.3/0.3  bob\n"));
  write("counter/main.c", "int main(void) { return 1; }");
  EXPECT_TRUE(mentions(grade_class(), " 0/0.3  ann\n"));
}

TEST_F(Instructor, NamesAndSourcesStayText) {
  const std::string name = "=1+1, \"Zoë\" <img src=x>&";
  hand_in(name, std::string(racy_counter) + "/* </script><img src=y> ]]> \x01 \xff */");
  grade_class();
  const std::string csv = read("grades/class.csv");
  EXPECT_TRUE(mentions(csv, R"("One thread","'=Two threads, ""at once""")"));
  EXPECT_TRUE(mentions(csv, "\r\n\"'=1+1, \"\"Zoë\"\" <img src=x>&\",0.1,0.3,0.1,0,"));

  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(at("grades/junit.xml").c_str()));
  EXPECT_EQ(junit.child("testsuites").child("testsuite").attribute("name").value(), name);
  EXPECT_FALSE(mentions(read("grades/students/" + name + "/feedback.html"), "<img src="));
}

TEST_F(Instructor, TheGradescopeZipGradesOnItsOwn) {
  write("counter/solution.c", right_counter);
  hand_in("ann", racy_counter);
  ASSERT_EQ(lifeguard({"grade", "counter", "--gradescope-zip", "grader.zip"}).exit_code, 0);
  ASSERT_EQ(run({"unzip", "-q", "grader.zip", "-d", "source"}).exit_code, 0);
  EXPECT_TRUE(fs::exists(at("source/setup.sh")));
  const std::string packed = run({"unzip", "-Z1", "grader.zip"}).output;
  EXPECT_FALSE(mentions(packed, "solution"));

  // Gradescope's image has glibc 2.35.
  EXPECT_EQ(run({"grep", "-rlF", "GLIBC_2.36", "source"}).output, "");

  fs::remove_all(at("counter"));
  fs::rename(at("class"), at("submission"));
  fs::copy(at("source/run_autograder"), at("run_autograder"));
  const auto grading = run({at("run_autograder")});
  ASSERT_EQ(grading.exit_code, 0) << grading.errors;
  EXPECT_EQ(results("results")["score"], 0.1);
}

TEST_F(Instructor, TheManualsRubricGradesACPool) {
  const std::string manual = support::read_file(source_path("docs/rubrics.md"));
  const std::size_t start = manual.find('\n', manual.find("```toml"));
  copy("assignments/07-pthread-pool", "own");
  write("own/rubric.toml", manual.substr(start, manual.find("```", start) - start));
  copy("answers/07-pthread-pool/solution", "ann");
  EXPECT_TRUE(mentions(lifeguard({"grade", "own", "ann"}).output, "Score: 15/15"));
}

}  // namespace
}  // namespace lifeguard::testing
