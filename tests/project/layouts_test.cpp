// Ways in which real projects lay out their builds.
#include "tests/project/project.hpp"

namespace lifeguard::testing {
namespace {

class Layouts : public ::testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const {
    support::write_file(project_.folder / name, text);
  }

  void configure(const std::string& lists, Words before_cmake = {}) const {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.24)\nproject(p C)\nenable_testing()\n" + lists);
    before_cmake.insert(before_cmake.end(), {"cmake", "-S", ".", "-B", "build", "-G", "Ninja"});
    project_.must_run(before_cmake);
  }

  Statuses statuses() const { return statuses_in(project_.test({"build"}).result); }

  const Project project_{"tests/project/projects/plain"};
};

constexpr const char* calls_answer_in_a_thread = R"(#include <pthread.h>
int answer(void);
void* ask(void* unused) { return answer() == 42 ? unused : "wrong"; }
int main(void) {
  pthread_t thread;
  void* result;
  pthread_create(&thread, 0, ask, 0);
  pthread_join(thread, &result);
  return result != 0;
})";

TEST_F(Layouts, OutputFoldersAmongTheSources) {
  write("main.c", calls_answer_in_a_thread);
  write("answer.c", "int answer(void) { return 42; }");
  write("reads.c", R"(#include <stdio.h>
int main(int count, char** words) {
  char path[4096];
  snprintf(path, sizeof path, "%s.data", words[0]);
  return fopen(path, "r") == 0;
})");
  write("bin/reads.data", "");
  configure(R"(set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/lib)
link_directories(${CMAKE_SOURCE_DIR}/lib)
add_library(answer SHARED answer.c)
add_executable(asks main.c)
add_dependencies(asks answer)
target_link_libraries(asks -lanswer)
add_executable(reads reads.c)
add_test(NAME relative COMMAND ./asks WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)
add_test(NAME data COMMAND reads)
add_test(NAME native COMMAND sh -c bin/asks WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
)");
  project_.must_run({"cmake", "--build", "build"});
  EXPECT_EQ(statuses(),
            (Statuses{{"relative", "verified"}, {"data", "verified"}, {"native", "no-bug-found"}}));
}

TEST_F(Layouts, ExternalProjectsSystemLibrariesAndAPackageManagersScript) {
  write("main.c", calls_answer_in_a_thread);
  write("sums.c", "#include <zlib.h>\nint main(void) { return crc32(0, 0, 0); }");
  write("inner/answer.c", "int answer(void) { return 42; }");
  write("inner/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.24)\nproject(inner C)\nadd_library(answer answer.c)\n");
  write("build/packages.cmake", "link_libraries(-fopenmp z tsan)\n");
  configure(R"(include(${CMAKE_BINARY_DIR}/packages.cmake)
include(ExternalProject)
ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR inner INSTALL_COMMAND ""
                    BUILD_BYPRODUCTS ${CMAKE_BINARY_DIR}/inner/libanswer.a)
add_executable(asks main.c)
target_link_libraries(asks ${CMAKE_BINARY_DIR}/inner/libanswer.a)
add_executable(sums sums.c)
add_test(NAME asks COMMAND asks)
add_test(NAME sums COMMAND sums)
)");
  EXPECT_EQ(statuses(), (Statuses{{"asks", "verified"}, {"sums", "verified"}}));
}

TEST_F(Layouts, AnotherEnvironmentMakesAnotherProgram) {
  write("main.c", "int main(void) { return QUICK + 0; }");
  configure(R"(add_executable(subject main.c)
target_compile_definitions(subject PRIVATE QUICK=$ENV{QUICK})
add_test(NAME subject COMMAND subject)
)",
            {"env", "QUICK=1"});
  EXPECT_TRUE(has(project_.test({"build"}).errors, "-DQUICK=1"));
}

}  // namespace
}  // namespace lifeguard::testing
