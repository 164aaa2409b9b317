// Plants each of the four classic bugs in a copy of ThreadPool's source, and runs the Relacy test
// and the rapidcheck test of plain ctest on that copy. Both must fail, and for that bug.
#include <gmock/gmock.h>

#include "tests/shipped/pool_source.hpp"

namespace lifeguard::testing {
namespace {

struct Edit {
  const char* file;  // Under pool/include/lifeguard/pool/detail.
  std::string correct;
  std::string faulty;
};

struct Mutation {
  const char* name;
  std::vector<Edit> edits;
  const char* kinds;  // In which the bug may show, as a regular expression.
};

void PrintTo(const Mutation& mutation, std::ostream* out) { *out << mutation.name; }

std::vector<Mutation> classic_bugs() {
  return {
      // A parent takes its child although a thief has it too. Both then use one callable, and the
      // later one may find that the other has destroyed it.
      {"duplicate_task",
       {{"lane.hpp", "if (!job.place().in_lane) return false;",
         "if (!job.place().in_lane) return true;"}},
       "duplicate-task|data-race|crash: a precondition of the standard library does not hold"},
      // When two tasks have arrived since a worker last looked, the head jumps over one.
      {"lost_task",
       {{"task_queue.hpp", "std::swap(front_, back_);",
         "std::swap(front_, back_); if (front_.size() > 1) front_.pop();"}},
       "lost-task"},
      // The exception is reported, but caught only around the worker's loop.
      {"shrinkage",
       {{"runner.hpp", "guarded(task.where(), [&] { task.run(); });",
         "try { task.run(); } catch (...) { report_current_exception(task.where()); throw; }"},
        {"crew.hpp", "work(worker, role);", "try { work(worker, role); } catch (...) {}"}},
       "deadlock|lost-task"},
      // A worker that needs a child's result just waits for it.
      {"nested_deadlock",
       {{"nesting.hpp", "inline bool take_over(Job& job) {",
         "inline bool take_over(Job& job) { return false;"}},
       "deadlock"},
  };
}

class EachBug : public ::testing::TestWithParam<Mutation> {
 protected:
  void SetUp() override {
    std::filesystem::copy(source_path("pool/include"), headers_.path(),
                          std::filesystem::copy_options::recursive);
    for (const auto& [name, correct, faulty] : GetParam().edits) {
      const std::filesystem::path file = headers_.path() / "lifeguard/pool/detail" / name;
      std::string text = support::read_file(file);
      const std::size_t place = text.find(correct);
      ASSERT_TRUE(place != std::string::npos && place == text.rfind(correct))
          << name << " no longer holds this exactly once, so bring " << __FILE__ << " up to date:\n"
          << correct;
      support::write_file(file, text.replace(place, correct.size(), faulty));
    }
  }

  void expect_to_fail(const char* test) const {
    const support::Completion completion = support::run_process(
        {.arguments = {CTEST_COMMAND, "--test-dir", TEST_FOLDER, "--output-on-failure",
                       "--no-tests=error", "-R", std::string("^") + test + '$'},
         .environment = {{pool_headers_variable, headers_.path()}}});
    EXPECT_NE(completion.exit_code, 0) << test;
    EXPECT_THAT(completion.output,
                ::testing::ContainsRegex(std::string("found (") + GetParam().kinds + "): "));
  }

  support::TemporaryDirectory headers_;
};

// This much is quick, so a change to the pool that leaves a mutation behind fails at once.
TEST_P(EachBug, CanStillBePlanted) {
  for (const Edit& edit : GetParam().edits) {
    EXPECT_THAT(support::read_file(headers_.path() / "lifeguard/pool/detail" / edit.file),
                ::testing::HasSubstr(edit.faulty));
  }
}

TEST_P(EachBug, FailsUnderRelacyAndRapidcheck) {
  expect_to_fail("relacy_thread_pool");
  expect_to_fail("rapidcheck_thread_pool_checker");
}

INSTANTIATE_TEST_SUITE_P(Mutation, EachBug, ::testing::ValuesIn(classic_bugs()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace lifeguard::testing
