// What is made of a pool's files before anything is compiled.
#include <gtest/gtest.h>

#include "tools/gate/c_interface.hpp"
#include "tools/gate/comments.hpp"
#include "tools/gate/searches.hpp"
#include "tools/gate/subject_source.hpp"
#include "tools/gate/vocabulary.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

using Names = std::vector<std::string>;

Declarations declarations_in(const std::string& text) {
  const support::TemporaryDirectory folder;
  support::write_file(folder.path() / "my pöol.h", text);
  support::write_file(folder.path() / "types.h",
                      "typedef unsigned long size_t; typedef void (*F)(); typedef F Task;\n"
                      "namespace std { struct string {}; } int f(int, int);");
  return read_declarations({folder.path() / "my pöol.h"},
                           {.flags = {"-include", folder.path() / "types.h"}});
}

std::string pool_in(const std::string& text, const std::string& requested = "") {
  const Declarations declarations = declarations_in(text);
  return find_pool_type(declarations, requested, 3).value_or(PoolType{}).spelling;
}

std::string constructor_of(const std::string& parameters) {
  const auto declarations = declarations_in("struct Pool { Pool(" + parameters + "); void f(); };");
  return constructor_arguments(find_pool_type(declarations, "Pool", 2).value()).front();
}

TEST(Vocabulary, TellsRolesApartInAnyStyle) {
  const Names names{"AddTask",  "submit",     "submit_bulk",    "add_worker",
                    "try_post", "waitForAll", "waiting_tasks",  "wait_until_empty",
                    "ShutDown", "is_stopped", "setThreadCount", "thread_count"};
  EXPECT_EQ(names_for(Role::submit, names), (Names{"submit", "AddTask"}));
  EXPECT_EQ(names_for(Role::attempt, names), Names{"try_post"});
  EXPECT_EQ(names_for(Role::wait, names), Names{"waitForAll"});
  EXPECT_EQ(names_for(Role::shutdown, names), Names{"ShutDown"});
  EXPECT_EQ(names_for(Role::resize, names), Names{"setThreadCount"});
}

TEST(Vocabulary, TakesALimitOnThreadsForAResizeUnlessThereIsAlsoAMinimum) {
  EXPECT_EQ(names_for(Role::resize, {"set_max_size", "max_threads", "setMaxThreadCount"}),
            Names{"setMaxThreadCount"});
  EXPECT_EQ(names_for(Role::resize, {"set_concurrency"}), Names{"set_concurrency"});
  EXPECT_EQ(names_for(Role::resize, {"set_min_threads", "set_max_threads"}), Names{});
}

TEST(Constructor, GetsWhatItsParametersAreCalled) {
  EXPECT_EQ(constructor_of("size_t"), "workers");
  EXPECT_EQ(constructor_of("size_t queue_size, int n"), "capacity, workers");
  EXPECT_EQ(constructor_of("int min, int max = f(1, 2)"), "workers, workers");
  EXPECT_EQ(constructor_of("const std::string& name, int threads"), "\"pool\", workers");
  EXPECT_EQ(constructor_of("int threads, size_t stack_size = 0"), "workers");
}

TEST(Constructor, FillsInAStructOfSettings) {
  const auto declarations = declarations_in(
      "struct Options { bool pin; int thread_count; unsigned queue_size; };"
      "struct Pool { Pool(const Options& = {}); void add(F); };");
  EXPECT_EQ(constructor_arguments(find_pool_type(declarations, "", 2).value()).front(),
            "Options{.thread_count = workers, .queue_size = (unsigned int)capacity}");
}

TEST(PoolType, IsTheOneThatLooksLikeAPool) {
  const std::string queue = "struct SafeQueue { void push(Task t); };\r\n";
  EXPECT_EQ(
      pool_in("\xef\xbb\xbfnamespace a::b {\r\n" + queue + "struct Crew { void post(F); }; }"),
      "a::b::Crew");
  EXPECT_EQ(pool_in("struct Worker { void add(F); }; struct MyPool { void add(F); };"), "MyPool");
  EXPECT_EQ(pool_in("struct MemoryPool { void* get(); }; struct Crew { void add(F); };"), "Crew");
  EXPECT_EQ(pool_in("template <class A, template <class> class B> struct Base { void add(A); };"
                    "template <class T> struct Line; using MyPool = Base<F, Line>;"),
            "MyPool");
  EXPECT_EQ(pool_in("template <class T> struct Cell { T fetch_add(T); };"), "");
  EXPECT_EQ(pool_in(queue), "");
}

TEST(PoolType, CompletesATemplate) {
  EXPECT_EQ(pool_in("template <int N> struct Pool { void add(F); };"), "Pool<3>");
  EXPECT_EQ(pool_in("template <class T = F> struct Pool { void add(T); };"), "Pool<>");
  EXPECT_EQ(pool_in("template <class Task> struct Pool { void add(Task); };"),
            "Pool<std::function<void()>>");
  EXPECT_THROW(pool_in("template <class Policy> struct Pool {};", "Pool"), support::CompileError);
}

TEST(PoolType, IsNeverGuessedAmongSeveral) {
  const std::string two =
      "namespace a { struct Pool { void add(F); }; }"
      "namespace b { struct Pool { void add(F); }; }";
  EXPECT_THROW(pool_in(two), support::CompileError);
  EXPECT_THROW(pool_in(two, "Pool"), support::CompileError);
  EXPECT_EQ(pool_in(two, "b::Pool"), "b::Pool");
}

TEST(CInterface, ReadsAGlobalPool) {
  const CInterface pool =
      find_c_interface(declarations_in("void pool_init(int n); void pool_submit(void (*f)(void*), "
                                       "void* p); void pool_stop(void);"))
          .value();
  EXPECT_EQ(pool.functions, (Names{"pool_init()", "pool_submit()", "pool_stop()"}));
  EXPECT_EQ(pool.doubts, Names{});
}

TEST(CInterface, PassesTheArgumentWhereAForkJoinTaskExpectsIt) {
  const CInterface pool =
      find_c_interface(declarations_in("typedef void* (*task_t)(struct tp* pool, void* data); "
                                       "struct tp* tp_new(int nthreads);"
                                       "struct future* tp_submit(struct tp*, task_t, void*); void "
                                       "tp_shutdown_and_destroy(struct tp*);"))
          .value();
  EXPECT_EQ(pool.doubts, Names{});
  EXPECT_EQ(pool.submit,
            "tp_submit((struct tp *)pool, (task_t)lifeguard_run_second, argument) != NULL");
}

CInterface ending_with(const std::string& parameter, const std::string& constants = "") {
  return find_c_interface(
             declarations_in(constants +
                             "struct tp* tp_new(int n, int flags); int tp_add(struct tp*, void "
                             "(*f)(void*), void* p); void tp_free(struct tp*, " +
                             parameter + ");"))
      .value();
}

TEST(CInterface, AsksAnEndingToRunTheQueuedTasks) {
  const CInterface pool = ending_with("int graceful");
  EXPECT_EQ(pool.create, Names{"pool = tp_new(workers, 0);"});
  EXPECT_EQ(pool.destroy, Names{"tp_free((struct tp *)pool, 1);"});
  EXPECT_EQ(ending_with("int no_wait_ms").doubts.size(), 1U);
  EXPECT_EQ(ending_with("int force").destroy, Names{"tp_free((struct tp *)pool, 0);"});
  EXPECT_EQ(ending_with("int flags", "enum { TP_NOW, TP_DRAIN };").destroy,
            Names{"tp_free((struct tp *)pool, TP_DRAIN);"});
}

TEST(CInterface, DoubtsAFlagRatherThanGuessIt) {
  EXPECT_EQ(ending_with("int flags").doubts, Names{"what to pass to tp_free() as 'flags'"});
}

TEST(CInterface, PrefersWhatTheFileDefinesToWhatItOnlyDeclares) {
  const auto declarations = declarations_in(
      "struct loop; struct work; void ev_walk(loop*, void (*visit)(void*), void* argument);"
      "int ev_queue_work(loop* l, work* w, void (*fn)(work*)) { return 0; }");
  const CInterface pool = find_c_interface(declarations).value();
  EXPECT_EQ(pool.functions, Names{"ev_queue_work()"});
  EXPECT_FALSE(pool.doubts.empty());
}

TEST(Comments, PromiseOnlyWhatTheySayWithoutReservation) {
  const auto promise = [](const char* own, const char* of_class) {
    return promise_of_thread_safety("stop", own, of_class);
  };
  EXPECT_EQ(promise("/** Joins the workers.\r\n *  Thread-safe. */", ""), "Thread-safe");
  EXPECT_EQ(promise("", "// A pool. All of its methods\n// are thread safe."),
            "All of its methods are thread safe");
  EXPECT_EQ(promise("", "// stop() can be called by several threads"),
            "stop() can be called by several threads");
  EXPECT_EQ(promise("// Joins any thread that is left.", ""), "");
  for (const char* own : {"// Not thread-safe.", "// It isn't thread-safe.",
                          "// Call it once. Callable from any thread."}) {
    EXPECT_EQ(promise(own, "// All members are thread-safe."), "") << own;
  }
  for (const char* of_class : {"// A thread-safe pool.", "// submit() is thread-safe.",
                               "// All methods except stop are thread-safe.",
                               "// All methods are thread-safe. Only the owner may stop it."}) {
    EXPECT_EQ(promise("", of_class), "") << of_class;
  }
}

TEST(Budget, ChargesADefaultCheckOnlyForTheProcessorThatItGets) {
  const Budget patient(8, true, {});
  EXPECT_EQ(patient.charge_for({.wall = 4, .processor = 7}), 4);
  EXPECT_EQ(patient.charge_for({.wall = 4, .processor = 1}), 1);
  EXPECT_EQ(patient.charge_for({.wall = 64, .processor = 1}), 8);
  EXPECT_EQ(Budget(8, false, {}).charge_for({.wall = 4, .processor = 1}), 4);
  EXPECT_EQ(Budget(0, true, {}).wall_seconds_for(1), 0);
}

TEST(Token, NamesItsScenarioAndSize) {
  const Search search = search_from_token({}, "shutdown-race.2.30.1:ab.c");
  EXPECT_EQ(search.clause->name, "shutdown-race");
  EXPECT_EQ(search.workers, 2);
  EXPECT_EQ(search.tasks, 30);
  EXPECT_EQ(search.schedule, "1:ab.c");
  for (const char* bad :
       {"1:ab", "wait.2.3.", "wait.0.3.x", "nothing.2.3.x", "programs.2.3.x", "wait=wCD=1.2.3.x"}) {
    EXPECT_THROW(search_from_token({}, bad), support::UserError) << bad;
  }
}

}  // namespace
}  // namespace lifeguard::gate
