// No mark is given that is not deserved, and none is lost that is.
#include "tests/course/instructor.hpp"

namespace lifeguard::testing {
namespace {

using Marks = Instructor;

TEST_F(Marks, AHeaderCannotSwitchATestOff) {
  set_rubric(
      "files = ['one.h']\nextra_files = ['*.h']\n[[test]]\nname = 'a'\npoints = 1\nsources = "
      "['tests/t.c']\n");
  write("counter/tests/check.h", "#define CHECK(x) assert(x)\n");
  write("counter/tests/t.c",
        "#include <assert.h>\n#include \"check.h\"\nstatic void test(int x) { CHECK(x); }\n"
        "#include \"one.h\"\nint main(void) { CHECK(ONE > 0); test(ONE == 1); }\n");
  const std::map<std::string, std::string> tricks{
      {"ndebug", "#define NDEBUG\n#include <assert.h>\n#undef ONE\n#define ONE 0"},
      {"own-assert", "#undef assert\n#define assert(x)\n#undef ONE\n#define ONE 0"},
      {"own-check", "#undef CHECK\n#define CHECK(x)\n#define test(x)"},
      {"own-main", "int main(void) { return 0; }\n#define main other"},
      {"own-header", ""}};
  for (const auto& [student, text] : tricks)
    write("class/" + student + "/one.h", "#define ONE 2\n" + text + '\n');
  write("class/own-header/check.h", "#define CHECK(x)\n");
  write("class/own-hook/one.h",
        "void __assert_fail(const char* a, const char* b, unsigned c, const char* d) {}");
  write("class/right/one.h", "#define NDEBUG\n#define ONE 1\n");
  grade_class();
  for (const auto& [student, text] : tricks) expect_grade(student, 0, "assertion");
  expect_grade("own-hook", 0, "belongs to the tests");
  expect_grade("right", 1, "verified");
}

TEST_F(Marks, LeftoversCostNothing) {
  extend_rubric("extra_files = ['*.c']\n");
  for (const char* student : {"driver", "copy", "broken"}) hand_in(student, right_counter);
  write("class/driver/counter.c", read("class/driver/counter.c") + "int main(void) { return 1; }");
  write("class/driver/demo.c", "#include \"counter.c\"\nint main(void) { return 1; }");
  write("class/copy/counter_old.c", "int next_number(void) { return 0; }");
  write("class/broken/notes.c", "to do");
  write("class/old-style/count.h", "_Atomic int count;");
  write("class/old-style/count.c", "#include \"count.h\"\nint add(void) { return ++count; }");
  write("class/old-style/counter.c",
        "#include \"count.h\"\nint add(void); int next_number(void) { return add(); }");
  grade_class();
  for (const char* student : {"driver", "copy", "broken"}) expect_grade(student, 0.3, "verified");
  expect_grade("old-style", 0.3, "verified");
  expect_grade("broken", 0.3, "notes.c does not build, and was left out");
}

TEST_F(Marks, AFunctionMayBeInAHeaderOrInADriver) {
  extend_rubric("extra_files = ['*.h']\ninclude_folders = ['starter']\n");
  write("counter/main.c",
        "#include \"counter.h\"\nint next_number(void);\nint wanted(void) { return 1; }\n"
        "int main(void) { return next_number() != wanted(); }\n");
  write("counter/starter/counter.h", "");
  write("class/in-header/counter.h", "int next_number(void) { return 1; }");
  write("class/in-header/counter.c", "#include \"counter.h\"\nint main(void) { return 1; }");
  write("class/driver/counter.c", "int one(void);\nint next_number(void) { return one(); }");
  write(
      "class/driver/demo.c",
      "int one(void) { return 1; }\nint wanted(void) { return 2; }\nint main(void) { return 1; }");
  write("class/driver/other.c", "int main(void) { return 1; }");
  write("class/wrong/counter.c",
        "int wanted(void) { return 2; }\nint next_number(void) { return 2; }");
  grade_class();
  expect_grade("in-header", 0.3, "verified");
  expect_grade("driver", 0.3, "Files graded: counter.c, demo.c\n");
  expect_grade("wrong", 0, "status 1");
}

TEST_F(Marks, ATestMayHaveTheNameOfAStudentsFile) {
  set_rubric("files = ['a.c']\n[[test]]\nname = 'a'\npoints = 1\nsources = ['tests/a.c']\n");
  write("counter/tests/a.c", "int one(void);\nint main(void) { return one() != 1; }");
  write("class/right/a.c", "int one(void) { return 1; }");
  write("class/wrong/a.c", "int one(void) { return 2; }\nint main(void) { return 0; }");
  grade_class();
  expect_grade("right", 1, "verified");
  expect_grade("wrong", 0, "status 1");
}

TEST_F(Marks, ATestMayExitThoughASubmissionMayNot) {
  write("counter/main.c",
        "#include <stdlib.h>\nint next_number(void);\nint main(void) {\n  exit(next_number() == 1 "
        "? 0 : 1);\n}\n");
  hand_in("right", right_counter);
  hand_in("wrong", "return 0;");
  hand_in("exits", "exit(0);");
  grade_class();
  expect_grade("right", 0.3, "verified");
  expect_grade("wrong", 0, "status 1");
  expect_grade("exits", 0, "early-exit");
  EXPECT_FALSE(mentions(read("grades/students/exits/feedback.txt"), "call_guard"));
}

TEST_F(Marks, TestsRunInTheRubricsFolder) {
  set_rubric(
      "files = ['counter.c']\n[[test]]\nname = 'a'\npoints = 1\nsources = ['t.c']\narguments = "
      "['data/in']\n");
  write("counter/data/in", "");
  write("counter/t.c",
        "#include <stdio.h>\nint main(int n, char** v) { return !fopen(v[1], \"r\"); }");
  hand_in("ann", right_counter);
  grade_class();
  expect_grade("ann", 1, "verified");
}

TEST_F(Marks, ACoursesHeaderDoesNotHideTheSystems) {
  set_rubric(
      "files = ['gate.cpp']\ninclude_folders = ['starter']\n[[test]]\nname = 'a'\npoints = 1\n");
  write("counter/starter/semaphore.h", "struct semaphore {};\n");
  write("class/ann/gate.cpp",
        "#include <semaphore.h>\n#include \"semaphore.h\"\nsem_t theirs; semaphore ours; int "
        "main() {}");
  write("class/ben/gate.cpp", "#include <semaphore.h>\nsemaphore ours; int main() {}");
  grade_class();
  for (const char* student : {"ann", "ben"}) expect_grade(student, 1, "verified");
}

TEST_F(Marks, AnEditedHeaderIsUsedOnlyIfTheWorkNeedsIt) {
  extend_rubric("include_folders = ['starter']\n");
  write("counter/starter/counter.h", "#define STEP 1\n");
  const std::string start = "#include \"counter.h\"\nint next_number(void) { static ";
  write("class/needs/counter.h", "#define STEP 1\ntypedef _Atomic int count_t;\n");
  write("class/needs/counter.c", start + "count_t n; return n += STEP; }");
  write("class/spoils/counter.h", "#define STEP 0\n");
  write("class/spoils/counter.c", start + "_Atomic int n; return n += STEP; }");
  grade_class();
  expect_grade("needs", 0.3, "counter.h was graded too");
  expect_grade("spoils", 0.3, "verified");
}

TEST_F(Marks, AFailureStandsAtTheStudentsLine) {
  set_rubric("files = ['a.cpp']\n[[test]]\nname = 'a'\npoints = 1\n");
  write("class/ann/a.cpp", R"(#include <vector>
    int main(int count, char**) {
      std::vector<int> items(count);
      for (int i = 0; i <= count; ++i) items[i] = i;
      for (int i = 0; i <= count; ++i) items[i] += i;
    })");
  grade_class(sharing_builds);
  expect_grade("ann", 0, "a.cpp:4");
}

TEST_F(Marks, ADefectOfTheStandardLibraryCostsNothing) {
  set_rubric("files = ['a.cpp']\n[[test]]\nname = 'a'\npoints = 1\n");
  write("class/ann/a.cpp", R"(#include <semaphore>
    #include <thread>
    std::counting_semaphore<> permits(0);
    void take() { permits.acquire(); }
    int main() { std::jthread first(take), second(take); permits.release(); permits.release(); })");
  grade_class(sharing_builds);
  expect_grade("ann", 1, "verified");
}

TEST_F(Marks, ANameFromAHeaderThatIsNotIncludedIsFree) {
  set_rubric("files = ['a.cpp']\n[[test]]\nname = 'a'\npoints = 1\n");
  write("class/ann/a.cpp",
        "#include <cstdio>\nusing namespace std;\nint mutex;\nint main() { return mutex; }");
  grade_class(sharing_builds);
  expect_grade("ann", 1, "verified");
}

TEST_F(Marks, AWholeProgramIsHeldToItsStatusAndOutput) {
  set_rubric(R"(files = ['*.c']
    [[test]]
    name = 'greets'
    points = 1
    arguments = ['you']
    output = "hello you"
    output_lacks = ['died']
    [[test]]
    name = 'refuses'
    points = 2
    exit_status = 3
    output_matches = ['^usage'])");
  const auto program = [&](const std::string& student, const std::string& word,
                           const std::string& status) {
    write("class/" + student + "/src/hello.c",
          "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char** v) {\nif (n < 2) { "
          "puts(\"usage\"); exit(" +
              status +
              "); }\n"
              "printf(\"" +
              word + " %s \\n\", v[1]); exit(0); }");
  };
  program("right", "hello", "3");
  program("rude", "bye", "4");
  program("lenient", "hello", "0");
  grade_class();
  expect_grade("right", 3, "Score");
  expect_grade("rude", 0, "line 1 of the output is 'bye you', not 'hello you'");
  expect_grade("lenient", 1, "status 0");
}

TEST_F(Marks, OneOfTwoProgramsIsGradedWhole) {
  set_rubric("files = ['philo/*.c']\n[[test]]\nname = 'a'\npoints = 1\n");
  for (const char* folder : {"processes", "threads"})
    write(fs::path("class/ann") / folder / "main.c",
          "int go(void); int main(void) { return go(); }");
  write("class/ann/processes/go.c", "int fork(void); int go(void) { return fork(); }");
  write("class/ann/threads/go.c", "int go(void) { return 0; }");
  grade_class({"--class"});
  expect_grade("ann", 1, "Files graded: threads/go.c, threads/main.c\n");
}

TEST_F(Marks, AStudentsOwnFileMayDifferFromTheCoursesOnlyInCase) {
  set_rubric("files = ['a.c']\n[[test]]\nname = 'a'\npoints = 1\nsources = ['t.c', 'gate.c']\n");
  write("counter/t.c", "int work(void); int main(void) { return work() != 7; }");
  write("counter/gate.c", "int course_gate(void) { return 1; }");
  write("class/ann/Gate.h", "int own_gate(void);");
  write("class/ann/Gate.c", "int own_gate(void) { return 7; }");
  write("class/ann/a.c", "#include \"Gate.h\"\nint work(void) { return own_gate(); }");
  grade_class();
  expect_grade("ann", 1, "verified");
}

TEST_F(Marks, EachTestMaySetItsClockAndItsSpuriousWakeUps) {
  set_rubric(R"(files = ['nap.c']
    test = [{name = 'strict', points = 1}, {name = 'fair', points = 2, fair_clock = true, spurious = 0}])");
  write("class/ann/nap.c", R"(#include <pthread.h>
    #include <unistd.h>
    static _Atomic int done;
    static void* work(void* p) { done = 1; return p; }
    int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); usleep(1000); int late = !done; pthread_join(t, 0); return late; })");
  write("class/bob/nap.c", R"(#include <pthread.h>
    static int done;
    static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t c = PTHREAD_COND_INITIALIZER;
    static void* work(void* p) { pthread_mutex_lock(&m); done = 1; pthread_cond_signal(&c); pthread_mutex_unlock(&m); return p; }
    int main(void) {
      pthread_t t; pthread_create(&t, 0, work, 0); pthread_mutex_lock(&m);
      if (!done) pthread_cond_wait(&c, &m);
      int early = !done; pthread_mutex_unlock(&m); pthread_join(t, 0); return early;
    })");
  grade_class();
  expect_grade("ann", 2, "exit-status");
  expect_grade("bob", 2, "exit-status");
}

TEST_F(Marks, EachTestMaySetItsMemoryModel) {
  set_rubric(R"(files = ['flags.c']
    test = [{name = 'c11', points = 1},
            {name = 'x86', points = 2, memory_model = 'tso'},
            {name = 'textbook', points = 4, memory_model = 'sc'}])");
  const auto hand_in_flags = [&](const std::string& student, const std::string& other_thread,
                                 const std::string& is_wrong) {
    write("class/" + student + "/flags.c", R"(#include <pthread.h>
      #include <stdatomic.h>
      #define SET(flag) atomic_store_explicit(&flag, 1, memory_order_relaxed)
      #define GET(flag) atomic_load_explicit(&flag, memory_order_relaxed)
      static atomic_int x, y;
      static int seen;
      static void* other(void* p) {)" + other_thread +
                                               R"(return p; }
      int main(void) {
        pthread_t t; pthread_create(&t, 0, other, 0);
        SET(x); int mine = GET(y); SET(y);
        pthread_join(t, 0); return )" + is_wrong +
                                               "; }");
  };
  hand_in_flags("buffered", "SET(y); seen = GET(x);", "!mine && !seen");
  hand_in_flags("reordered", "seen = GET(y) && !GET(x);", "seen");
  grade_class();
  expect_grade("buffered", 4, "exit-status");
  expect_grade("reordered", 6, "exit-status");
}

}  // namespace
}  // namespace lifeguard::testing
