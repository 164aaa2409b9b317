// What the terminal says of small programs' failures.
#include <fmt/core.h>

#include <algorithm>

#include "tests/command/expect.hpp"
#include "tests/support/command.hpp"

namespace lifeguard::testing {
namespace {

const auto programs = source_path("tests/explain/programs.c");

Report run(const std::string& name, const std::vector<std::string>& options = {}) {
  std::vector<std::string> words{"run",   programs, source_path("tests/explain/other_lock.c"),
                                 "--arg", name,     "--executions",
                                 "20000"};
  words.insert(words.end(), options.begin(), options.end());
  return run_for_report(words);
}

int line_of(const std::string& code) {
  const std::string text = support::read_file(programs);
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find(code)), '\n'));
}

std::string short_table(const report::Result& result) {
  std::string table;
  for (const report::Step& step : result.trace->steps) {
    if (step.essential)
      table += step.text + (step.remark.empty() ? "" : " <- " + step.remark) + '\n';
  }
  return table;
}

TEST(Account, NamesTheDefectFirstAndShowsItsStep) {
  for (const std::string name :
       {"skipped-notification", "one-for-all", "never-lowered", "lost-update", "bad-pointer",
        "lent-local", "use-after-unlock", "one-test", "short-wait", "chosen-order", "never-written",
        "wrapped-lock", "home-made-lock", "no-post"}) {
    const Report report = run(name);
    ASSERT_TRUE(report.result.failure && !report.result.failure->suspects.empty()) << name;
    const report::Suspect& first = report.result.failure->suspects.front();
    EXPECT_EQ(first.line, line_of("// " + name)) << report.output;
    ASSERT_TRUE(first.step) << name;
    EXPECT_TRUE(report.result.trace->steps.at(*first.step).essential) << name;
    EXPECT_TRUE(has(report.output, fmt::format("programs.c:{}  ", first.line)));
    EXPECT_TRUE(has(report.output, fmt::format(" {}  ", *first.step + 1)));
  }
}

TEST(Account, SaysThatAValueIsUninitialised) {
  EXPECT_TRUE(has(short_table(run("never-written").result), "count -> uninitialised"));
}

TEST(Account, NamesADescriptorThatIsClosedTooEarly) {
  const report::Result result = run("early-close").result;
  ASSERT_TRUE(result.failure);
  EXPECT_TRUE(has(result.failure->message, "data race on descriptors[3]"));
}

TEST(Account, ShowsAStepThatIsOtherwiseHiddenIfItsObjectIsFreed) {
  for (const char* call : {"sem_getvalue(", "pthread_once("}) {
    const Report report = run(call);
    ASSERT_TRUE(report.result.failure && report.result.trace) << report.output;
    EXPECT_EQ(report.result.failure->kind, "use-after-free");
    EXPECT_TRUE(has(report.result.failure->message, fmt::format("programs.c:{}", line_of(call))));
  }
}

TEST(Account, NamesTheBlockThatIsOverrun) {
  const report::Result result = run("overrun").result;
  ASSERT_TRUE(result.failure);
  EXPECT_TRUE(has(result.failure->message, "main writes tally[2].limit"));
  EXPECT_TRUE(has(result.failure->message, "has 16 bytes"));
}

TEST(Account, BlamesANotifyOneOnlyIfWakingAllIsTheCure) {
  EXPECT_TRUE(has(short_table(run("one-for-all").result), "wakes only one"));
  const std::string skipped = short_table(run("skipped-notification").result);
  EXPECT_TRUE(has(skipped, "skips the notification"));
  EXPECT_FALSE(has(skipped, "wakes only one"));
  const std::string guarded = short_table(run("never-lowered").result);
  EXPECT_TRUE(has(guarded, "read active -> 1"));
  EXPECT_FALSE(has(guarded, "wakes only one"));
}

TEST(Account, SaysHowTheNearestPassDiffers) {
  for (const char* name : {"lost-update", "long-schedule"}) {
    const report::Result result = run(name).result;
    ASSERT_TRUE(result.failure) << name;
    EXPECT_EQ(result.failure->suspects.at(0).line, line_of("// lost-update")) << name;
    EXPECT_TRUE(has(result.failure->contrast, "writes total"));
    EXPECT_TRUE(has(result.failure->contrast, "reads it"));
    EXPECT_FALSE(result.failure->cure);
    EXPECT_EQ(result.trace->preemptions, 1) << name;
  }
  EXPECT_TRUE(has(run("never-lowered").result.failure->contrast, "No schedule passes"));
}

TEST(Account, FindsTheFewestAndWeakestOrdersThatCure) {
  const Report report = run("weak-orders");
  ASSERT_TRUE(report.result.failure && report.result.failure->cure) << report.output;
  const report::OrderAdvice& cure = *report.result.failure->cure;
  EXPECT_TRUE(cure.verified);
  ASSERT_EQ(cure.changes.size(), 2U);
  EXPECT_EQ(report.result.failure->suspects.at(0).line, line_of("// weak-orders"));
  EXPECT_TRUE(has(report.output,
                  fmt::format("Make the store at programs.c:{} release and the load at :{} "
                              "acquire; then it is verified.",
                              line_of("// weak-orders"), line_of("atomic_load_explicit(&ready"))));
}

TEST(Account, FindsTheCureAmongAThousandOperations) {
  std::string additions;
  for (int line = 0; line < 1000; ++line)
    additions += "atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);\n";
  const support::TemporaryDirectory folder;
  const auto file = folder.path() / "many.c";
  support::write_file(file, R"(
    #include <pthread.h>
    #include <stdatomic.h>
    int data;
    atomic_int ready, count;
    void* send(void* unused) {
      data = 1;
      atomic_store_explicit(&ready, 1, memory_order_relaxed);
      return unused;
    }
    int main(void) {
      pthread_t sender;
      pthread_create(&sender, NULL, send, NULL);
      for (int round = 0; round < 10; round++) {)" +
                                additions + R"(}
      int seen = atomic_load_explicit(&ready, memory_order_relaxed) ? data : 1;
      pthread_join(sender, NULL);
      return seen - 1;
    })");
  const Report report = run_for_report({"run", file});
  ASSERT_TRUE(report.result.failure && report.result.failure->cure) << report.output;
  EXPECT_EQ(report.result.failure->kind, "data-race");
  EXPECT_EQ(report.result.failure->cure->changes.size(), 2U);
}

TEST(Account, FindsOrdersThatAreStrongerThanNeeded) {
  const report::Result result = run("strong-orders", {"--weaken-orders"}).result;
  EXPECT_EQ(result.verdict, report::Verdict::verified);
  ASSERT_TRUE(result.weaker_orders);
  std::string changes;
  for (const report::OrderChange& change : result.weaker_orders->changes)
    changes += fmt::format("{} {}; ", change.operation, change.to);
  EXPECT_EQ(changes, "store release; read-modify-write relaxed; load acquire; ");
}

TEST(Account, NamesTheHolderOfAReadLock) {
  EXPECT_TRUE(
      has(run("read-lock").result.failure->message, "table, which reader holds for reading"));
}

TEST(Account, TellsTwoLocksOfOneNameApart) {
  const std::string message = run("namesakes").result.failure->message;
  EXPECT_TRUE(has(message, "lock@programs.c"));
  EXPECT_TRUE(has(message, "lock@other_lock.c"));
}

TEST(Account, CountsALongCycle) {
  EXPECT_TRUE(has(run("long-cycle").result.failure->message, "a cycle of 20"));
}

TEST(Account, NamesACoroutinesFrameASharedNumberAndThreadsThatShareALambda) {
  const auto message = [](const char* name) {
    return run_for_report({"run", source_path("tests/explain/names.cpp"), "--arg", name,
                           "--executions", "1000"})
        .result.failure.value()
        .message;
  };
  EXPECT_TRUE(has(message("coroutine"), "answer()"));
  EXPECT_TRUE(has(message("shared"), "data race on *hits"));
  EXPECT_TRUE(has(message("lambda"), "left writes it"));
  EXPECT_TRUE(has(message("statics"), "logger(bool)::level, which logger is initialising"));
}

}  // namespace
}  // namespace lifeguard::testing
