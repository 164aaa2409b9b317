// A pass needs evidence: of this very program, all of it seen, and run to its end.
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/command/expect.hpp"
#include "tests/support/command.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::conformance {
namespace {

namespace fs = std::filesystem;
using testing::has;
using Words = std::vector<std::string>;

// Each test has a folder, and a build cache, of its own.
class Evidence : public ::testing::Test {
 protected:
  fs::path path_of(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& text) const {
    support::write_file(path_of(name), text);
  }

  void shell(const std::string& script) const {
    const auto completion =
        support::run_process({.arguments = {"sh", "-c", script}, .directory = folder_.path()});
    ASSERT_EQ(completion.exit_code, 0) << completion.errors;
  }

  support::Command command_for(Words words) const {
    words.insert(words.begin(), {"run", "--jobs", "1", "--json", "report.json"});
    support::Command command = testing::lifeguard_command(words);
    command.directory = folder_.path();
    command.environment["LIFEGUARD_CACHE"] = path_of("cache");
    return command;
  }

  testing::Report run(const support::Command& command) const {
    fs::remove(path_of("report.json"));
    return {support::run_process(command),
            report::from_json(support::read_file(path_of("report.json")))};
  }
  report::Verdict verdict_of(const Words& words) const {
    return run(command_for(words)).result.verdict;
  }

  support::TemporaryDirectory folder_;
};

constexpr const char* asserts_ok = R"(#include <assert.h>
#if __has_include("option.h")
#include "option.h"
#endif
#ifndef OK
#define OK 1
#endif
int main(void) { assert(OK); }
)";

TEST_F(Evidence, CacheNoticesAnOptionalHeader) {
  write("main.c", asserts_ok);
  EXPECT_EQ(verdict_of({"main.c"}), report::Verdict::verified);
  write("option.h", "#define OK 0\n");
  EXPECT_EQ(verdict_of({"main.c"}), report::Verdict::bug);
}

TEST_F(Evidence, CacheNoticesAChangedCompilerWrapper) {
  write("main.c", asserts_ok);
  support::Command command = command_for({"main.c"});
  command.environment["CC"] = path_of("wrapper");
  for (const bool ok : {true, false}) {
    write("wrapper",
          std::string("#!/bin/sh\nexec gcc -DOK=") + (ok ? "1" : "0 -Wall") + " \"$@\"\n");
    fs::permissions(path_of("wrapper"), fs::perms::owner_all);
    EXPECT_EQ(run(command).result.verdict, ok ? report::Verdict::verified : report::Verdict::bug);
  }
}

TEST_F(Evidence, CacheRebuildsADamagedEntry) {
  write("main.c", asserts_ok);
  EXPECT_EQ(verdict_of({"main.c"}), report::Verdict::verified);
  int damaged = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path_of("cache"))) {
    if (entry.path().extension() != ".o") continue;
    fs::resize_file(entry.path(), 1000);
    ++damaged;
  }
  EXPECT_GT(damaged, 0);
  EXPECT_EQ(verdict_of({"main.c"}), report::Verdict::verified);
}

// Neither can end, so how much the budget gets done makes no difference.
TEST_F(Evidence, ProgramThatNeverEndsDoesNotPass) {
  write("main.c", R"(#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned long sum;
static void* compute(void* unused) {
  for (;;) {
    unsigned long x = 1;
    for (int i = 0; i < 1000000; ++i) x = x * 6364136223846793005UL + (x >> 7);
    pthread_mutex_lock(&mutex);
    sum += x;
    pthread_mutex_unlock(&mutex);
  }
}
int main(int count, char** words) {
  pthread_t other;
  if (count > 1) pthread_create(&other, 0, compute, 0);
  compute(0);
}
)");
  for (Words words : {Words{}, Words{"--arg", "with a thread"}}) {
    words.insert(words.end(), {"main.c", "--budget", "0.1", "--junit", "report.xml"});
    const testing::Report report = run(command_for(words));
    EXPECT_EQ(report.result.verdict, report::Verdict::unsupported);
    EXPECT_TRUE(has(report.result.reason, "before any execution"));
    EXPECT_NE(report.exit_code, 0);
    const std::string junit = support::read_file(path_of("report.xml"));
    EXPECT_TRUE(has(junit, "<error") || has(junit, "<skipped")) << junit;
  }
}

TEST_F(Evidence, ReportIsWrittenWhenOutputIsClosed) {
  write("main.c", asserts_ok);
  support::Command command = command_for({"main.c", "--", "-DOK=0"});
  // The pipe's only reader is closed before the command starts.
  command.arguments.insert(command.arguments.begin(),
                           {"sh", "-c", R"(mkfifo pipe; exec 3<>pipe >pipe 3<&-; exec "$0" "$@")"});
  EXPECT_EQ(run(command).result.verdict, report::Verdict::bug);
}

TEST_F(Evidence, FunctionThatTheProgramDefinesIsNotReplaced) {
  write("main.c", R"(#include <assert.h>
int mtx_init(int* cooks);
int main(void) {
  int cooks[16] = {2};
  assert(mtx_init(cooks) == 7 && cooks[0] == 2);
}
)");
  write("setup.c", "int mtx_init(int* cooks) { return cooks[0] + 5; }\n");
  EXPECT_EQ(verdict_of({"main.c", "setup.c"}), report::Verdict::verified);
}

TEST_F(Evidence, LargeArrayIsNoWaitingLoop) {
  write("main.c", R"(#include <pthread.h>
#include <stdlib.h>
enum { count = 10 << 17 };
static long* numbers;
static void* add_up(void* sum) {
  for (long i = 0; i < count; ++i) *(long*)sum += numbers[i];
  return 0;
}
int main(void) {
  numbers = malloc(count * sizeof *numbers);
  for (long i = 0; i < count; ++i) numbers[i] = i;
  long ours = 0, theirs = 0;
  pthread_t other;
  pthread_create(&other, 0, add_up, &theirs);
  add_up(&ours);
  pthread_join(other, 0);
  return ours != theirs;
}
)");
  EXPECT_EQ(verdict_of({"main.c", "--executions", "10000", "--budget", "1h"}),
            report::Verdict::verified);
}

TEST_F(Evidence, PrebuiltCodeBesideThreadsIsNamed) {
  write("library.c", R"(#include <pthread.h>
static int held, done;
void lock(void) { while (__atomic_exchange_n(&held, 1, __ATOMIC_ACQUIRE)) continue; }
void unlock(void) { __atomic_store_n(&held, 0, __ATOMIC_RELEASE); }
static void* job(void* unused) { ++done; return 0; }
void run_racy_jobs(void) {
  pthread_t other;
  pthread_create(&other, 0, job, 0);
  job(0);
  pthread_join(other, 0);
}
)");
  write("pool.c", "void run_racy_jobs(void);\nint main(void) { run_racy_jobs(); }\n");
  write("lock.c", R"(#include <pthread.h>
void lock(void), unlock(void);
static int count;
static void* add(void* unused) { lock(); ++count; unlock(); return 0; }
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, add, 0);
  add(0);
  pthread_join(other, 0);
}
)");
  shell(
      "gcc -O2 -fPIC -c library.c && ar rcs libjobs.a library.o && gcc -shared library.o -o "
      "libjobs.so");
  for (const char* program : {"pool.c", "lock.c"}) {
    for (const char* library : {"libjobs.a", "libjobs.so"}) {
      const report::Result result = run(command_for({program, "--", path_of(library)})).result;
      EXPECT_EQ(result.verdict, report::Verdict::unsupported) << program << ' ' << library;
      EXPECT_TRUE(has(result.reason, library));
    }
  }
  EXPECT_EQ(verdict_of({"pool.c", "library.c"}), report::Verdict::bug);
  EXPECT_EQ(verdict_of({"lock.c", "library.c"}), report::Verdict::verified);
}

TEST_F(Evidence, ExtensionOfGccIsNamed) {
  write("array.cpp", "int main(int count, char**) { int zeros[count] = {0}; return *zeros; }\n");
  write("nested.c", "int main(void) { int inner(void) { return 0; } return inner(); }\n");
  for (const char* file : {"array.cpp", "nested.c"}) {
    const report::Result result = run(command_for({file})).result;
    EXPECT_EQ(result.verdict, report::Verdict::error);
    EXPECT_TRUE(has(result.reason, "an extension of GCC's"));
  }
}

// Under the fair clock no time passes while a thread can run, and the monitor always can.
TEST_F(Evidence, FairClockPassesBesideASpinningMonitor) {
  write("main.c", R"(#include <assert.h>
#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int fed;
static long now(void) {
  struct timeval time;
  gettimeofday(&time, 0);
  return time.tv_sec * 1000000 + time.tv_usec;
}
static void* monitor(void* unused) {
  for (int seen = 0; !seen; pthread_mutex_unlock(&mutex)) {
    pthread_mutex_lock(&mutex);
    seen = fed;
  }
  return 0;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, monitor, 0);
  const long start = now();
  while (now() - start < 800000) usleep(100);
  assert(now() - start < 801000);
  pthread_mutex_lock(&mutex);
  fed = 1;
  pthread_mutex_unlock(&mutex);
  pthread_join(other, 0);
}
)");
  const report::Result result =
      run(command_for({"main.c", "--fair-clock", "--executions", "3", "--budget", "1h"})).result;
  EXPECT_EQ(result.verdict, report::Verdict::no_bug_found) << result.reason;
}

TEST_F(Evidence, AStoreReachesEveryThreadBeforeTheFairClockMoves) {
  write("main.cpp", R"(#include <atomic>
#include <cassert>
#include <thread>
using namespace std::chrono_literals;
std::atomic<int> last;
int main() {
  std::thread late([] { std::this_thread::sleep_for(5s); last.store(1, std::memory_order_relaxed); });
  std::thread early([] { std::this_thread::sleep_for(PAUSE); last.store(2, std::memory_order_relaxed); });
  late.join();
  early.join();
  assert(last == 1);
})");
  const auto with = [&](const std::string& pause) {
    return run(command_for({"main.cpp", "--fair-clock", "--", "-std=c++23", "-DPAUSE=" + pause}))
        .result;
  };
  EXPECT_EQ(with("1s").verdict, report::Verdict::verified);
  EXPECT_EQ(with("5s").failure.value().kind, "assertion");
}

TEST_F(Evidence, EachExecutionGetsTheArgumentsAfresh) {
  write("main.c", R"(#include <assert.h>
#include <pthread.h>
_Atomic int turns;
void* take_turn(void* unused) { ++turns; return unused; }
int main(int count, char** arguments) {
  pthread_t other;
  pthread_create(&other, 0, take_turn, 0);
  take_turn(0);
  assert(count == 2 && arguments[1] != 0 && arguments[1][0] == 'x' && arguments[2] == 0);
  arguments[1][0] = 'y';
  arguments[1] = 0;
  pthread_join(other, 0);
})");
  EXPECT_EQ(run(command_for({"main.c", "--arg", "x"})).result.verdict, report::Verdict::verified);
}

// Debian's Asio, with the line taken out that wakes a thread which waits in epoll for new work.
TEST_F(Evidence, LostWakeUpInsideAsioIsFound) {
  write("main.cpp", R"(#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <cassert>
#include <thread>
int main() {
  asio::io_context context;
  asio::steady_timer timer(context, std::chrono::seconds(60));
  timer.async_wait([](const asio::error_code& cancelled) { assert(cancelled); });
  std::thread runner([&] { context.run(); });
  asio::post(context, [&] { timer.cancel(); });
  runner.join();
}
)");
  const std::string scheduler = "asio/detail/impl/scheduler.ipp";
  std::string text = support::read_file("/usr/include/" + scheduler);
  const std::string wake_up = "task_->interrupt();";
  write(scheduler,
        text.erase(text.find(wake_up, text.find("::wake_one_thread_and_unlock(")), wake_up.size()));
  const Words words{"main.cpp", "--spurious", "0",  "--executions",
                    "100000",   "--budget",   "1h", "--"};
  EXPECT_EQ(verdict_of(words), report::Verdict::verified);
  Words planted = words;
  planted.push_back("-I" + folder_.path().string());
  const report::Result result = run(command_for(planted)).result;
  ASSERT_EQ(result.verdict, report::Verdict::bug);
  EXPECT_EQ(result.failure->kind, "assertion");
}

}  // namespace
}  // namespace lifeguard::conformance
