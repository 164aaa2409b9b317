// One search for each case of GoogleTest, Catch2 and doctest.
#include "tests/project/project.hpp"

namespace lifeguard::testing {
namespace {

Report test_with(const std::string& framework) {
  const Project project("tests/project/projects/frameworks");
  project.must_run({"cmake", "-B", "build", "-G", "Ninja"});
  return project.test({"build", "--target", "with_" + framework});
}

const Statuses named_in_words{
    {"loses", "bug"}, {"keeps, [with] odd \"signs\"", "verified"}, {"may fail", "verified"}};

TEST(Example, HasItsBugFoundAtTheExpectation) {
  const Project project("examples/tested");
  project.must_run({"cmake", "-B", "build", "-DJOBS_QUICK_COUNT=ON"});
  const Report run = project.test({"build"});
  EXPECT_EQ(statuses_in(run.result), (Statuses{{"JobRunner.StartsWithNothingFinished", "verified"},
                                               {"JobRunner.CountsEveryJob", "bug"}}))
      << run.output << run.errors;
  EXPECT_EQ(headline(run.result),
            "assertion: job_runner_test.cpp:15: Expected equality of these values: "
            "runner.finished() (Which is: 1); 2");
  EXPECT_EQ(run.result.trace->steps.back().source.line, 15);

  project.must_run({"cmake", "-B", "build", "-DJOBS_QUICK_COUNT=OFF"});
  EXPECT_EQ(project.test({"build"}).result.verdict, report::Verdict::verified);
}

TEST(LongFrameworks, GoogleTest) {
  const Report run = test_with("gtest");
  EXPECT_EQ(statuses_in(run.result), (Statuses{{"Counter.Loses", "bug"},
                                               {"Counter.Keeps", "verified"},
                                               {"Counter.MayFail", "verified"},
                                               {"Counter.Skips", "skipped"},
                                               {"Counter.DISABLED_Fails", "skipped"},
                                               {"Small/Sizes.ArePositive/0", "verified"},
                                               {"Small/Sizes.ArePositive/1", "verified"}}));
  EXPECT_EQ(scenario(run, "Counter.Skips").reason, "not today");
}

TEST(LongFrameworks, Catch2) {
  const Report run = test_with("catch2");
  Statuses expected = named_in_words;
  expected["throws"] = "bug";
  EXPECT_EQ(statuses_in(run.result), expected);
  EXPECT_TRUE(has(headline(scenario(run, "throws")), "the test throws after this line: no luck"));
  EXPECT_EQ(headline(run.result),
            "assertion: with_catch2.cpp:7: REQUIRE( total == 2 ) fails: 1 == 2");
}

TEST(LongFrameworks, Doctest) {
  const Report run = test_with("doctest");
  EXPECT_EQ(statuses_in(run.result), named_in_words);
  EXPECT_EQ(headline(run.result), "assertion: with_doctest.cpp:8: CHECK(total == 2) fails: 1 == 2");
}

}  // namespace
}  // namespace lifeguard::testing
