// A scratch folder in which a test plays student or instructor.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "report/json.hpp"
#include "tests/support/command.hpp"

namespace lifeguard::testing {

namespace fs = std::filesystem;

inline ::testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  return ::testing::AssertionResult(text.find(part) != std::string::npos)
         << "'" << part << "' in:\n"
         << text;
}

class Classroom : public ::testing::Test {
 protected:
  fs::path at(const fs::path& relative) const { return scratch_.path() / relative; }
  std::string read(const fs::path& file) const { return checker::read_file(at(file)); }
  void write(const fs::path& file, const std::string& text) const {
    checker::write_file(at(file), text);
  }

  // Copies a folder from course/ in the checkout.
  void copy(const fs::path& from, const fs::path& to) const {
    fs::create_directories(at(to));
    fs::copy(source_path("course" / from), at(to),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }

  checker::Completion lifeguard(const std::vector<std::string>& arguments) const {
    return run_lifeguard(arguments, at("."));
  }

  checker::Completion run(const std::vector<std::string>& arguments) const {
    checker::Command command = lifeguard_command({});
    command.arguments = arguments;
    command.directory = at(".");
    return checker::run_process(command);
  }

  report::Result graded(const fs::path& folder) const {
    return report::from_json(read(folder / "report.json"));
  }

 private:
  checker::TemporaryDirectory scratch_;
};

}  // namespace lifeguard::testing
