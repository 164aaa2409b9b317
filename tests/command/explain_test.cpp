#include <algorithm>

#include "tests/command/expect.hpp"
#include "tests/support/command.hpp"

namespace lifeguard::testing {
namespace {

struct Explanation {
  const char* file;
  const char* name;
  const char* kind;
  const char* sentence;
  std::vector<const char*> cells;  // Each is in the short table, with its remark if it has one.
};

const std::vector<Explanation> explanations{
    {"cases.c",
     "heap-race",
     "data-race",
     "data race on table->slots[2].state",
     {"write slots[2].state = busy <- races with claim 1"}},
    {"cases.c",
     "lock-order",
     "deadlock",
     "plato waits for right, which kant holds; kant waits for left, which plato holds",
     {"lock left <- never unlocked", "lock left (blocks)"}},
    {"cases.c",
     "early-notification",
     "deadlock",
     "which notifier notified before the wait began",
     {"read ready -> 0", "notify_one changed -> nobody <- too early"}},
    {"cases.c",
     "no-notification",
     "deadlock",
     "silent changed ready and did not notify it",
     {"write ready = 1 <- the waiter is not told"}},
    {"cases.c", "livelock", "livelock", "spinner spins forever on ready, which stays 1", {}},
    {"cases.c",
     "use-after-free",
     "use-after-free",
     "reader reads slot->id",
     {"free slot <- freed here"}},
    {"cases.c", "lost-update", "assertion", "total == 2", {"write total = 1 <- overwrites adder"}},
    {"cases.c", "long-trace", "assertion", "total == 2", {"write total = 1 <- overwrites sampler"}},
    {"cases.cpp", "race-in-vector", "data-race", "on server.shards[1]->load", {"->load = 0.5"}},
    {"cases.cpp", "race-in-shared", "data-race", "on server.totals->started", {"started -> 0"}},
    {"cases.cpp", "race-in-deque", "data-race", "on server.tasks:", {"tasks.push_back()"}},
    {"cases.cpp", "race-in-array", "data-race", "on server.busy[2]", {"busy[2] = true"}},
    {"const_pool.cpp", "const-object", "data-race", "on pool.stop", {"write pool.stop = true"}},
    {"cases.cpp",
     "lost-push",
     "assertion",
     "next != nullptr",
     {"read top -> null", "write top = Node#1", "write top = Node#2"}},
    {"cases.cpp",
     "stale-read",
     "assertion",
     "== 'h'",
     {R"(read message -> "empty" (relaxed) <- stale: sender wrote "hello")"}},
    {"cases.cpp", "unkept-promise", "deadlock", "waits forever on", {"in get() <- waits forever"}},
    {"cases.cpp",
     "semaphore",
     "deadlock",
     "counting_semaphore lost a wake-up",
     {"wait on permits"}},
};

class Explains : public ::testing::TestWithParam<Explanation> {};

TEST_P(Explains, InTheProgramsOwnWords) {
  const Explanation& expected = GetParam();
  const auto program = source_path("tests/command/programs") / expected.file;
  const report::Result result =
      run_for_report({"run", program, "--arg", expected.name, "--executions", "1e6"}).result;
  ASSERT_TRUE(result.failure) << result.reason;
  EXPECT_EQ(result.failure->kind, expected.kind);
  EXPECT_TRUE(has(result.failure->message, expected.sentence));
  EXPECT_EQ(result.failure->library, expected.name == std::string("semaphore") ? "libstdc++" : "");

  EXPECT_EQ(result.failure->confirmed_by, result.failure->kind == "data-race" ? "Relacy" : "");

  std::string table;
  for (const report::Step& step : result.trace->steps) {
    if (!step.essential) continue;
    table += step.text + (step.remark.empty() ? "" : " <- " + step.remark) + '\n';
    if (step.action != "exit") {
      EXPECT_EQ(step.source.file, program) << step.text;
    }
  }
  for (const char* cell : expected.cells) EXPECT_TRUE(has(table, cell));
  EXPECT_LE(std::ranges::count(table, '\n'), 25) << table;
  EXPECT_TRUE(std::ranges::any_of(result.trace->steps, &report::Step::fatal));
}

INSTANTIATE_TEST_SUITE_P(Failure, Explains, ::testing::ValuesIn(explanations),
                         [](const auto& test) {
                           std::string name = test.param.name;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace lifeguard::testing
