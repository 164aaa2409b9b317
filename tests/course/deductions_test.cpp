// A fault that shows in many tests costs its points once, and hides no other.
#include "tests/course/instructor.hpp"

namespace lifeguard::testing {
namespace {

using Deductions = Instructor;

TEST_F(Deductions, ForbiddenWaitingCostsOneTest) {
  set_rubric(R"(files = ['counter.c']
    sources = ['t.c']
    forbid = ['busy-waiting', 'polling']
    test = [{name = 'dear', points = 2}, {name = 'cheap', points = 1}])");
  write("counter/t.c",
        "#include <pthread.h>\n#include <semaphore.h>\n_Atomic int ready; sem_t sem; int "
        "next_number(void);\n"
        "static void* give(void* p) { ready = 1; sem_post(&sem); return p; }\n"
        "int main(void) { pthread_t t; sem_init(&sem, 0, 0); pthread_create(&t, 0, give, 0); "
        "next_number(); pthread_join(t, 0); }");
  const std::string shared = "extern _Atomic int ready; extern char sem[]; int sem_wait(void*);";
  hand_in("spins", shared + "while (!ready) {} return 0;");
  hand_in("polls", shared + "while (!ready) usleep(1); return 0;");
  hand_in("spins-briefly",
          shared + "for (int i = 0; i < 40 && !ready; ++i) {} return sem_wait(sem);");
  grade_class();
  expect_grade("spins", 2, "busy-waiting");
  expect_grade("polls", 2, "polling");
  expect_grade("spins-briefly", 3, "Score");
}

TEST_F(Deductions, APlainStopFlagCostsOneTestAndHidesNoOtherFault) {
  set_rubric(R"(files = ['worker.c']
    sources = ['t.c']
    test = [{name = 'idle', points = 1}, {name = 'busy', points = 4, arguments = ['x']}])");
  write("counter/t.c",
        "void start(void), ask(void), stop(void);\nint main(int n, char** v) { start(); if (n > 1) "
        "ask(); stop(); }");
  const auto worker = [&](const std::string& student, const std::string& flag,
                          const std::string& asking) {
    write("class/" + student + "/worker.c", "#include <pthread.h>\n" + flag + R"( stopping;
      static int asked;
      static pthread_t thread;
      static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
      static pthread_cond_t c = PTHREAD_COND_INITIALIZER;
      static void* work(void* p) {
        pthread_mutex_lock(&m);
        while (!stopping) {
          if (asked) { asked = 0; pthread_cond_broadcast(&c); }
          pthread_cond_wait(&c, &m);
        }
        pthread_mutex_unlock(&m);
        return p;
      }
      void start(void) { pthread_create(&thread, 0, work, 0); }
      void stop(void) { stopping = 1; pthread_cond_broadcast(&c); pthread_join(thread, 0); }
      void ask(void) {
        pthread_mutex_lock(&m);
        asked = 1;)" + asking + R"(
        while (asked) pthread_cond_wait(&c, &m);
        pthread_mutex_unlock(&m);
      })");
  };
  worker("plain", "int", "pthread_cond_broadcast(&c);");
  worker("atomic", "_Atomic int", "pthread_cond_broadcast(&c);");
  worker("silent-too", "int", "");
  grade_class();
  expect_grade("plain", 4, "data race on stopping");
  expect_grade("atomic", 4, "judged behind deadlock");
  expect_grade("silent-too", 0, "deadlock");
}

TEST_F(Deductions, ARaceBehindAForgivenOneIsChargedToo) {
  set_rubric(R"(files = ['flags.c']
    test = [{name = 'a', points = 1}, {name = 'b', points = 2}, {name = 'c', points = 4}])");
  const auto hand_in_flags = [&](const std::string& student, const std::string& second) {
    write("class/" + student + "/flags.c", R"(#include <pthread.h>
      int started, second, seen;
      static void* work(void* p) {
        started = 1;
        )" + second + R"(
        return p;
      }
      int main(void) {
        pthread_t t; pthread_create(&t, 0, work, 0);
        seen = started;
        seen = second;
        return pthread_join(t, 0);
      })");
  };
  hand_in_flags("one-flag", "");
  hand_in_flags("two-flags", "second = 1;");
  hand_in_flags("tests-first", "if (!second) second = 1;");
  hand_in_flags("sets-once", "if (!second) second = started + 1;");
  hand_in_flags("tests-and-counts", "if (second < 9) second = second + 1;");
  hand_in_flags("counter-too", "++second;");
  grade_class();
  expect_grade("one-flag", 6, "data race on started");
  expect_grade("two-flags", 4, "data race on second");
  expect_grade("tests-first", 4, "data race on second");
  expect_grade("sets-once", 4, "data race on second");
  expect_grade("tests-and-counts", 0, "data race on second");
  expect_grade("counter-too", 0, "data race on second");
}

TEST_F(Deductions, FlagsOfOneNameInTwoStructsAreTwoFaults) {
  set_rubric(R"(files = ['flags.c']
    test = [{name = 'a', points = 1}, {name = 'b', points = 2, arguments = ['x']}])");
  const auto hand_in_flags = [&](const std::string& student, const std::string& second_type) {
    write("class/" + student + "/flags.c", R"(#include <pthread.h>
      struct spinning { int stop; } first;
      struct sleeping { int stop; };
      struct )" + second_type + R"( second;
      static void* end_first(void* p) { first.stop = 1; return p; }
      static void* end_second(void* p) { second.stop = 1; return p; }
      int main(int n, char** v) {
        pthread_t t; pthread_create(&t, 0, n > 1 ? end_second : end_first, 0);
        int seen = n > 1 ? second.stop : first.stop;
        return pthread_join(t, 0);
      })");
  };
  hand_in_flags("one-struct", "spinning");
  hand_in_flags("two-structs", "sleeping");
  grade_class();
  expect_grade("one-struct", 2, "data race on first.stop");
  expect_grade("two-structs", 0, "data race on second.stop");
}

TEST_F(Deductions, TheFeedbackShowsTheFailureBehindAForgivenHang) {
  set_rubric(R"(files = ['part_a/worker.c', 'part_b/worker.c']
    sources = ['t.c']
    test = [{name = 'idle', points = 1, files = ['part_b/worker.c']},
            {name = 'busy', points = 4, arguments = ['x'], files = ['part_b/worker.c']}])");
  write("counter/t.c",
        "#include <assert.h>\nint start(void), stop(void);\nint main(int n, char** v) { start();\n"
        "int rounds = stop();\nassert(n == 1 || rounds < 2); }");
  write("class/ann/part_a/worker.c", "");
  write("class/ann/part_b/worker.c", R"(#include <pthread.h>
    static pthread_t thread;
    static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t c = PTHREAD_COND_INITIALIZER;
    static _Atomic int rounds;
    static void* work(void* p) {
      pthread_mutex_lock(&m); rounds = 1; pthread_cond_wait(&c, &m); pthread_mutex_unlock(&m);
      rounds = 2;
      return p;
    }
    int start(void) { return pthread_create(&thread, 0, work, 0); }
    int stop(void) {
      pthread_cond_signal(&c);
      int seen = rounds;
      pthread_join(thread, 0);
      return seen;
    })");
  grade_class();
  expect_grade("ann", 0, "Test 2: busy (part_b/worker.c)\nBUG  assert(n == 1 || rounds < 2) fails");
}

TEST_F(Deductions, TheFeedbackShowsASecondDeadlockWithTheSameSleeper) {
  write("class/ann/a.c", R"(#include <pthread.h>
    static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t work = PTHREAD_COND_INITIALIZER, done = PTHREAD_COND_INITIALIZER;
    static _Atomic int stop, todo, finished;
    static void* serve(void* p) {
      while (!stop) {
        const int has_work = todo;
        pthread_mutex_lock(&m);
        if (has_work) { todo = 0; finished = 1; pthread_cond_signal(&done); }
        else pthread_cond_wait(&work, &m);
        pthread_mutex_unlock(&m);
      }
      return p;
    }
    int main(void) {
      pthread_t t; pthread_create(&t, 0, serve, 0);
      pthread_mutex_lock(&m); todo = 1; pthread_cond_signal(&work);
      while (!finished) pthread_cond_wait(&done, &m);
      stop = 1; pthread_cond_signal(&work); pthread_mutex_unlock(&m);
      return pthread_join(t, 0);
    })");
  // The seed decides which of the two each search meets first.
  for (int seed = 0; seed < 13; ++seed) {
    set_rubric("files = ['a.c']\nseed = " + std::to_string(seed) +
               "\ntest = [{name = 'a', points = 1}, {name = 'b', points = 2}]");
    grade_class();
    expect_grade("ann", 0, "main waits on done");
  }
}

TEST_F(Deductions, APriceIsNotPaidOnTopOfTheTestsThatItFails) {
  set_rubric(R"(files = ['a.c']
    test = [{name = 'a', points = 1, arguments = ['x']}, {name = 'b', points = 8, exit_status = 'any'},
            {name = 'c', points = 5, arguments = ['x', 'y']}]
    deduction = [{failure = 'exit-status', points = 2}])");
  write("class/cheap/a.c", "int main(int n, char** v) { return n < 3; }");
  write("class/dear/a.c", "int main(int n, char** v) { return n == 3; }");
  grade_class();
  expect_grade("cheap", 12, "status 1");
  expect_grade("dear", 9, "status 1");
}

TEST_F(Deductions, ALostUpdateFailsEveryTestThatShowsIt) {
  extend_rubric("", "[[test]]\nname = 'Again'\npoints = 1\narguments = ['two']\n");
  hand_in("ann", racy_counter);
  grade_class();
  expect_grade("ann", 0.1, "data-race");
}

TEST_F(Deductions, AForbiddenLeakCostsOneTest) {
  extend_rubric("forbid = ['leaks']\n");
  hand_in("leaky", std::string("char* volatile lost = malloc(8); lost = 0;") + right_counter);
  hand_in("tidy", std::string("char* volatile kept = malloc(8); free(kept);") + right_counter);
  grade_class();
  expect_grade("leaky", 0.2, "leak");
  expect_grade("tidy", 0.3, "verified");
}

TEST_F(Deductions, APricedFailureIsDeductedOnceAndLookedBehind) {
  extend_rubric("",
                "[[test]]\nname = 'Again'\npoints = 1\narguments = ['two']\n[[deduction]]\nfailure "
                "= 'assertion'\npoints = 0.5\n");
  hand_in("sometimes", "static _Atomic int n; int next = n + 1; n = next; return next;");
  hand_in("always", "return 0;");
  grade_class();
  expect_grade("sometimes", 0.8, "Deduction for assertion");
  expect_grade("always", 0, "assertion");
}

}  // namespace
}  // namespace lifeguard::testing
