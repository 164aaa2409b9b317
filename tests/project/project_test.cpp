// `lifeguard test`, the wrappers and the CMake functions, on projects in C.
#include "tests/project/project.hpp"

#include "tools/report/json.hpp"

namespace lifeguard::testing {
namespace {

namespace fs = std::filesystem;

const std::string plain = "tests/project/projects/plain";

std::map<fs::path, fs::file_time_type> files_in(const fs::path& folder) {
  std::map<fs::path, fs::file_time_type> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    files[entry.path()] = entry.last_write_time();
  return files;
}

const Statuses correct_statuses{
    {"count", "verified"},        {"by_path", "verified"},      {"printed", "verified"},
    {"not_printed", "verified"},  {"scripted", "no-bug-found"}, {"no_program", "skipped"},
    {"surroundings", "verified"}, {"will_fail", "verified"},    {"skips", "skipped"},
    {"disabled", "skipped"},      {"forks", "unsupported"},     {"uses_fixture", "verified"},
    {"set_up", "verified"},       {"clean_up", "skipped"}};

TEST(Project, IsCheckedAsItIsBuiltAndAsCtestRunsIt) {
  const Project project(plain);
  project.must_run({"cmake", "-B", "build", "-G", "Unix Makefiles"});
  const auto users_files = files_in(project.folder / "build");
  const Report correct = project.test({"build"});
  EXPECT_EQ(statuses_in(correct.result), correct_statuses) << correct.output << correct.errors;
  EXPECT_EQ(correct.exit_code, report::exit_unsupported);
  EXPECT_EQ(scenario(correct, "surroundings").executions, 1U);
  EXPECT_FALSE(has(correct.output, "NDEBUG"));
  EXPECT_EQ(files_in(project.folder / "build"), users_files);
  EXPECT_TRUE(fs::is_empty(project.folder / "bin"));
  EXPECT_FALSE(fs::exists(project.folder / "build-lifeguard/data"));

  // The new option changes one object, in a shared library.
  const fs::path objects = project.folder / "build-lifeguard/CMakeFiles/pair.dir/pair.c.o";
  const auto compiled = fs::last_write_time(objects);
  project.must_run({"cmake", "-B", "build", "-DRACY=ON"});
  const Report racy = project.test({"build", "-R", "count|print|script"});
  EXPECT_EQ(fs::last_write_time(objects), compiled);
  EXPECT_EQ(racy.exit_code, report::exit_bug);
  EXPECT_EQ(headline(scenario(racy, "count")), "exit-status: the program exits with status 1");
  EXPECT_EQ(headline(scenario(racy, "scripted")), headline(scenario(racy, "count")));
  EXPECT_TRUE(has(headline(scenario(racy, "printed")), "wrong-output: nothing in the output"));
  EXPECT_TRUE(has(headline(scenario(racy, "not_printed")), "wrong-output: the output matches"));
  EXPECT_TRUE(has(racy.output, "counter.c:14"));
  for (const char* name : {"printed", "scripted"}) {
    const Report again = project.test({"build", "--replay", scenario(racy, name).replay});
    EXPECT_EQ(statuses_in(again.result), (Statuses{{name, "bug"}}));
  }
}

TEST(Project, IsSharedOutAndMerged) {
  const Project project(plain);
  project.must_run({"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"});
  const auto shard = [&](const char* share, const char* names) {
    const report::Result result = project
                                      .test({"build", "--target", "subject", "--target", "generate",
                                             "-R", names, "--shard", share})
                                      .result;
    EXPECT_TRUE(has(report::to_json(result), "This build defines NDEBUG"));
    support::write_file(project.folder / std::string(1, share[0]), report::to_json(result));
    return statuses_in(result);
  };
  const auto merge = [&](Words files) {
    files.insert(files.begin(), "merge");
    return run_for_report(files, project.folder).result;
  };
  const char* names = "count|will|uses";
  EXPECT_EQ(shard("1/2", names), (Statuses{{"count", "verified"}, {"uses_fixture", "verified"}}));
  EXPECT_EQ(shard("2/2", names), (Statuses{{"will_fail", "verified"}}));
  EXPECT_EQ(merge({"2", "1"}).verdict, report::Verdict::verified);
  EXPECT_EQ(merge({"2", "1"}).scenarios.size(), 3U);
  EXPECT_EQ(merge({"1"}).reason, "shard 2 is missing");
  shard("2/2", "count|will");
  EXPECT_TRUE(has(run_lifeguard({"merge", "1", "2"}, project.folder).errors, "different searches"));

  // The program from the last build must not be checked in its place.
  support::write_file(project.folder / "subject.c", "int main(void) { return missing; }\n");
  const Report broken = project.test({"build", "-R", "count|set_up"});
  EXPECT_EQ(statuses_in(broken.result), (Statuses{{"count", "error"}, {"set_up", "verified"}}));
  EXPECT_TRUE(has(scenario(broken, "count").reason, "undeclared identifier 'missing'"));
  EXPECT_TRUE(has(project.test({"build", "-R", "absent"}).errors, "no test's name matches"));
  EXPECT_TRUE(has(project.test({"build", "--target", "subjet"}).errors, "did you mean"));
  EXPECT_TRUE(has(project.test({"build", "--into", "."}).errors, "Lifeguard did not make"));

  support::write_file(project.folder / "generate.c", "int main(void) { return lacking; }\n");
  const Report both = project.test({"build", "-R", "count|set_up"});
  EXPECT_TRUE(scenario(both, "count").reason.starts_with("subject does not build"));
  EXPECT_FALSE(has(scenario(both, "count").reason, "generate does not build"));
  EXPECT_TRUE(scenario(both, "set_up").reason.starts_with("generate does not build"));
}

TEST(Project, NamesWhatIsWrongWithItsArguments) {
  const Project project(plain);
  EXPECT_TRUE(has(project.test({"."}).errors, "cmake -B build"));
  EXPECT_TRUE(has(project.test({"absent"}).errors, "absent does not exist"));
  EXPECT_TRUE(has(project.test({"pair.c"}).errors, "neither a build folder nor a program"));
  EXPECT_TRUE(has(project.test({".", "-R", "("}).errors, "not a regular expression"));
  const Report native = project.test({"/bin/true"});
  EXPECT_EQ(native.exit_code, report::exit_error);
  EXPECT_TRUE(has(native.errors, "lifeguard-cc"));
}

TEST(Wrappers, ServeMake) {
  const Project project(plain);
  project.must_run({"make", "-f", "Makefile.hand", "CC=" + c_wrapper, "DEFINES=-DRACY"});
  EXPECT_EQ(project.run({"./subject", "exit", "7"}).exit_code, 7);
  EXPECT_TRUE(has(headline(project.test({"subject"}).result), "exit-status"));
  EXPECT_EQ(project.test({"subject", "--", "exit", "0"}).result.verdict, report::Verdict::verified);

  // One object from another compiler is enough to hide the lost update.
  project.must_run({"gcc", "-c", "pair.c"});
  project.must_run({"make", "-f", "Makefile.hand", "CC=" + c_wrapper});
  const report::Result mixed = scenario(project.test({"subject"}), "subject");
  EXPECT_EQ(mixed.verdict, report::Verdict::unsupported);
  EXPECT_TRUE(has(mixed.reason, "libpair.a"));
}

TEST(Wrappers, BuildAProgramWhoseReplacedCallsStillWorkOutsideASearch) {
  const Project project(plain);
  support::write_file(project.folder / "locks.cpp", R"(#include <shared_mutex>
    #include <thread>
    int main() {
      std::shared_mutex mutex;
      mutex.lock();
      mutex.unlock();
      if (!mutex.try_lock_shared()) return 1;
      mutex.unlock_shared();
      const std::hash<std::thread::id> hash;
      return mutex.try_lock() && hash(std::this_thread::get_id()) != hash({}) ? 7 : 2;
    })");
  project.must_run({c_wrapper.substr(0, c_wrapper.size() - 1) + "++", "-std=c++17", "locks.cpp"});
  EXPECT_EQ(project.run({"./a.out"}).exit_code, 7);
}

TEST(Wrappers, ServeMeson) {
  const Project project(plain);
  project.must_run({"env", "CC=" + c_wrapper, "meson", "setup", "checked"});
  project.must_run({"ninja", "-C", "checked", "-j1"});
  EXPECT_TRUE(has(headline(project.test({"checked/subject"}).result), "exit-status"));
}

TEST(CMakeFunctions, TakeTargetsAsTheyAreBuilt) {
  const Project project("tests/project/projects");
  project.must_run({"cmake", "-S", "gate", "-B", "build", "-G", "Ninja",
                    "-DCOMMAND=" + lifeguard_command({}).arguments.front(),
                    "-DFUNCTIONS=" + source_path("cmake/LifeguardGate.cmake").string()});
  const std::string output = project.run({"ctest", "--test-dir", "build", "-V"}).output;
  const auto outcome = [&](const std::string& name) {
    return report::from_json(
        support::read_file(project.folder / "build/lifeguard-reports" / (name + ".json")));
  };
  for (const char* name : {"library", "source_of_library", "target"})
    EXPECT_TRUE(has(headline(outcome(name)), "exit-status")) << output;
  EXPECT_EQ(outcome("standard").verdict, report::Verdict::verified) << output;
}

TEST(Shards, OfAClassJoinIntoOneGradebook) {
  const Project course("tests/course/counter");
  for (const std::string student : {"ann_1", "bob_2", "cid_3"}) {
    support::write_file(course.scratch.path() / "class" / (student + "_9_counter.c"),
                        "int next_number(void) { return " + student.substr(0, 3) + "; }\n");
  }
  const auto lifeguard = [&](const Words& words) {
    return run_lifeguard(words, course.scratch.path());
  };
  const auto grade = [&](const std::string& out, const std::string& share) {
    const auto done =
        lifeguard({"grade", course.folder, "class", "-j1", "--out", out, "--shard", share});
    ASSERT_EQ(done.exit_code, 0) << done.errors;
  };
  grade("whole", "1/1");
  grade("first", "1/2");
  grade("second", "2/2");
  EXPECT_FALSE(fs::exists(course.scratch.path() / "first/students/cid"));
  EXPECT_TRUE(has(lifeguard({"merge", "first"}).errors, "shard 2/2 is missing"));
  EXPECT_TRUE(has(lifeguard({"merge", "first", "whole"}).errors, "whole is not a folder that"));
  EXPECT_EQ(lifeguard({"merge", "second", "first"}).exit_code, 0);
  for (const char* file : {"class.csv", "canvas.csv", "students/cid/feedback.txt"}) {
    EXPECT_EQ(support::read_file(course.scratch.path() / "grades" / file),
              support::read_file(course.scratch.path() / "whole" / file));
  }
}

TEST(LongShards, OfACheckTakeWholeScenarios) {
  const support::TemporaryDirectory folder;
  for (const std::string number : {"1", "2"}) {
    const Report share =
        run_for_report({"check", source_path("pool/include/lifeguard/simple_pool.hpp"), "--workers",
                        "1", "--tasks", "1", "--scenario", "progress,exactly-once", "--executions",
                        "100000", "--shard", number + "/2"});
    ASSERT_EQ(share.result.scenarios.size(), 1U) << share.output << share.errors;
    EXPECT_EQ(share.result.verdict, report::Verdict::no_bug_found);
    support::write_file(folder.path() / number, report::to_json(share.result));
  }
  const report::Result whole = run_for_report({"merge", "1", "2"}, folder.path()).result;
  EXPECT_EQ(statuses_in(whole), (Statuses{{"exactly-once", "verified"}, {"progress", "verified"}}));
  EXPECT_EQ(whole.verdict, report::Verdict::verified);
  EXPECT_EQ(run_for_report({"merge", "2"}, folder.path()).result.reason, "shard 1 is missing");
}

}  // namespace
}  // namespace lifeguard::testing
