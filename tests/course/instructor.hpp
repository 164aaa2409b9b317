// An instructor with a small C assignment, tests/course/counter, and a class to grade.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/course/classroom.hpp"

namespace lifeguard::testing {

inline constexpr const char* right_counter = "static _Atomic int n; return ++n;";
inline constexpr const char* racy_counter = "static int n; return ++n;";

class Instructor : public Classroom {
 protected:
  void SetUp() override { copy("../tests/course/counter", "counter"); }

  void hand_in(const std::string& student, const std::string& body) const {
    write("class/" + student + "/counter.c",
          "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
          "#include <unistd.h>\nint next_number(void) {" +
              body + "}\n");
  }

  std::string grade_class(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"grade", "counter", "class"});
    const auto grading = lifeguard(words);
    EXPECT_EQ(grading.exit_code, 0) << grading.errors;
    return grading.output;
  }

  void set_rubric(const std::string& lines) const {
    write("counter/rubric.toml", "version = 1\ntitle = 'T'\n" + lines);
  }

  // The lines go above the rubric's own, and the tables below.
  void extend_rubric(const std::string& lines, const std::string& tables = "") const {
    write("counter/rubric.toml", lines + read("counter/rubric.toml") + tables);
  }

  nlohmann::json results(const fs::path& folder) const {
    return nlohmann::json::parse(read(folder / "results.json"));
  }

  void expect_grade(const std::string& student, double score, const std::string& words) const {
    const fs::path folder = fs::path("grades/students") / student;
    EXPECT_EQ(results(folder)["score"], score) << student << '\n' << read(folder / "feedback.txt");
    EXPECT_TRUE(mentions(read(folder / "feedback.txt"), words)) << student;
  }
};

}  // namespace lifeguard::testing
